"""Cut a dump into statements, rows and values, holding only a part of it at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from qwsync.core.errors import QwsyncError

# Statements and comments are slow to pass, so their number is limited by the size of the file.
_FREE_STEPS = 100_000
_BYTES_PER_STEP = 16
_LOOKAHEAD = 64 * 1024  # the head of any statement fits in this
LINE_START = 100  # bytes that tell what a comment or a setting is
MAX_ROW_BYTES = 64 * 1024 * 1024
_MAX_COMPILED_COLUMNS = 5_000  # over all forms of INSERT; one site needs about 60

Batch = list[tuple[bytes, ...]]

SINGLE_QUOTED = rb"'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'"
DOUBLE_QUOTED = rb'"[^"\\]*+(?:(?:\\.|"")[^"\\]*+)*+"'
BACKTICKED = rb"`[^`]*+(?:``[^`]*+)*+`"
_VALUE = rb"%s|[\w.+-]++(?:\s*+%s)?|%s" % (SINGLE_QUOTED, SINGLE_QUOTED, DOUBLE_QUOTED)
_NEXT_VALUE = re.compile(rb"[(,]\s*+(?:%s)\s*+" % _VALUE, re.DOTALL)

_SPACE = re.compile(rb"(?:\s++|\xef\xbb\xbf)*+")
# `/*!40101 … */` is code, not a comment. The exception is MariaDB's sandbox line, `/*M!999999`.
_COMMENT = re.compile(rb"--(?!\S)|#|/\*(?!M?!(?!999999))")
_STRING_BODIES = {
    b"'": re.compile(rb"[^'\\]*+(?:\\.[^'\\]*+)*+", re.DOTALL),
    b'"': re.compile(rb'[^"\\]*+(?:\\.[^"\\]*+)*+', re.DOTALL),
    b"`": re.compile(rb"[^`]*+"),
}
_ESCAPES = {
    b"\\0": b"\0",
    b"\\b": b"\b",
    b"\\n": b"\n",
    b"\\r": b"\r",
    b"\\t": b"\t",
    b"\\Z": b"\x1a",
    b"\\%": b"\\%",
    b"\\_": b"\\_",
}
_ESCAPE_BY_QUOTE = {
    b"'": re.compile(rb"\\.|''", re.DOTALL),
    b'"': re.compile(rb'\\.|""', re.DOTALL),
}
_WORDS = {b"NULL": b"", b"TRUE": b"1", b"FALSE": b"0"}
_UNQUOTED = re.compile(
    rb"""(?:_[a-z0-9]+\s*|n)(?P<string>'.*')
    | (?:0x|x')(?P<hex>(?:[0-9a-f]{2})*+)'?
    | (?:0b|b')(?P<bits>[01]{1,64})'?
    | (?P<number>[+-]?[0-9.]++(?:e[+-]?[0-9]+)?)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


class BadRowError(Exception):
    """A table's rows can't be read. That ends the job only if the table turns out to be needed."""


class Scanner:
    def __init__(
        self, chunks: Iterator[bytes], label: str, on_comment: Callable[[bytes], None]
    ) -> None:
        self._on_comment = on_comment
        self._chunks = chunks
        self._label = label
        self._data = b""
        self._at = 0
        self._lines_before = 0
        self._steps_left = _FREE_STEPS
        self._row_patterns: dict[tuple[object, ...], re.Pattern[bytes]] = {}
        self._compiled_columns = 0
        self.delimiter = b";"
        self._fill(_LOOKAHEAD)
        self._line_end = b"\n" if b"\n" in self._data or b"\r" not in self._data else b"\r"

    @property
    def line(self) -> int:
        return self._lines_before + self._data.count(b"\n", 0, self._at) + 1

    def ahead(self, size: int = _LOOKAHEAD) -> bytes:
        return self._data[self._at : self._at + size]

    def peek(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        return pattern.match(self._data, self._at, self._at + _LOOKAHEAD)

    def move_past(self, match: re.Match[bytes]) -> None:
        self._at = match.end()

    def over_limit(self, what: str) -> QwsyncError:
        return QwsyncError(
            f"{self._label} is over the limit of {what}, near line {self.line:,}. "
            "Dump only the site's own tables."
        )

    def next_statement(self) -> bool:
        """Move past space and comments. False at the end of the file."""
        while self._fill(_LOOKAHEAD) or self._at < len(self._data):
            if not (self._advance(_SPACE) or self._skip_comment()):
                return True
        return False

    def skip_statement(self, repeated_head: bytes | None = None) -> None:
        """Pass a statement of any size, and those after it that open with `repeated_head`."""
        plain = _plain_text(self.delimiter, repeated_head)
        while True:
            self._step()
            self._advance(plain)
            self._need(len(self.delimiter))
            self._fill(_LOOKAHEAD)
            if self._data.startswith(self.delimiter, self._at):
                self._at += len(self.delimiter)
                return
            if not (self._skip_string() or self._skip_comment()):
                self._at += 1

    def width(self, head: bytes) -> int:
        """The number of values in the first row of the INSERT that is next."""
        while True:
            count, at = 0, self._at + len(head)
            while value := _NEXT_VALUE.match(self._data, at):
                count, at = count + 1, value.end()
            if count and self._data.startswith(b")", at):
                return count
            self._widen()

    def rows(self, head: bytes, width: int, wanted: Sequence[int]) -> Iterator[Batch]:
        """The literals in the `wanted` places, for this INSERT and like ones that follow it."""
        pattern = self._row_pattern(head, width, tuple(wanted))
        started = False
        while True:
            batch = pattern.findall(self._data, self._at)
            rest = batch.pop()[-1] if batch and batch[-1][-1] else b""
            self._at = len(self._data) - len(rest)
            if batch:
                started = True
                yield batch
            if not self.next_statement():
                raise self._cut()
            if started and not self._data.startswith(b",", self._at):
                return self._expect_end()
            if not batch:
                self._widen()

    def _row_pattern(self, head: bytes, width: int, wanted: tuple[int, ...]) -> re.Pattern[bytes]:
        """Compiling costs as much as reading thousands of rows, so there is a limit."""
        form = (self.delimiter, head, width, wanted)
        if form not in self._row_patterns:
            self._compiled_columns += width
            if self._compiled_columns > _MAX_COMPILED_COLUMNS:
                raise BadRowError(
                    f"the forms of INSERT are over the limit of {_MAX_COMPILED_COLUMNS:,} columns "
                    "in all (--prefix leaves out those of other sites)"
                )
            self._row_patterns[form] = _compile_row(*form)
        return self._row_patterns[form]

    def _expect_end(self) -> None:
        if not self._data.startswith((self.delimiter, b"ON DUPLICATE"), self._at):
            raise self._bad_row()

    def _widen(self) -> None:
        """No row was found here: it is malformed, cut, or longer than the window."""
        at = self._at
        plain = _plain_text(self.delimiter, None)
        while (found := plain.match(self._data, at)) and found.end() > at:
            at = found.end()
        if self._data.startswith((self.delimiter, b"--", b"/*", b"#"), at):
            raise self._bad_row()
        held = len(self._data) - self._at
        if held > MAX_ROW_BYTES:
            raise BadRowError(
                f"the row near line {self.line:,} is over the limit of {MAX_ROW_BYTES >> 20} MiB"
            )
        self._fill(min(2 * held, MAX_ROW_BYTES) + 1)
        self._need(held + 1)

    def _bad_row(self) -> BadRowError:
        return BadRowError(
            f"the row near line {self.line:,} is not a list of plain values, one for each column"
        )

    def _skip_string(self) -> bool:
        quote = self._data[self._at : self._at + 1]
        if quote not in _STRING_BODIES:
            return False
        self._at += 1
        self._advance(_STRING_BODIES[quote])
        while not self._data.startswith(quote, self._at):
            self._need(len(self._data) - self._at + 1)
            self._advance(_STRING_BODIES[quote])
        self._at += 1
        return True

    def _skip_comment(self) -> bool:
        opening = self.peek(_COMMENT)
        if opening is None:
            return False
        self._step()
        self._on_comment(self.ahead(LINE_START))
        self.move_past(opening)
        closing = b"*/" if opening[0] == b"/*" else self._line_end
        while (end := self._data.find(closing, self._at)) < 0:
            self._at = max(self._at, len(self._data) - len(closing) + 1)
            if not self._fill(len(closing)):
                if closing == self._line_end:
                    return True
                raise self._cut()
        self._at = end + len(closing)
        return True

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
            self._lines_before += self._data.count(b"\n", 0, self._at)
            self._data = b"".join([self._data[self._at :], *more])
            self._at = 0
        return held >= size

    def _cut(self) -> QwsyncError:
        return QwsyncError(
            f"{self._label} ends inside a statement, near line {self.line:,}: the dump is cut "
            "short. Make or copy it again."
        )


@lru_cache(maxsize=64)
def _plain_text(delimiter: bytes, repeated_head: bytes | None) -> re.Pattern[bytes]:
    """Text and whole strings, up to anything that could be a delimiter or a comment."""
    end = re.escape(delimiter)
    parts = [rb"""[^'"`/#\-%s]++""" % re.escape(delimiter[:1])]
    parts += [quote + body.pattern + quote for quote, body in _STRING_BODIES.items()]
    parts += [rb"(?!%s)-(?=[^-])" % end]
    if repeated_head:
        parts.append(end + rb"\s*+" + re.escape(repeated_head))
    # The bound keeps the matcher's own stack small.
    return re.compile(rb"(?:%s){0,2000}" % b"|".join(parts), re.DOTALL)


def _compile_row(
    delimiter: bytes, head: bytes, width: int, wanted: tuple[int, ...]
) -> re.Pattern[bytes]:
    """Matches one row or, failing that, all that is left, so `findall` never skips a bad row."""
    values = [(b"(%s)" if place in wanted else b"(?:%s)") % _VALUE for place in range(width)]
    row = rb"\(\s*+%s\s*+\)" % rb"\s*+,\s*+".join(values)
    comma = rb",\s*+(?:--\s[^\n]*+\n\s*+)*"
    next_insert = rb"(?:%s\s*+)?%s" % (re.escape(delimiter), re.escape(head))
    return re.compile(rb"(?:%s|%s)%s\s*+|(.+)" % (comma, next_insert, row), re.DOTALL)


def unquote(literal: bytes) -> bytes:
    """A literal's bytes. NULL is empty."""
    quote = literal[:1]
    if quote not in _ESCAPE_BY_QUOTE:
        return _unquoted(literal)
    # Serialized values have this escape and mostly no other.
    quick = literal[1:-1].replace(b'\\"', b'"')
    if b"\\" not in quick and quote not in quick and b"\\\\" not in literal:
        return quick
    return _ESCAPE_BY_QUOTE[quote].sub(_unescape, literal[1:-1])


def _unescape(escape: re.Match[bytes]) -> bytes:
    return _ESCAPES.get(escape[0]) or escape[0][1:]


def _unquoted(literal: bytes) -> bytes:
    if literal.isdigit():
        return literal
    if (word := _WORDS.get(literal.upper())) is not None:
        return word
    found = _UNQUOTED.fullmatch(literal)
    if found is None:
        raise BadRowError("a value is not a string, a number or NULL")
    if found["string"]:
        return unquote(found["string"])
    if found["bits"]:
        return b"%d" % int(found["bits"], 2)
    return found["number"] or bytes.fromhex(found["hex"].decode())
