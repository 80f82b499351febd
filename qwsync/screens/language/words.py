"""Content words, and the language that they are read in."""

import re
import unicodedata
from functools import lru_cache

from qwsync.screens.language.stoplist import STOPLIST

ENGLISH = "en"

# To `\w`, the vowel signs of scripts such as Hindi and Thai are no letters.
MARKS = "".join(
    mark for mark in map(chr, range(0x300, 0x1100)) if unicodedata.category(mark).startswith("M")
)
_WORD = re.compile(rf"(?:[^\W\d_]|[{MARKS}]){{3,}}")
_ASCII_WORD = re.compile("[A-Za-z]{3,}")  # the same words, several times as fast


@lru_cache(maxsize=256)
def language_of(tag: str | None) -> str | None:
    """`en` for `en`, `en-GB` and `en_US`; None where no language is given."""
    return re.split("[-_]", (tag or "").strip().lower())[0] or None


def stoplist_of(lang: str | None) -> frozenset[str]:
    return STOPLIST if lang == ENGLISH else frozenset()


def words_of(text: str) -> list[str]:
    """Every run of three or more letters, as written."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _WORD.findall(unicodedata.normalize("NFC", text))


def content_words(text: str, stoplist: frozenset[str]) -> list[str]:
    return [word for word in words_of(text) if word.lower() not in stoplist]


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """Lower case, and the singular as far as a final `s` tells it."""
    word = word.lower()
    if len(word) >= 5 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) >= 4 and word.endswith("s") and not word.endswith("ss"):
        return word[:-1]
    return word


def folded_words(text: str, stoplist: frozenset[str]) -> set[str]:
    """The distinct folded content words."""
    return set(map(fold, set(words_of(text.lower())) - stoplist))
