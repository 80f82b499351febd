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
_KEY_HINT = re.compile(
    "(?<!in)(?:corr?e[ck]?t|corrett|right)|richtig|answer|antwo|solu[tzc]|lo?e?sung|^key|gabarito"
    "|giust|esatt|rispost|respost|respuest|reponse|juist|poprawn|prawid|spravn|dogru|cevap|helyes"
    "|kunci|jawab|benar|dapan|odpow|правил|верн|ответ|відпов|答案|答え|正确|正確|正解|정답"
)
_ANSWER_WORD = "answer|antwo|rispost|respost|respuest|reponse|odpow|cevap|jawab|ответ|відпов|答案"
_STEM_HINT = re.compile(
    "quest|frage|domand|pergunt|pregunt|enunci|pytani|vraag|otazk|kerdes|soru|soal|pertanyaan|cauhoi"
    "|intrebar|fraga|kysymys|вопрос|питан|题目|題目|题干|題幹|问题|問題|문제|سوال"
)
_MEASURE = re.compile(
    "point|punkt|punt[io]|ponto|score|mark|weight|gewicht|time|zeit|sec|level|livell|stufe|diff"
    "|page|seite|pagin|week|round|chapter|kapitel|unit|lesson|order|rank|rating|value|count|балл"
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


def hints_at_key(word: str) -> bool:
    """Whether a compact name has a word for "right" or "answer" in it. The content must agree."""
    return bool(_KEY_HINT.search(word)) and not re.search("user|student|given|count|wrong", word)


def is_right_answer(word: str) -> bool:
    """Whether a compact name is little more than the words for "right" and "answer"."""
    rest, count = re.subn(_ANSWER_WORD, "", word, count=1)
    return bool(count) and (not rest or (len(rest) < 13 and bool(_KEY_HINT.search(rest))))


def hints_at_stem(word: str) -> bool:
    """Whether a compact name has a word for "question" in it. The content must agree."""
    return bool(_STEM_HINT.search(word))


def names_a_measure(word: str) -> bool:
    """Whether a compact name is one for points, levels or other small numbers."""
    return bool(_MEASURE.search(word))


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
