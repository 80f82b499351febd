"""What a format's reader hands to the mapper: named values, not yet understood."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from qwsync.core.rules.rule import Rule
from qwsync.corpus.limits import MAX_CELL_LENGTH
from qwsync.settings.corpora import Pinned

_SURROGATE = re.compile("[\ud800-\udfff]")


class BadFileError(Exception):
    """The file is of a known format, but can't be read. The message gives cause and fix."""


class NoCorpusError(Exception):
    """The file is something other than a question file. The message says what."""


class RecordError(Exception):
    """One record gives no question."""

    def __init__(
        self, reason: str, kind: Literal["unsupported", "unreadable"] = "unreadable"
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.kind = kind


@dataclass(frozen=True, slots=True)
class BadCell:
    """A cell without a value. It costs its record only if a field is read from it."""

    reason: str


@dataclass(slots=True)
class Record:
    number: int  # the row, line or position, from 1
    values: dict[str, object]  # by heading or JSON path; none at all for an empty record
    problem: RecordError | None = None


@dataclass
class Part:
    """Records whose keys are read alike: a sheet, or a whole file."""

    node: str
    records: list[Record]
    sheet: str | None = None


@dataclass(frozen=True)
class Note:
    """Something to tell about the file as a whole, or about some of its lines."""

    rule: Rule
    text: str
    lines: tuple[int, ...] = ()


@dataclass
class Source:
    """A file's content on its way through a reader, which adds notes."""

    data: bytes
    name: str  # without a .gz ending
    pinned: Pinned
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The text and the encoding that gave it."""
        from bs4.dammit import UnicodeDammit

        found = UnicodeDammit(self.data, user_encodings=["utf-8", "cp1252"])
        return found.unicode_markup or "", found.original_encoding or "utf-8"

    @property
    def text(self) -> str:
        return self.decoded[0]


def text_of(value: object) -> str:
    """A value as trimmed text with `\\n` line ends."""
    if isinstance(value, str):
        if len(value) > MAX_CELL_LENGTH:
            raise RecordError(f"a value is over the limit of {MAX_CELL_LENGTH:,} characters")
        if "\r" in value:
            value = value.replace("\r\n", "\n").replace("\r", "\n")
        return value.strip() if value.isascii() else _SURROGATE.sub("\ufffd", value).strip()
    if value is None:
        return ""
    if isinstance(value, BadCell):
        raise RecordError(value.reason)
    if isinstance(value, list | dict):
        raise RecordError("a list or object stands where text belongs")
    return str(value)
