"""The six features of a choice, and their values over a set of questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qwsync.core.question import Question
from qwsync.screens.english import ENGLISH, content_words, fold, folded_words, stoplist_of

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class ChoiceGroups:
    """Where each question's choices lie. Questions differ in size, and none is padded."""

    sizes: Ints
    starts: Ints
    key_places: Ints  # from 0, within the question
    ordered: Flags

    @classmethod
    def of(cls, questions: Sequence[Question]) -> Self:
        sizes = np.array([len(question.choices) for question in questions], dtype=np.intp)
        return cls(
            sizes=sizes,
            starts=np.cumsum(sizes) - sizes,
            key_places=np.array([question.correct_idx for question in questions], dtype=np.intp),
            ordered=np.array([question.ordered for question in questions], dtype=bool),
        )

    def of_keys(self, values: Floats) -> Floats:
        return values.take(self.starts + self.key_places, axis=0)

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)

    def spread(self, per_question: Floats) -> Floats:
        """Give each choice its question's value."""
        return np.repeat(per_question, self.sizes, axis=0)

    def centred(self, values: Floats) -> Floats:
        return values - self.spread(self.total(values) / self.sizes)

    def highest(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def picks(self, values: Floats) -> Floats:
        """How often a player who goes by the highest value picks each choice. Ties share."""
        is_highest: Floats = (values == self.spread(self.highest(values))).astype(float)
        return is_highest / self.spread(self.total(is_highest))


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    highest: str  # what a player picks who goes by the highest value
    lowest: str
    human_mean: float  # this and the next: of the gap, in exams that people wrote
    human_sd: float
    english_only: bool = False

    def line(self, items: int) -> float:
        """The gap above which the fixed-line check fails a set of this size."""
        return float(self.human_mean + 3 * self.human_sd / items**0.5)


# In the order of `_values`.
FEATURES = (
    Feature("chars", "Characters", "the longest choice", "the shortest choice", 1.8, 24),
    Feature(
        "words",
        "Content words",
        "the choice with the most content words",
        "the choice with the fewest content words",
        0.1,
        2.23,
    ),
    Feature(
        "echo",
        "Echo of the stem",
        "the choice that echoes the stem most",
        "the choice that echoes the stem least",
        0,
        0.15,
    ),
    Feature(
        "abstract",
        "Has abstract noun",
        "a choice with an abstract noun",
        "a choice without an abstract noun",
        0,
        0.38,
        english_only=True,
    ),
    Feature("digit", "Has a digit", "a choice with a digit", "a choice without a digit", 0, 0.15),
    Feature(
        "proper",
        "Has a capital",
        "a choice with a capitalised word",
        "a choice without a capitalised word",
        0,
        0.32,
        english_only=True,
    ),
)
_ABSTRACT = re.compile(r"(?:tion|sion|ment|ness|ity|ism|ance|ence|ology|acy)\b")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Measured:
    """Questions of one language. Each array has an entry for every choice of every question."""

    questions: Sequence[Question]
    lang: str | None
    layout: ChoiceGroups
    values: dict[Feature, Floats]  # only the features that the language has
    shared: Floats  # the number of folded content words shared with the stem
    overlap: Floats  # the share of them that another choice of the question has


def measure(questions: Sequence[Question], lang: str | None) -> Measured:
    """Every question must have a key and two or more choices."""
    stoplist = stoplist_of(lang)
    flat: list[float] = []
    for question in questions:
        flat += _values(question, stoplist)
    *columns, shared, overlap = np.array(flat, dtype=float).reshape(-1, len(FEATURES) + 2).T
    values = {
        feature: column
        for feature, column in zip(FEATURES, columns, strict=True)
        if lang == ENGLISH or not feature.english_only
    }
    return Measured(questions, lang, ChoiceGroups.of(questions), values, shared, overlap)


def _values(question: Question, stoplist: frozenset[str]) -> list[float]:
    """For one choice after another: the features, then `shared` and `overlap`."""
    in_stem = folded_words(question.stem, stoplist)
    words = [content_words(choice, stoplist) for choice in question.choices]
    folded = [set(map(fold, own)) for own in words]
    repeated = _in_several(folded)
    values: list[float] = []
    for choice, own, distinct in zip(question.choices, words, folded, strict=True):
        shared, text = len(distinct & in_stem), " ".join(own)
        values += (
            len(choice.strip()),
            len(own),
            shared / (len(distinct) or 1),
            _ABSTRACT.search(text.lower()) is not None,
            _DIGIT.search(choice) is not None,
            not text.islower() and any(word[0].isupper() for word in own),
            shared,
            len(distinct & repeated) / (len(distinct) or 1),
        )
    return values


def _in_several(word_sets: list[set[str]]) -> set[str]:
    seen: set[str] = set()
    repeated: set[str] = set()
    for words in word_sets:
        repeated |= words & seen
        seen |= words
    return repeated
