"""When two versions are one question, and the keys under which sites and verdicts know a text.

Sites and decisions files keep the keys, so the way that they are made must never change.
"""

import hashlib
import json
import re
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz

from qwsync.core.fields import Fields, question_of
from qwsync.core.question import Question
from qwsync.match.duplicates import languages_match
from qwsync.match.keys import answer_key, text_key

_HALF = 16
NO_ID = "0" * _HALF
_SIMILAR_STEMS = 60  # of 100
_RESPELLED = 75
_as_json = json.JSONEncoder(check_circular=False).encode


def short_hash(*values: object) -> str:
    return hashlib.sha256(_as_json(values).encode()).hexdigest()[:_HALF]


class ImportKey(NamedTuple):
    """`content` keeps records apart that share an id. `named` finds a record after an edit."""

    content: str
    named: str

    @classmethod
    def of(cls, question: Question) -> "ImportKey":
        named = short_hash(question.source, question.source_id) if question.source_id else NO_ID
        choices = sorted(question.choices)
        return cls(short_hash(question.stem, choices, question.answer, question.lang), named)

    @classmethod
    def parse(cls, text: str) -> "ImportKey":
        return cls(text[:_HALF], text[_HALF:])

    def __str__(self) -> str:
        return self.content + self.named


class QuestionIdentity(NamedTuple):
    """What the matcher compares to call two questions duplicates."""

    stem: str
    answer: str | None
    lang: str

    def matches(self, other: "QuestionIdentity") -> bool:
        is_whole = bool(self.stem) and self.answer is not None
        return is_whole and self[:2] == other[:2] and languages_match(self.lang, other.lang)


def identity_of(fields: Fields) -> QuestionIdentity:
    answer = answer_key(question_of("", fields))
    return QuestionIdentity(text_key(fields.stem), answer, (fields.lang or "").lower())


class Kinship(IntEnum):
    """How surely one version of a question is an edit of another."""

    UNRELATED = 0
    DOUBTFUL = 1  # alike, but both the stem and the answer differ
    REWORDED = 2  # another stem for the same answer
    SAME = 3  # the same stem, with the same answer or most of the choices


def kinship(one: Fields, other: Fields) -> Kinship:
    shares_answer = bool(one.answer) and text_key(one.answer) == text_key(other.answer)
    shared = len(set(one.choices) & set(other.choices))
    shares_choices = 2 * shared >= max(len(one.choices), len(other.choices), 1)
    if one.stem == other.stem or text_key(one.stem) == text_key(other.stem):
        return Kinship.SAME if shares_answer or shares_choices else Kinship.DOUBTFUL
    is_similar = stem_similarity(one, other) >= _SIMILAR_STEMS
    # Any two true/false questions have the same choices.
    has_same_options = shares_choices and shared > 2
    if shares_answer and (is_similar or has_same_options):
        return Kinship.REWORDED
    return Kinship.DOUBTFUL if is_similar and shares_choices else Kinship.UNRELATED


def stem_similarity(one: Fields, other: Fields) -> float:
    return fuzz.ratio(one.stem.casefold(), other.stem.casefold())


def has_new_answer(version: Fields, stored: Fields) -> bool:
    """Whether its right choice is none of the stored ones, nor a new spelling of the stored key."""
    is_known = text_key(version.answer) in map(text_key, stored.choices)
    return not (is_known or _is_respelled(version.answer, stored.answer))


def swaps_a_fact(version: Fields, stored: Fields) -> bool:
    """Whether a name or a number in the stem has given way to another: 2018 for 1998."""
    new, old = _facts(version.stem), _facts(stored.stem)
    come, gone = " ".join(sorted(new - old)), " ".join(sorted(old - new))
    return bool(come and gone) and not _is_respelled(come, gone)


def _facts(stem: str) -> set[str]:
    words = re.findall(r"\w+", stem)
    names = (word for word in words[1:] if word[0].isupper())
    return {word.casefold() for word in (*names, *re.findall(r"\d+", stem))}


def _is_respelled(one: str, other: str) -> bool:
    has_same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return has_same_numbers and fuzz.ratio(one.casefold(), other.casefold()) >= _RESPELLED
