"""Train a random forest on labelled texts, keep it as plain data, and apply it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, model_validator

from qwsync.core.errors import QwsyncError, import_extra
from qwsync.core.report import NotEvaluated, Results, Value
from qwsync.screens.templates.features import Features
from qwsync.screens.templates.lists import StoredFile
from qwsync.screens.templates.texts import SHORTEST_PIECE, Text, Tokens
from qwsync.screens.templates.windows import MAX_DISTANCE, WINDOW


@dataclass(frozen=True)
class Quality:
    hits: int
    false_alarms: int
    misses: int

    @classmethod
    def of(cls, flagged: Iterable[bool], high: Iterable[bool]) -> Self:
        pairs = Counter(zip(flagged, high, strict=True))
        return cls(pairs[True, True], pairs[True, False], pairs[False, True])

    @property
    def precision(self) -> float:
        return self.hits / max(1, self.hits + self.false_alarms)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.hits + self.misses)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(1, 2 * self.hits + self.false_alarms + self.misses)

    def record(self, results: Results) -> None:
        results.measure("templates.precision", round(self.precision, 4))
        results.measure("templates.recall", round(self.recall, 4))
        results.measure("templates.f1", round(self.f1, 4))
        if not self.hits + self.false_alarms:
            results.measure("templates.precision", NotEvaluated("no labelled text was flagged"))
        if not self.hits + self.misses:
            why = NotEvaluated("no text that could be judged is labelled high")
            results.skip(["templates.recall", "templates.f1"], why)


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


class Forest(StoredFile):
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


FOLDS = 5
LEAST_ROWS = 20  # of each class
LEAST_THRESHOLD = 0.8

# In order of preference. Deeper trees learn the exact lengths of the training set's templates,
# which folds by prompt reward, since a template recurs under many prompts.
_TREES, _DEPTHS, _FEATURES_PER_SPLIT = (100, 50), (4, 3), (3, 2)

_Rows = NDArray[np.float32]
_Labels = NDArray[np.bool_]
_Scores = NDArray[np.float64]


@dataclass(frozen=True)
class _Candidate:
    trees: int
    depth: int
    features_per_split: int
    scores: _Scores  # out of fold
    threshold: float
    quality: Quality


def require_trainable(texts: Sequence[Text], name: str) -> None:
    high = sum(bool(text.is_high) for text in texts)
    if min(high, len(texts) - high) < LEAST_ROWS:
        raise QwsyncError(
            f"{name} has {high} usable rows labelled high and {len(texts) - high} labelled none "
            f"or low. Training needs {LEAST_ROWS} of each: label more."
        )
    if len({text.group for text in texts}) < FOLDS:
        raise QwsyncError(
            f"{name} has fewer than {FOLDS} distinct prompts, and the folds are split by prompt. "
            "Label texts of more prompts."
        )


def train(
    texts: Sequence[Text], features: Sequence[Features], mine: bool, min_precision: float
) -> tuple[Forest, list[float]]:
    """The forest, and for each text the score of a forest that never saw its prompt."""
    rows, high = as_rows(features), np.array([bool(text.is_high) for text in texts])
    candidates = list(_candidates(rows, high, _folds(texts), min_precision))
    precise = [t for t in candidates if t.quality.hits and t.quality.precision >= min_precision]
    if not precise:
        raise QwsyncError(
            f"No threshold of {LEAST_THRESHOLD} or more gives an out-of-fold precision of "
            f"{min_precision:g}, so no forest was written. Check the labels, add the templates "
            "behind the high rows to --templates, or lower --min-precision."
        )
    best = _first_of_the_best(precise)
    forest = Forest(
        features=Features._fields,
        matching=Matching.current(mine),
        threshold=best.threshold,
        depth=best.depth,
        features_per_split=best.features_per_split,
        trees=_fit(rows, high, best.depth, best.features_per_split)[: best.trees],
    )
    return forest, best.scores.tolist()


def _first_of_the_best(candidates: Sequence[_Candidate]) -> _Candidate:
    """A lead in recall of less than one standard error is luck."""
    top = max((candidate.quality for candidate in candidates), key=lambda quality: quality.recall)
    error = math.sqrt(top.recall * (1 - top.recall) / (top.hits + top.misses))
    return next(
        candidate for candidate in candidates if candidate.quality.recall >= top.recall - error
    )


def raised_threshold(scores: _Scores, high: _Labels, min_precision: float) -> float:
    """The lowest that is precise enough; the highest score if none is."""
    thresholds = [LEAST_THRESHOLD, *np.unique(scores[scores > LEAST_THRESHOLD]).tolist()]
    for threshold in thresholds:
        flagged = high[scores >= threshold]
        if flagged.size and flagged.mean() >= min_precision:
            return float(threshold)
    return float(thresholds[-1])


def _folds(texts: Sequence[Text]) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    selection = import_extra("sklearn.model_selection", "learn", "Training a forest")
    numbers: dict[Tokens, int] = {}
    groups = [numbers.setdefault(text.group, len(numbers)) for text in texts]
    return list(selection.GroupKFold(FOLDS).split(groups, groups=groups))


def _candidates(
    rows: _Rows,
    high: _Labels,
    folds: Sequence[tuple[NDArray[np.intp], NDArray[np.intp]]],
    min_precision: float,
) -> Iterator[_Candidate]:
    for depth, per_split in product(_DEPTHS, _FEATURES_PER_SPLIT):
        by_size = {size: np.zeros(len(rows)) for size in _TREES}
        for seen, held_out in folds:
            trees = _fit(rows[seen], high[seen], depth, per_split)
            # Trees are independent, so the first of a large forest are a small one.
            for size, scores in by_size.items():
                scores[held_out] = mean_scores(trees[:size], rows[held_out])
        for size, scores in by_size.items():
            threshold = raised_threshold(scores, high, min_precision)
            quality = Quality.of((scores >= threshold).tolist(), high.tolist())
            yield _Candidate(size, depth, per_split, scores, threshold, quality)


def _fit(rows: _Rows, high: _Labels, depth: int, per_split: int) -> list[Tree]:
    ensemble = import_extra("sklearn.ensemble", "learn", "Training a forest")
    model = ensemble.RandomForestClassifier(
        max(_TREES), max_depth=depth, max_features=per_split, random_state=0
    )
    return trees_of(model.fit(rows, high))


def trees_of(model: Any) -> list[Tree]:
    """A fitted scikit-learn forest as data. A fold may have shown it only one class."""
    is_high = model.classes_.astype(float)
    return [
        Tree(
            left=tree.children_left.tolist(),
            right=tree.children_right.tolist(),
            feature=tree.feature.clip(min=0).tolist(),
            cut=tree.threshold.tolist(),
            score=(tree.value[:, 0] @ is_high / tree.value[:, 0].sum(axis=1)).tolist(),
        )
        for tree in (estimator.tree_ for estimator in model.estimators_)
    ]
