"""One pack's own order against shuffles of it."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from qwsync.core.errors import QwsyncError
from qwsync.core.report import NotEvaluated
from qwsync.core.words import counted
from qwsync.screens.contamination.examples import Pack
from qwsync.screens.contamination.options import MIN_SHARD_SIZE, MIN_SHARDS, Options
from qwsync.screens.contamination.pvalues import permutation_p, sharded_p
from qwsync.screens.models.causal_scoring import Order, Scorer

_ORDERS_A_STEP = 32  # between two reports of progress


@dataclass(frozen=True)
class Trial:
    """Its shuffles depend on the seed alone, so a model and its control get the same ones."""

    pack: Pack
    options: Options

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
