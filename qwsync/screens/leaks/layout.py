"""Sums and maxima per question, over flat arrays with one entry per choice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qwsync.core.question import Question

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Layout:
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
