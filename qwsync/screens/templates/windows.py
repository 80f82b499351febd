"""Which tokens of a text lie in a window that resembles a window of some piece."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from qwsync.screens.templates.bigrams import BigramFilter
from qwsync.screens.templates.pieces import Piece
from qwsync.screens.templates.texts import Tokens, runs_of

WINDOW = 5  # tokens
MAX_DISTANCE = 0.25  # of the longer window's characters

_LONGEST_FUZZY = 500  # characters; a comparison's cost grows with the square of this
_WORTH_A_FILTER = 64  # windows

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
        self._sets = [_WindowSet(width, by_width[width], most_fuzzy) for width in sorted(by_width)]

    def cover(self, tokens: Tokens) -> Cover:
        cover: Cover = [None] * len(tokens)
        for windows in self._sets:
            for start, piece in windows.matches(tokens):
                cover[start : start + windows.width] = [piece] * windows.width
        return cover


class _WindowSet:
    """The pieces' windows of one width."""

    def __init__(self, width: int, pieces: dict[str, Piece], most_fuzzy: int | None) -> None:
        self.width = width
        self._pieces = pieces
        self._fuzzy = list(islice((w for w in pieces if len(w) <= _LONGEST_FUZZY), most_fuzzy))
        is_large = len(self._fuzzy) >= _WORTH_A_FILTER
        self._filter = BigramFilter(self._fuzzy, width) if is_large else None

    def matches(self, tokens: Tokens) -> Iterator[tuple[int, Piece]]:
        """Where each matching window starts. Exact ones come last, to have the last word."""
        windows = _windows(tokens, self.width)
        exact = {at: self._pieces[w] for at, w in enumerate(windows) if w in self._pieces}
        if len(exact) < len(windows):
            settled = set(exact)
            for at, candidate in self._candidates(tokens, windows):
                if at not in settled and _alike(windows[at], self._fuzzy[candidate]):
                    settled.add(at)
                    yield at, self._pieces[self._fuzzy[candidate]]
        yield from exact.items()

    def _candidates(self, tokens: Tokens, windows: Sequence[str]) -> Iterable[tuple[int, int]]:
        if self._filter:
            return self._filter.candidates(tokens)
        distances = cdist(windows, self._fuzzy, scorer=Levenshtein.normalized_distance)
        rows, columns = (distances <= MAX_DISTANCE).nonzero()
        return zip(rows.tolist(), columns.tolist(), strict=True)


def _windows(tokens: Tokens, width: int) -> list[str]:
    return list(map(" ".join, runs_of(tokens, width)))


def _alike(one: str, other: str) -> bool:
    allowed = int(max(len(one), len(other)) * MAX_DISTANCE)
    return Levenshtein.distance(one, other, score_cutoff=allowed) <= allowed
