"""Flaws in the wording of the stem."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])|\n")
_NEGATIVE = re.compile(r"\b(?:not|except|false|incorrect|untrue|cannot|never|\w+n['’]t)\b", re.I)
_BLANK = re.compile(r"_{2,}")
_NOW = re.compile(r"\b(?:currently|latest|to date)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d")


def negative_stem(question: Question) -> str | None:
    return around(_NEGATIVE.search(_SENTENCE_END.split(question.stem.strip())[-1]))


def fill_in_blank(question: Question) -> str | None:
    return around(_BLANK.search(question.stem))


def time_bound(question: Question) -> str | None:
    return None if _YEAR.search(question.stem) else around(_NOW.search(question.stem))
