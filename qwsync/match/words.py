"""Cut a text into the terms that the near search compares."""

import re
import unicodedata
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from qwsync.match.keys import readable
from qwsync.match.vocabulary import FILLERS, NEGATIONS, SUPERLATIVES, SYNONYMS

NEGATION = "¬"

# Scripts without spaces: Thai, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# \w lacks the vowel signs of Arabic, Hebrew and the Indic scripts.
_WORD = r"\w\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|[{_WORD}]+")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_INITIALS = re.compile(r"\.(?<=\b[A-Z]\.)(?=[A-Z]\b)")
# With the vowel signs of Hebrew and Arabic, which writers may leave out.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_PLURAL = re.compile(r"(?<=..[^s])s$")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|er|or|e|y|ie|ied)$")
_LETTERS_THAT_NAME = ("A", "I", "L", "S")  # vitamin A, Elizabeth I
_TRUE_OR_FALSE = re.compile(r"true (?:or|/) ?false|true/false|yes or no\b", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Words and numbers in their order and case. Where there are no spaces, each character."""
    text = _INITIALS.sub("", readable(text).replace("'", ""))
    text = text.removeprefix("A ")
    if "alse" in text or "ALSE" in text or "or no" in text:
        text = _TRUE_OR_FALSE.sub("", text)
    if text.isascii():
        return _TOKEN.findall(text)
    parts = _CHARACTER.sub(r" \g<0> ", text).split()
    return [
        token
        for part in parts
        for token in ([part] if _CHARACTER.match(part) else _TOKEN.findall(part))
    ]


class Terms(dict[str, str]):
    """The term of each token, filled on demand: empty for a filler, NEGATION for a negation."""

    def __missing__(self, token: str) -> str:
        term = _term(token)
        # One string for all the spellings of a term keeps a large bank small.
        self[token] = self.setdefault(f" {term}", term)
        return self[token]

    def of(self, words: Iterable[str]) -> set[str]:
        found = set(map(self.__getitem__, words))
        found.discard("")
        return found


def _term(token: str) -> str:
    word = token.casefold().strip("_")
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    if word in NEGATIONS:
        return NEGATION
    if not word or (word in FILLERS and token not in _LETTERS_THAT_NAME):
        return ""
    word = SYNONYMS.get(word, word)
    if word[0].isdigit():
        return _THOUSANDS.sub("", word)
    return _ENDING.sub("", _PLURAL.sub("", word)) or word


def spelled_alike(a: str, b: str) -> bool:
    """A slip of one letter, or two in a long word. `Zambia` is no slip for `Gambia`."""
    length = min(len(a), len(b))
    if length < 5 or a[0] != b[0] or not (a + b).isalpha():
        return False
    slips = 2 if length >= 10 else 1
    return OSA.distance(a, b, score_cutoff=slips) <= slips


def same_root(a: str, b: str) -> bool:
    """`Japan` and `Japanese`, or two spellings of a word."""
    shorter, longer = (a, b) if len(a) < len(b) else (b, a)
    grows = len(shorter) >= 4 and longer.startswith(shorter) and longer.isalpha()
    return (grows and longer not in SUPERLATIVES) or spelled_alike(a, b)
