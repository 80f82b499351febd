"""Flaws in the wording of a choice."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around
from qwsync.screens.language.terms import ABSOLUTE_TERMS, VAGUE_TERMS, says_all, says_none


def _any_of(terms: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(sorted(terms))})(?![\w-])", re.IGNORECASE)


_ABSOLUTE, _VAGUE = _any_of(ABSOLUTE_TERMS), _any_of(VAGUE_TERMS)


def all_of_the_above(question: Question) -> str | None:
    return next(filter(says_all, question.choices), None)


def none_of_the_above(question: Question) -> str | None:
    return next(filter(says_none, question.choices), None)


def absolute_term(question: Question) -> str | None:
    return _term(_ABSOLUTE, question)


def vague_term(question: Question) -> str | None:
    return _term(_VAGUE, question)


def _term(pattern: re.Pattern[str], question: Question) -> str | None:
    for choice in question.choices:
        match = pattern.search(choice)
        if match and not (says_all(choice) or says_none(choice)):
            return around(match)
    return None
