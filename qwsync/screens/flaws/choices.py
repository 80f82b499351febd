"""Flaws in the wording of a choice."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around
from qwsync.screens.flaws.references import names_all_others
from qwsync.screens.language.terms import ABSOLUTE_TERMS, VAGUE_TERMS, says_all, says_none
from qwsync.screens.language.words import words_of

# "Of all" and "how many" claim nothing; nor do "all night" and "more often".
_HARMLESS_BEFORE = re.compile(r"\b(?:how|as|so|too|more|less|most|at|after|above|first of) $", re.I)
_HARMLESS_AFTER = re.compile(
    r" (?:\w*day|night|week|month|year|right|over|of which)\b", re.IGNORECASE
)
_INTERVAL = re.compile(r"every (?:\d|(?:other|two|three|four|five|six|ten)\b)", re.IGNORECASE)
_WORD = re.compile(r"[\w'’-]+")


def all_of_the_above(question: Question) -> str | None:
    return next(filter(says_all, question.choices), None) or names_all_others(question)


def none_of_the_above(question: Question) -> str | None:
    return next(filter(says_none, question.choices), None)


def absolute_term(question: Question) -> str | None:
    return _telling_term(ABSOLUTE_TERMS, question)


def vague_term(question: Question) -> str | None:
    return _telling_term(VAGUE_TERMS, question)


def _telling_term(terms: frozenset[str], question: Question) -> str | None:
    """A term that every choice has sets none of them apart."""
    found = [terms.intersection(words_of(choice.lower())) for choice in question.choices]
    everywhere = frozenset.intersection(*found)
    for choice, own in zip(question.choices, found, strict=True):
        telling = own - everywhere
        if not telling or says_all(choice) or says_none(choice):
            continue
        for word in _WORD.finditer(choice):
            if word[0].lower() in telling and not _is_harmless(word):
                return around(word)
    return None


def _is_harmless(word: re.Match[str]) -> bool:
    """In an idiom, or in a title such as Some Like It Hot."""
    text, start, end = word.string, word.start(), word.end()
    if _HARMLESS_BEFORE.search(text, max(start - 10, 0), start) or _HARMLESS_AFTER.match(text, end):
        return True
    return bool(_INTERVAL.match(text, start)) or (word[0].istitle() and _is_title(text[:200]))


def _is_title(text: str) -> bool:
    words = words_of(text)
    return len(words) > 1 and all(word[0].isupper() for word in words if len(word) > 3)
