"""A window that slides over a dump, so that only a part of it is held at a time."""

import re
from collections.abc import Iterator

from qwsync.core.errors import QwsyncError

_FREE_STEPS = 100_000  # statements and comments; each further one needs its share of bytes
_BYTES_PER_STEP = 16
LOOKAHEAD = 64 * 1024  # the head of any statement fits in this


class Window:
    def __init__(self, chunks: Iterator[bytes], label: str) -> None:
        self._chunks = chunks
        self._label = label
        self._data = b""
        self._at = 0
        self._lines_before = 0
        self._steps_left = _FREE_STEPS
        self._fill(LOOKAHEAD)
        self.opening = self._data[:1024]

    @property
    def line(self) -> int:
        return self._lines_before + self._data.count(b"\n", 0, self._at) + 1

    @property
    def ending(self) -> bytes:
        """The last bytes of the file, once it has been read."""
        return self._data[-1024:]

    def peek(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return pattern.match(self._data, self._at, self._at + LOOKAHEAD)

    def move_past(self, match: re.Match[bytes]) -> None:
        self._at = match.end()

    def _step(self) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise self.over_limit(f"one statement or comment for every {_BYTES_PER_STEP} bytes")

    def _advance(self, pattern: re.Pattern[bytes]) -> bool:
        start = self._at
        if found := pattern.match(self._data, start):
            self._at = found.end()
        return self._at > start

    def _need(self, size: int) -> None:
        if not self._fill(size):
            raise self._cut()

    def _fill(self, size: int) -> bool:
        """Try to hold `size` unread bytes."""
        held = len(self._data) - self._at
        more = []
        while held < size and (chunk := next(self._chunks, None)) is not None:
            more.append(chunk)
            held += len(chunk)
            self._steps_left += len(chunk) // _BYTES_PER_STEP
        if more:
            dropped = max(0, self._at - 1024)  # `ending` may need the rest
            self._lines_before += self._data.count(b"\n", 0, dropped)
            self._data = b"".join([self._data[dropped:], *more])
            self._at -= dropped
        return held >= size

    def over_limit(self, what: str) -> QwsyncError:
        return QwsyncError(
            f"{self._label} is over the limit of {what}, near line {self.line:,}. "
            "Dump only the site's own tables."
        )

    def _cut(self) -> QwsyncError:
        return QwsyncError(
            f"{self._label} ends inside a statement, near line {self.line:,}: the dump is cut "
            "short. Make or copy it again."
        )
