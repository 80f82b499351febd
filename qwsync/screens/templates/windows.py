"""Which tokens of a text lie in a window that resembles a window of some piece."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from qwsync.screens.templates.bigrams import BigramFilter
from qwsync.screens.templates.pieces import Piece
from qwsync.screens.templates.texts import Tokens, runs_of

WINDOW = 5  # tokens
MAX_DISTANCE = 0.25  # of the longer window's characters

_LONGEST_FUZZY = 500  # characters; a comparison's cost grows with the square of this
_WORTH_A_FILTER = 64  # windows
_DISTANCE = Levenshtein.normalized_distance

Cover = list[Piece | None]  # for each token, the piece that covers it


class Matcher:
    """Past the first `most_fuzzy` distinct windows, only exact copies match. That keeps the time
    linear where the pieces come from the input itself, as prompts and mined phrases do."""

    def __init__(self, pieces: Iterable[Piece], most_fuzzy: int | None = None) -> None:
        by_width: dict[int, dict[str, Piece]] = {}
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

    def __init__(self, width: int, pieces: dict[str, Piece], most_fuzzy: int | None) -> None:
        self._width = width
        self._pieces = pieces
        self._fuzzy = list(islice((w for w in pieces if len(w) <= _LONGEST_FUZZY), most_fuzzy))
        is_large = len(self._fuzzy) >= _WORTH_A_FILTER
        self._filter = BigramFilter(self._fuzzy, width) if is_large else None

    def extend(self, cover: Cover, tokens: Tokens) -> None:
        windows = _windows(tokens, self._width)
        if not self._pieces.keys().isdisjoint(windows):
            self._fill(cover, ((at, w) for at, w in enumerate(windows) if w in self._pieces))
        if not windows or all(cover):
            return
        if self._filter is None:
            self._fill(cover, self._among_all(windows))
        else:
            # A window whose tokens are all covered can add nothing.
            uncovered = np.convolve([not piece for piece in cover], [1] * self._width, "valid")
            for starts, known in self._filter.candidates(tokens, uncovered > 0):
                self._fill(cover, self._among(windows, starts, known))

    def _among_all(self, windows: list[str]) -> Iterator[tuple[int, str]]:
        starts, known = (cdist(windows, self._fuzzy, scorer=_DISTANCE) <= MAX_DISTANCE).nonzero()
        return zip(starts.tolist(), map(self._fuzzy.__getitem__, known.tolist()), strict=True)

    def _among(
        self, windows: list[str], starts: list[int], known: list[int]
    ) -> Iterator[tuple[int, str]]:
        ours, theirs = [windows[at] for at in starts], [self._fuzzy[at] for at in known]
        distances = cpdist(ours, theirs, scorer=_DISTANCE, score_cutoff=MAX_DISTANCE)
        for pair in np.flatnonzero(distances <= MAX_DISTANCE).tolist():
            yield starts[pair], theirs[pair]

    def _fill(self, cover: Cover, matches: Iterable[tuple[int, str]]) -> None:
        """The matches come from left to right."""
        done = 0
        for start, window in matches:
            for at in range(max(start, done), start + self._width):
                cover[at] = cover[at] or self._pieces[window]
            done = start + self._width


def _windows(tokens: Tokens, width: int) -> list[str]:
    return list(map(" ".join, runs_of(tokens, width)))
