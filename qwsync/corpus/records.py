"""What a format's reader hands to the mapper, and how much a file may hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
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
MAX_NESTING = 32  # levels of JSON, YAML or XML
MAX_QUESTION_TAGS = 100_000  # in one question of an XML file
MAX_YAML_GROWTH = 20  # times its size that aliases may make a YAML file, beyond 1 MB
HEADER_WITHIN_ROWS = 200
SAMPLE_RECORDS = 200  # how many of its records show what the columns of a table hold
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
_LATEX_OR_BREAK = (
    r"a \n or \t can be LaTeX, as in \nu, or a line break or tab; "
    r"write \\nu for LaTeX, and \u000a or \u0009 for the others"
)
TOO_DEEP = f"the nesting is over the limit of {MAX_NESTING} levels"

ZIP = b"PK\x03\x04"
# Stands in a JSON string for a backslash that can be LaTeX or a line break. No real text has it.
UNCLEAR_ESCAPE = "\udbff\udbfe"
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949"),
    *(f"cp{page}" for page in range(1250, 1257)),
)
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


def sound_values(records: Iterable[Record]) -> list[dict[str, object]]:
    """Of the records that can show what the columns hold."""
    return [one.values for one in records if not one.problem and any(one.values.values())]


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
    lang: str | None = None  # the one to read of a text that is written in several
    notes: list[Note] = field(default_factory=list)
    # Why a reader that nearly took the file did not. It is raised if no other reader takes it.
    near_miss: BadFileError | NoCorpusError | None = None

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """The text and the encoding that gave it."""
        encoding = encoding_of(self.data) or "utf-8"
        return self.data.decode(encoding, errors="replace"), encoding

    @property
    def text(self) -> str:
        return self.decoded[0]

    @property
    def ending(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(ZIP)

    def members(self, is_wanted: Callable[[str], bool]) -> Iterator["Source"]:
        """The wanted files of a zip archive. Together they have the limits of one file."""
        try:
            with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
                wanted = [one for one in archive.infolist() if is_wanted(one.filename)]
                # zipfile never reads past a member's stated size, so the sum is a true bound.
                size = sum(one.file_size for one in wanted)
                if limit := past_expansion(len(self.data), size, MAX_FILE_BYTES):
                    raise BadFileError(limit)
                for one in wanted:
                    if one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise NotImplementedError
                    with archive.open(one) as member:
                        data = member.read(one.file_size + 1)
                    yield Source(data, one.filename, self.pinned, self.lang, self.notes)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
            what = "it is damaged, cut short or has a password; save or export it again"
            raise BadFileError(refusal("a workbook or zip archive", what)) from None


def encoding_of(data: bytes) -> str | None:
    from chardet import detect

    found = detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    return found and found.lower()


def refusal(taken_for: str, lacking: str) -> str:
    return f"it was taken for {taken_for}, but {lacking}"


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
        if value.isascii():
            return value.strip()
        if UNCLEAR_ESCAPE in value:
            raise RecordError(_LATEX_OR_BREAK)
        return _SURROGATE.sub("\ufffd", value).strip()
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
