"""From scores to p-values, and from several files' p-values to adjusted and combined ones."""

import sys
from collections.abc import Sequence
from types import ModuleType

from qwsync.core.errors import import_extra
from qwsync.core.report import NotEvaluated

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
