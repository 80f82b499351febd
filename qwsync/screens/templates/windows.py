"""Which tokens of a text lie in a window that resembles a window of some piece."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from qwsync.screens.templates.texts import SubTemplate, Tokens, runs_of

_BUCKETS = 1024  # bigrams that share a bucket only let more pairs through
_CACHE_BYTES = 64_000_000
_BLOCK_BYTES = 250_000


class BigramFilter:
    """Rules out most pairs of windows cheaply, and never a pair that matches.

    With a space at each end, a window of n characters has n + 1 bigrams, and an edit spoils at most
    two. So windows at most n / 4 edits apart share at least n / 2 + 1. A window's bigrams are those
    of its tokens, so each token is scored once against all known windows, and a window sums them.
    """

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


WINDOW = 5  # tokens
MAX_DISTANCE = 0.25  # of the longer window's characters

_LONGEST_FUZZY = 500  # characters; a comparison's cost grows with the square of this
_WORTH_A_FILTER = 64  # windows
_MOST_REMEMBERED = 100_000  # windows
_DISTANCE = Levenshtein.normalized_distance

Cover = list[SubTemplate | None]  # for each token, the piece that covers it


class Matcher:
    """Past the first `most_fuzzy` distinct windows, only exact copies match. That keeps the time
    linear where the pieces come from the input itself, as prompts and mined phrases do."""

    def __init__(self, pieces: Iterable[SubTemplate], most_fuzzy: int | None = None) -> None:
        by_width: dict[int, dict[str, SubTemplate]] = {}
        for piece in pieces:
            width = min(WINDOW, len(piece.tokens))
            known = by_width.setdefault(width, {})
            for window in _windows(piece.tokens, width):
                known.setdefault(window, piece)
        widths = sorted(by_width, reverse=True)
        self._sets = [_WindowSet(width, by_width[width], most_fuzzy) for width in widths]

    def cover(self, tokens: Tokens, already: Cover | None = None) -> Cover:
        """A token keeps the piece that covers it `already`."""
        cover: Cover = list(already) if already else [None] * len(tokens)
        for windows in self._sets:
            windows.extend(cover, tokens)
        return cover


class _WindowSet:
    """The pieces' windows of one width."""

    def __init__(self, width: int, pieces: dict[str, SubTemplate], most_fuzzy: int | None) -> None:
        self._width = width
        self._pieces = pieces
        self._fuzzy = list(islice((w for w in pieces if len(w) <= _LONGEST_FUZZY), most_fuzzy))
        is_large = len(self._fuzzy) >= _WORTH_A_FILTER
        self._filter = BigramFilter(self._fuzzy, width) if is_large else None
        self._likes: dict[str, str | None] = {}  # of windows met before, the known one they match

    def extend(self, cover: Cover, tokens: Tokens) -> None:
        if all(cover):
            return
        windows = _windows(tokens, self._width)
        if not self._pieces.keys().isdisjoint(windows):
            self._fill(cover, ((at, w) for at, w in enumerate(windows) if w in self._pieces))
        if len(self._likes) > _MOST_REMEMBERED:
            self._likes.clear()
        # A window whose tokens are all covered can add nothing.
        useful = [at for at in range(len(windows)) if not all(cover[at : at + self._width])]
        if new := [at for at in useful if windows[at] not in self._likes]:
            self._likes.update((windows[at], None) for at in new)
            self._likes.update(self._compare(tokens, windows, new))
        self._fill(cover, ((at, like) for at in useful if (like := self._likes[windows[at]])))

    def _compare(
        self, tokens: Tokens, windows: list[str], starts: list[int]
    ) -> Iterator[tuple[str, str]]:
        """The windows at these starts that match, each with a known one."""
        if self._filter is None:
            ours = [windows[at] for at in starts]
            close = cdist(ours, self._fuzzy, scorer=_DISTANCE) <= MAX_DISTANCE
            yield from ((ours[row], self._fuzzy[known]) for row, known in np.argwhere(close))
            return
        for places, known in self._filter.candidates(tokens, starts):
            ours, theirs = [windows[at] for at in places], [self._fuzzy[at] for at in known]
            distances = cpdist(ours, theirs, scorer=_DISTANCE, score_cutoff=MAX_DISTANCE)
            for pair in np.flatnonzero(distances <= MAX_DISTANCE).tolist():
                yield ours[pair], theirs[pair]

    def _fill(self, cover: Cover, matches: Iterable[tuple[int, str]]) -> None:
        """The matches come from left to right."""
        done = 0
        for start, window in matches:
            for at in range(max(start, done), start + self._width):
                cover[at] = cover[at] or self._pieces[window]
            done = start + self._width


def _windows(tokens: Tokens, width: int) -> list[str]:
    return list(map(" ".join, runs_of(tokens, width)))
