"""What a format's reader hands to the mapper, and how much a file may hold."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from qwsync.config import KeyReading, Pinned
from qwsync.core.fingerprint import decode_entities
from qwsync.core.report import Rule
from qwsync.corpus.layout import Layout

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 256 * MEGABYTE  # also of a gzip file, unpacked
MAX_WORKBOOK_BYTES = 512 * MEGABYTE  # unpacked
MAX_EXPANSION = 200  # times the packed size; question files reach about a tenth of it
FREE_EXPANSION_BYTES = 32 * MEGABYTE  # up to here, any ratio will do
MAX_CELLS = 30_000_000  # in one table, with the gaps between filled cells
MAX_CELL_LENGTH = 100_000  # characters
MAX_NESTING = 32  # levels of JSON or Moodle XML
MAX_QUESTION_TAGS = 100_000  # in one question of Moodle XML
HEADER_WITHIN_ROWS = 200
HEAD_CHARACTERS = 256 * 1024  # how much of a text decides its format


def past_expansion(packed: int, unpacked: int, most: int) -> str | None:
    """The limit that an archive of these sizes breaks, in words."""
    if unpacked > most:
        return f"it unpacks to more than the limit of {most // MEGABYTE} MB; split it"
    if unpacked > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
        return f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"
    return None


SEVERAL = "several right answers"
IMAGE = "an image in the stem or a choice"
NO_KEY = "the key (the correct answer) is missing"
ENTITIES = "it declares XML entities, which are never expanded; save or export it again"
TOO_LONG = f"a value is over the limit of {MAX_CELL_LENGTH:,} characters"
TOO_DEEP = f"the nesting is over the limit of {MAX_NESTING} levels"

ZIP = b"PK\x03\x04"
_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
_LF_LINE = re.compile(r".++\n?|\n")  # several times quicker
_ENTITY = re.compile(r"&#?\w{1,32};")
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
    prompts: Sequence[dict[str, object]] = ()  # of a matching item: the values of a question each


@dataclass
class Part:
    """Records whose keys are read alike: a sheet, or a whole file."""

    node: str
    records: Iterable[Record]  # gone through once, so that a large file is never held twice
    sheet: str | None = None
    layout: Layout | None = None  # where the format fixes it; else it is detected
    key_reading: KeyReading | None = None  # likewise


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

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(ZIP)


def tidied(text: str) -> str:
    """As any reader would give it back."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def text_of(value: object) -> str:
    """A value as trimmed text with `\\n` line ends."""
    if isinstance(value, str):
        if len(value) > MAX_CELL_LENGTH:
            raise RecordError(TOO_LONG)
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


def texts_of(values: list[Any]) -> list[str]:
    """`text_of` each value, with one look at them all where that is enough."""
    try:
        joined = "".join(values)
    except TypeError:
        return list(map(text_of, values))
    is_plain = joined.isascii() and "\r" not in joined and len(joined) <= MAX_CELL_LENGTH
    return list(map(str.strip if is_plain else text_of, values))


def unique_names(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A JSON object. Of two values under one name, neither is taken."""
    values = dict(pairs)
    if len(values) == len(pairs):
        return values
    last = dict(values)
    for name, value in pairs:
        if value is not last[name] and value != last[name]:
            reason = f'"{text_of(name[:40])}" is given twice, with different values'
            # Whole questions could vanish with it, and no record would tell.
            if _holds_objects(value) or _holds_objects(last[name]):
                raise RecordError(reason)
            values[name] = BadCell(reason)
    return values


def _holds_objects(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))


def lines_of(text: str) -> Iterator[str]:
    """Each line with its end. Unlike `splitlines`, a form feed or U+2028 ends none."""
    return map(re.Match.group, (_LINE if "\r" in text else _LF_LINE).finditer(text))


def entities_decoded(text: str) -> str:
    """Only whole entities count: the `&copy` of a URL is none."""
    return _ENTITY.sub(lambda entity: decode_entities(entity[0]), text) if "&" in text else text
