"""The six features of a choice, and their values over a set of questions."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qwsync.core.question import Question
from qwsync.screens.english import ENGLISH, content_words, fold, folded_among, stoplist_of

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
        return self._reduced(np.add, values)

    def spread(self, per_question: Floats) -> Floats:
        """Give each choice its question's value."""
        return np.repeat(per_question, self.sizes, axis=0)

    def centred(self, values: Floats) -> Floats:
        return values - self.spread(self.total(values) / self.sizes)

    def highest(self, values: Floats) -> Floats:
        return self._reduced(np.maximum, values)

    def _reduced(self, combine: np.ufunc, values: Floats) -> Floats:
        if size := self._one_size:  # several times as quick
            return reduce(combine, (values[place::size] for place in range(size)))
        return combine.reduceat(values, self.starts)

    @cached_property
    def _one_size(self) -> int | None:
        sizes = np.unique(self.sizes)
        return int(sizes[0]) if len(sizes) == 1 else None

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
_REMEMBERED_CHOICES = 1 << 17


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
    read = lru_cache(_REMEMBERED_CHOICES)(partial(_read_choice, stoplist))
    flat = chain.from_iterable(_values(question, stoplist, read) for question in questions)
    *columns, shared, overlap = np.fromiter(flat, float).reshape(-1, len(FEATURES) + 2).T
    values = {
        feature: column
        for feature, column in zip(FEATURES, columns, strict=True)
        if lang == ENGLISH or not feature.english_only
    }
    return Measured(questions, lang, ChoiceGroups.of(questions), values, shared, overlap)


class _Choice(NamedTuple):
    """What can be told of a choice without its question."""

    chars: int
    words: int
    is_abstract: bool
    has_digit: bool
    is_proper: bool
    folded: tuple[str, ...]  # distinct


def _read_choice(stoplist: frozenset[str], choice: str) -> _Choice:
    words = content_words(choice, stoplist)
    text = " ".join(words)
    return _Choice(
        len(choice.strip()),
        len(words),
        _ABSTRACT.search(text.lower()) is not None,
        _DIGIT.search(choice) is not None,
        not text.islower() and any(word[0].isupper() for word in words),
        tuple(set(map(fold, words))),
    )


def _values(
    question: Question, stoplist: frozenset[str], read: Callable[[str], _Choice]
) -> list[float]:
    """For one choice after another: the features, then `shared` and `overlap`."""
    choices = list(map(read, question.choices))
    of_all = [word for choice in choices for word in choice.folded]
    in_stem = folded_among(of_all, question.stem, stoplist)
    repeated = _repeated(of_all)
    values: list[float] = []
    for chars, words, is_abstract, has_digit, is_proper, folded in choices:
        shared = len(in_stem.intersection(folded)) if in_stem else 0
        echo = shared and shared / len(folded)
        overlap = len(repeated.intersection(folded)) / len(folded) if repeated and folded else 0
        values += (chars, words, echo, is_abstract, has_digit, is_proper, shared, overlap)
    return values


def _repeated(words: list[str]) -> set[str]:
    if len(set(words)) == len(words):
        return set()
    return {word for word, count in Counter(words).items() if count > 1}
