"""Rule out nearly all pairs of windows without an edit distance, and never a matching pair.

With a space at each end, a window of n characters has n + 1 bigrams, and an edit spoils at most
two. So windows at most n / 4 edits apart share at least n / 2 + 1. A window's bigrams are those of
its tokens, so each token is scored once against all known windows, and a window's score is a sum.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from qwsync.screens.templates.texts import Tokens

_BUCKETS = 1024  # bigrams that share a bucket only let more pairs through
_CACHE_BYTES = 64_000_000
_BLOCK_BYTES = 250_000


class BigramFilter:
    def __init__(self, windows: Sequence[str], width: int) -> None:
        self._width = width
        self._ceiling = 255 // width  # of a token's score, so that a window's fits a byte
        self._holds = np.zeros((_BUCKETS, len(windows)), np.uint8)
        for column, window in enumerate(windows):
            self._holds[_bigrams(window), column] = 1
        self._needed = self._least_shared(np.array([len(window) for window in windows]))
        self._scores: dict[str, NDArray[np.uint8]] = {}

    def candidates(
        self, tokens: Tokens, starts: list[int]
    ) -> Iterator[tuple[list[int], list[int]]]:
        """Pairs that may match, block by block: some of the starts, and known windows."""
        step = max(16, _BLOCK_BYTES // len(self._needed))
        for first in range(0, len(starts), step):
            block = starts[first : first + step]
            rows, known = self._in_block([tokens[at : at + self._width] for at in block])
            if rows:
                yield [block[row] for row in rows], known

    def _in_block(self, windows: list[Tokens]) -> tuple[list[int], list[int]]:
        numbers: dict[str, int] = {}
        members = np.array([[numbers.setdefault(t, len(numbers)) for t in w] for w in windows])
        scores = np.array([self._score(token) for token in numbers])
        shared = scores[members[:, 0]]
        for place in range(1, self._width):
            shared += scores[members[:, place]]
        rows, known = np.divmod(np.flatnonzero(shared >= self._needed), len(self._needed))
        lengths = np.array([len(" ".join(window)) for window in windows])
        enough = shared[rows, known] >= self._least_shared(lengths)[rows]
        return rows[enough].tolist(), known[enough].tolist()

    def _least_shared(self, lengths: NDArray[np.intp]) -> NDArray[np.uint8]:
        return np.minimum((lengths + 1) // 2 + 1, self._ceiling).astype(np.uint8)

    def _score(self, token: str) -> NDArray[np.uint8]:
        """How many of the token's bigrams each known window holds."""
        score = self._scores.get(token)
        if score is None:
            if len(self._scores) * len(self._needed) > _CACHE_BYTES:
                self._scores.clear()
            if len(token) < self._ceiling:
                score = self._holds[_bigrams(token)].sum(axis=0, dtype=np.uint8)
            else:
                score = np.full_like(self._needed, self._ceiling)
            self._scores[token] = score
        return score


def _bigrams(text: str) -> list[int]:
    return [(a * 37 + b) % _BUCKETS for a, b in pairwise(map(ord, f" {text} "))]
