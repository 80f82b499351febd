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
_MOST_REMEMBERED = 100_000  # windows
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
