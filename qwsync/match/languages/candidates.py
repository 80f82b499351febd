"""The few questions of another language that each question is compared with."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from qwsync.match.languages.spelling import Numbers, grams

MOST = 5  # candidates for a question in each other language
# A question follows its rarest grams until they have led to this many others. That keeps the
# search linear.
_BUDGET = 300
_GRAM_SIZES = (4, 7)
_BITS = 26


class GramIndex:
    """The texts of one language, by their grams."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        entries = [hashes << 32 | owners for owners, hashes in grams(texts, _GRAM_SIZES, _BITS)]
        ordered = np.sort(np.concatenate(entries))
        self._holders = ordered.astype(np.int32)
        ordered >>= 32
        starts = np.flatnonzero(np.diff(ordered, prepend=-1))
        # The last entry stands for every gram that sorts after all of these.
        self._hashes = np.append(ordered[starts], 1 << _BITS).astype(np.int32)
        self._starts = np.append(starts, [len(ordered)] * 2)

    def nearest(self, texts: Sequence[str]) -> Iterator[tuple[Numbers, Numbers]]:
        """Positions in `texts`, each beside the position of one of this index's texts."""
        for owners, hashes in grams(texts, _GRAM_SIZES, _BITS):
            by_hash = np.argsort(hashes)
            owners, hashes = owners[by_hash], hashes[by_hash].astype(np.int32)
            at = np.searchsorted(self._hashes, hashes)
            counts = (self._starts[at + 1] - self._starts[at]) * (self._hashes[at] == hashes)
            kept = np.flatnonzero((counts > 0) & (counts <= _BUDGET))
            kept = kept[
                np.argsort((owners[kept] * (_BUDGET + 1) + counts[kept]) << _BITS | hashes[kept])
            ]
            kept = kept[_running_sums(owners[kept], counts[kept]) <= _BUDGET]
            owners, starts, counts = owners[kept], self._starts[at[kept]], counts[kept]

            firsts = np.repeat(starts - np.cumsum(counts) + counts, counts)
            holders = self._holders[firsts + np.arange(len(firsts))]
            pairs, which = np.unique(np.repeat(owners, counts) << 32 | holders, return_inverse=True)
            evidence = np.bincount(which, np.repeat(counts**-0.5, counts), len(pairs))
            pairs = pairs[np.lexsort((-evidence, pairs >> 32))]
            pairs = pairs[_running_sums(pairs >> 32, np.ones_like(pairs)) <= MOST]
            yield pairs >> 32, pairs & 0xFFFFFFFF


def _running_sums(groups: Numbers, values: Numbers) -> Numbers:
    """Sums that start anew with each group. The groups are in order."""
    sums = np.cumsum(values)
    before = np.where(np.diff(groups, prepend=-1) != 0, sums - values, 0)
    return sums - np.maximum.accumulate(before)


def nearest_in_meaning(
    asking: NDArray[np.float32], others: NDArray[np.float32]
) -> Iterator[tuple[Numbers, Numbers]]:
    """This compares all pairs, which costs far less than working out their embeddings did."""
    most, batch = min(MOST, len(others)), max(1, 10_000_000 // len(others))
    for start in range(0, len(asking), batch):
        best = np.argpartition(asking[start : start + batch] @ others.T, -most)[:, -most:]
        yield np.repeat(np.arange(start, start + len(best)), most), best.ravel()
