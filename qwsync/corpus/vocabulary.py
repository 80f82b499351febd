"""The words that files use for truth values, difficulties, languages and question types."""

from functools import lru_cache

from qwsync.corpus.names import compact

SHORT_ANSWER = "a short-answer question"

_TRUTH = {
    **dict.fromkeys(("true", "wahr", "richtig", "vrai", "verdadero", "cierto"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso"), False),
}
_TRUTH_INITIALS = {"t": True, "w": True, "v": True, "f": False}
_SET_FLAGS = {"1", "x", "y", "yes", "ja", "oui", "si", "sí", "correct", "✓", "✔", "*"}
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


def truth(text: str, *, initials: bool = False) -> bool | None:
    word = text.lower()
    return _TRUTH.get(word, _TRUTH_INITIALS.get(word) if initials else None)


def is_set(flag: str) -> bool:
    return flag.lower() in _SET_FLAGS or truth(flag, initials=True) is True


@lru_cache(maxsize=256)
def difficulty(text: str) -> str:
    """Our name for a difficulty. An unknown one is kept, for the validator to name."""
    return _DIFFICULTIES.get(compact(text), text.lower())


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
