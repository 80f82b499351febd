"""A trained random forest as plain data. Applying one needs only numpy."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, model_validator

from qwsync.core.report import Value
from qwsync.screens.templates.features import Features
from qwsync.screens.templates.pieces import SHORTEST_PIECE
from qwsync.screens.templates.stored import Stored
from qwsync.screens.templates.windows import MAX_DISTANCE, WINDOW

LEAF = -1
MOST_TREES = 1000
MOST_NODES = 1023  # in one tree

Share = Annotated[float, Field(ge=0, le=1)]


class Matching(Value):
    """How the features were measured in training."""

    window: int
    shortest_piece: int
    max_distance: float
    mine: bool

    @classmethod
    def current(cls, mine: bool) -> Self:
        return cls(
            window=WINDOW, shortest_piece=SHORTEST_PIECE, max_distance=MAX_DISTANCE, mine=mine
        )


class Tree(Value):
    """One entry a node in each list. A text goes left when its feature is at most the cut."""

    left: list[int] = Field(min_length=1, max_length=MOST_NODES)
    right: list[int]
    feature: list[Annotated[int, Field(ge=0, lt=len(Features._fields))]]
    cut: list[FiniteFloat]
    score: list[Share]

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        size = len(self.left)
        if any(len(column) != size for column in (self.right, self.feature, self.cut, self.score)):
            raise ValueError("its lists differ in length")
        for node, children in enumerate(zip(self.left, self.right, strict=True)):
            # Children that come after their parent can form no cycle.
            if children != (LEAF, LEAF) and not all(node < child < size for child in children):
                raise ValueError(f"node {node} points backwards or outside the tree")
        return self

    def scores(self, rows: NDArray[np.float32]) -> NDArray[np.float64]:
        left, right, feature, cut = map(np.array, (self.left, self.right, self.feature, self.cut))
        nodes = np.zeros(len(rows), np.intp)
        while (moving := np.flatnonzero(left[nodes] != LEAF)).size:
            at = nodes[moving]
            nodes[moving] = np.where(rows[moving, feature[at]] <= cut[at], left[at], right[at])
        return np.array(self.score)[nodes]


class Forest(Stored):
    KIND = "qwsync templates forest"
    IF_DAMAGED = "Train it again with --train."

    features: tuple[str, ...]
    matching: Matching
    threshold: Share
    depth: int
    features_per_split: int
    trees: list[Tree] = Field(min_length=1, max_length=MOST_TREES)

    @model_validator(mode="after")
    def _measures_as_we_do(self) -> Self:
        if self.features != Features._fields:
            raise ValueError("its features are not the six that this qwsync measures")
        if self.matching != Matching.current(self.matching.mine):
            raise ValueError("its matching settings are not those of this qwsync")
        return self


def as_rows(features: Sequence[Features]) -> NDArray[np.float32]:
    """In single precision, in which scikit-learn chose the cuts."""
    return np.array(features, np.float32).reshape(-1, len(Features._fields))


def mean_scores(trees: Sequence[Tree], rows: NDArray[np.float32]) -> NDArray[np.float64]:
    """Rounded, so that a report's score and threshold compare as the decision did."""
    total = np.zeros(len(rows))
    for tree in trees:
        total += tree.scores(rows)
    return np.round(total / len(trees), 4)
