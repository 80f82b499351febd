"""The statistical test: a pack's own order against shuffles of it."""

import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from types import ModuleType
from typing import Self

from qwsync.core.errors import QwsyncError, import_extra
from qwsync.core.report import NotEvaluated
from qwsync.core.words import counted
from qwsync.screens.contamination.examples import ExampleFile
from qwsync.screens.material import require_within
from qwsync.screens.models.scoring import Order, Scorer

MIN_SHARDS = 10
MIN_SHARD_SIZE = 5
MAX_PERMUTATIONS = 10_000
USUAL_PERMUTATIONS = {"sharded": 25, "permutation": 99}


@dataclass(frozen=True)
class ContaminationOptions:
    test: str = "sharded"
    shards: int = 50
    permutations: int | None = None
    alpha: float = 0.05
    max_examples: int = 5000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.test not in USUAL_PERMUTATIONS:
            raise QwsyncError(f'--test is "{self.test}". Give sharded or permutation.')
        if not 0 < self.alpha < 1:
            raise QwsyncError(f"--alpha is {self.alpha:g}. Give a level between 0 and 1, as 0.05.")
        require_within("--shards", self.shards, 1)
        require_within("--max-examples", self.max_examples, 1)
        require_within("--permutations", self.shuffles, 1, MAX_PERMUTATIONS)

    @property
    def is_sharded(self) -> bool:
        return self.test == "sharded"

    @property
    def shuffles(self) -> int:
        return USUAL_PERMUTATIONS[self.test] if self.permutations is None else self.permutations

    def for_files(self, files: int) -> Self:
        """Unless --permutations is given, with enough shuffles for an adjusted p under alpha."""
        if self.is_sharded or self.permutations is not None:
            return self
        needed = min(math.ceil(files / self.alpha), MAX_PERMUTATIONS)
        return replace(self, permutations=max(self.shuffles, needed))


ROUNDING = 1e-6  # log-probabilities that are closer than this are equal


def scipy_stats() -> ModuleType:
    return import_extra("scipy.stats", "learn", "The contamination test")


def sharded_p(differences: Sequence[float]) -> float | NotEvaluated:
    """A one-sided t-test that the shards' own orders beat their shuffles on average."""
    if max(differences) - min(differences) < ROUNDING:
        return NotEvaluated("the shards' differences have no variance")
    return float(scipy_stats().ttest_1samp(differences, 0, alternative="greater").pvalue)


def permutation_p(own: float, shuffled: Sequence[float]) -> float:
    as_high = sum(score > own - ROUNDING for score in shuffled)
    return (1 + as_high) / (len(shuffled) + 1)


def holm(ps: Sequence[float]) -> list[float]:
    adjusted = [1.0] * len(ps)
    highest = 0.0
    for rank, at in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        highest = max(highest, (len(ps) - rank) * ps[at])
        adjusted[at] = min(highest, 1.0)
    return adjusted


def fisher(ps: Sequence[float]) -> float:
    positive = [max(p, sys.float_info.min) for p in ps]  # a p can underflow to 0
    return float(scipy_stats().combine_pvalues(positive, method="fisher").pvalue)


_ORDERS_A_STEP = 32  # between two reports of progress


@dataclass(frozen=True)
class OrderTest:
    """Its shuffles depend on the seed alone, so a model and its control get the same ones."""

    pack: ExampleFile
    options: ContaminationOptions

    @property
    def shards(self) -> int:
        """For the permutation test, the whole file is the one shard."""
        if not self.options.is_sharded:
            return 1
        return min(self.options.shards, len(self.pack.examples) // MIN_SHARD_SIZE)

    @property
    def obstacle(self) -> NotEvaluated | None:
        examples = self.pack.examples
        if self.pack.copy_of:
            return NotEvaluated(f"it is a copy of {self.pack.copy_of}")
        if self.options.is_sharded and self.shards < MIN_SHARDS:
            return NotEvaluated(
                f"it has {counted(len(examples), 'example')} in {counted(self.shards, 'shard')}, "
                f"and the sharded test needs {MIN_SHARDS} shards of {MIN_SHARD_SIZE} examples; "
                "try --test permutation"
            )
        if len(set(examples)) < 2:
            return NotEvaluated("it has no two different examples, and so only one order")
        return None

    def orders_by_shard(self) -> Iterator[list[Order]]:
        """Each shard's own order, then its shuffles."""
        examples = self.pack.examples
        # Not the bare seed, with which the file itself may have been shuffled.
        rng = random.Random(f"contamination {self.options.seed}")
        bounds = [len(examples) * at // self.shards for at in range(self.shards + 1)]
        for start, end in pairwise(bounds):
            shard = examples[start:end]
            shuffles = (rng.sample(shard, len(shard)) for _ in range(self.options.shuffles))
            yield [shard, *map(tuple, shuffles)]

    def workload(self) -> list[tuple[Order, int]]:
        """Each shard, and the number of different orders in which it is scored."""
        return [(orders[0], len(set(orders))) for orders in self.orders_by_shard()]

    def p(
        self, scorer: Scorer, advance: Callable[[int], object] = lambda _: None
    ) -> float | NotEvaluated:
        """`advance` is told how many more examples have been scored."""
        scores = [_scores(orders, scorer, advance) for orders in self.orders_by_shard()]
        if not self.options.is_sharded:
            own, *shuffled = scores[0]
            return permutation_p(own, shuffled)
        return sharded_p([own - fmean(shuffled) for own, *shuffled in scores])


def _scores(
    orders: Sequence[Order], scorer: Scorer, advance: Callable[[int], object]
) -> list[float]:
    distinct = list(dict.fromkeys(orders))
    known: dict[Order, float] = {}
    for at in range(0, len(distinct), _ORDERS_A_STEP):
        step = distinct[at : at + _ORDERS_A_STEP]
        known.update(zip(step, scorer.score(step), strict=True))
        advance(len(step) * len(step[0]))
    if not all(map(math.isfinite, known.values())):
        raise QwsyncError(
            f"{scorer.name} gave a score that is no finite number. Use another model."
        )
    return [known[order] for order in orders]
