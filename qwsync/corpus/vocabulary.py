"""The words that files use for truth values, difficulties, languages and question types."""

import re
from functools import lru_cache

from qwsync.corpus.names import compact

SHORT_ANSWER = "a short-answer question"

_TRUTH = {
    **dict.fromkeys(("true", "wahr", "richtig", "vrai", "verdadero", "cierto"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso"), False),
}
_TRUTH_INITIALS = {"t": True, "w": True, "v": True, "f": False}
_SET_FLAGS = {"1", "x", "y", "yes", "ja", "oui", "si", "sí", "correct", "right", "✓", "✔", "*"}
_UNSET_FLAGS = {"0", "no", "nein", "non", "incorrect", "wrong"}
_DIFFICULTIES = {
    **dict.fromkeys(("leicht", "einfach", "facile", "facil"), "easy"),
    **dict.fromkeys(("medium", "mittel", "moyen", "moyenne", "medio", "media"), "normal"),
    **dict.fromkeys(("difficult", "schwer", "schwierig", "difficile", "dificil"), "hard"),
}
_LANGUAGES = {
    **dict.fromkeys(("english", "englisch", "anglais", "ingles"), "en"),
    **dict.fromkeys(("german", "deutsch", "allemand", "aleman"), "de"),
    **dict.fromkeys(("french", "franzosisch", "francais", "frances"), "fr"),
    **dict.fromkeys(("spanish", "spanisch", "espagnol", "espanol"), "es"),
}
_TYPES = {
    **dict.fromkeys(("boolean", "bool", "truefalse", "trueorfalse", "tf"), "boolean"),
    "multiple": "multiple",
}
_UNSUPPORTED_TYPES = {
    **dict.fromkeys(("poll", "survey", "wordcloud"), "a poll"),
    **dict.fromkeys(("draw", "drawing"), "a drawing task"),
    **dict.fromkeys(("description", "slide"), "a description"),
    **dict.fromkeys(("essay", "paragraph", "openended", "freetext"), "an essay question"),
    **dict.fromkeys(("matching", "match"), "a matching question"),
    **dict.fromkeys(("ordering", "order", "sorting"), "an ordering question"),
    **dict.fromkeys(("shortanswer", "fillintheblank", "fillintheblanks"), SHORT_ANSWER),
    **dict.fromkeys(("numerical", "numeric"), "a numerical question"),
}
_ASKS = re.compile(r"[?？؟¿](?!\w+=)|__|[(（]\s*[)）]|(?:[:：…=]|\.\.\.)\W?$")
_CATCH_ALL = re.compile(
    r"(?:all|none|both|neither|any|either)(?: \w+)? (?:of )?(?:the )?(?:\w+ )?"
    r"(?:above|these|those|them|options|choices|answers|listed|mentioned|previous)\b.{0,30}"
    r"|(?:all|both) are (?:correct|true|right)|both|neither"
    r"|(?:alle|keine[rs]?|beide) (?:davon|.{0,20}(?:genannt|obig|antworten|oben|richtig).{0,30})"
    r"|(?:toutes|tous|aucune?) .{0,30}(?:r[ée]ponses|ci-dessus|pr[ée]c[ée]dent|propositions).{0,30}"
    r"|(?:tod[oa]s|ningun[oa]|ambas) .{0,30}(?:anteriores|correctas?|opciones).{0,30}",
    re.I,
)


def truth(text: str, *, initials: bool = False) -> bool | None:
    word = text.lower()
    return _TRUTH.get(word, _TRUTH_INITIALS.get(word) if initials else None)


def asks(text: str) -> bool:
    """Whether a text has a question mark or a gap, or leads on to its choices."""
    return bool(_ASKS.search(text))


def is_catch_all(choice: str) -> bool:
    """Whether a choice speaks of those before it, as "All of the above" does."""
    return len(choice) < 80 and bool(_CATCH_ALL.fullmatch(choice.rstrip(".!")))


def is_stock_choice(choice: str) -> bool:
    """Whether a choice is one that many questions have."""
    return choice.lower() in ("yes", "no") or truth(choice) is not None or is_catch_all(choice)


def is_flag(text: str) -> bool:
    """Whether a text says only that a choice is right, or that it is wrong."""
    return is_set(text) or text.lower() in _UNSET_FLAGS or truth(text) is False


def is_set(flag: str) -> bool:
    return flag.lower() in _SET_FLAGS or truth(flag, initials=True) is True


@lru_cache(maxsize=256)
def difficulty(text: str) -> str:
    """Our name for a difficulty. An unknown one is kept, for the validator to name."""
    return _DIFFICULTIES.get(compact(text), text.lower())


def status(text: str) -> str:
    """WordPress's name for a status, which people type as its screens show it."""
    return {"published": "publish", "trashed": "trash"}.get(text.lower(), text.lower())


@lru_cache(maxsize=256)
def language(text: str) -> str:
    primary, dash, rest = text.replace("_", "-").partition("-")
    return _LANGUAGES.get(compact(text), primary.lower() + dash + rest)


@lru_cache(maxsize=256)
def question_type(text: str) -> str | None:
    """`multiple` or `boolean`, where the text says which."""
    return _TYPES.get(compact(text))


@lru_cache(maxsize=256)
def unsupported_type(text: str) -> str | None:
    """A kind of question that the site can't ask, in words."""
    return _UNSUPPORTED_TYPES.get(compact(text))
