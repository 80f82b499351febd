"""Find the files under the paths given, and load their bytes."""

import gzip
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from qwsync.config import CorporaSettings, Pinned
from qwsync.core.errors import QwsyncError
from qwsync.corpus.pulled import SUBJECTS, holds_pulled_questions, is_pulled
from qwsync.corpus.records import (
    MAX_FILE_BYTES,
    MEGABYTE,
    ZIP,
    BadFileError,
    NoCorpusError,
    Source,
    encoding_of,
    past_expansion,
)

_STATUS_PAGE = re.compile(r"now(-[\w-]+)?\.md|\d{4}-\d\d-\d\d(_\d+)?\.(md|json)")
_OWN_FILES = ("qwsync.toml", "decisions.toml")
_GZIP, _OLD_OFFICE = b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_CORPUS_ENDINGS = (
    *(".xlsx", ".xlsm", ".csv", ".tsv", ".json", ".jsonl", ".ndjson"),
    *(".gift", ".aiken", ".wxr", ".h5p", ".qti"),
)
_HEAD = 4096
_STRAY_NULS = 4  # in the head of a text file


@dataclass
class Found:
    path: str  # as reports show it
    location: Path
    named: bool


def find_files(paths: Sequence[Path], settings: CorporaSettings) -> list[Found]:
    """Each file once, under a path that no other has."""
    found: dict[Path, Found] = {}
    for given in paths:
        if not os.path.exists(given):  # noqa: PTH110 - Path.exists raises on odd names
            raise QwsyncError(f"{given} does not exist. Give a question file or a folder of them.")
        is_walked = given.is_dir() and not holds_pulled_questions(given)
        files = _walk(given, settings) if is_walked else [Found(_shown(given), given, True)]
        for file in files:
            same = found.setdefault(file.location.parent.resolve() / file.location.name, file)
            same.named |= file.named
    files = list(found.values())
    # A longer path can collide in its turn; absolute ones can't.
    for lengthen in (Path, Path.absolute):
        uses = Counter(file.path for file in files)
        for file in files:
            if uses[file.path] > 1:
                file.path = _shown(lengthen(file.location))
    return files


def _shown(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _walk(folder: Path, settings: CorporaSettings) -> list[Found]:
    def is_wanted(location: Path) -> bool:
        hidden = location.name.startswith((".", "~$")) or location.name == "__MACOSX"
        if _STATUS_PAGE.fullmatch(location.name) and location.with_name(".qwsync").is_dir():
            return False
        if location.name == SUBJECTS and is_pulled(location.parent):
            return False
        return not hidden and not settings.excludes(location.relative_to(folder).as_posix())

    def keep(error: OSError) -> None:
        """A folder that can't be listed is kept as a file, which then fails to open."""
        locations.append(Path(error.filename))

    locations: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=keep):
        folders[:] = [name for name in folders if is_wanted(Path(parent, name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        pulled = [name for name in folders if holds_pulled_questions(Path(parent, name))]
        folders[:] = [name for name in folders if name not in pulled]
        locations += filter(is_wanted, (Path(parent, name) for name in names + links + pulled))
    files = [Found(_shown(path.relative_to(folder)), path, False) for path in locations]
    return sorted(files, key=lambda file: file.path)


def load(file: Found) -> bytes:
    """The file's bytes, if it can be a question file at all."""
    location = file.location
    if location.name in _OWN_FILES:
        raise NoCorpusError("it is one of qwsync's own files")
    try:
        if location.is_symlink() and location.is_dir():
            raise NoCorpusError("it is a link to a folder; give that folder as a path")
        if not file.named and location.exists() and not (location.is_file() or location.is_dir()):
            raise NoCorpusError("it is not a regular file")
        with location.open("rb") as stream:
            head = stream.read(_HEAD)
            _require_known_kind(head, location.name)
            # A pipe has no size until it is read.
            if location.stat().st_size <= MAX_FILE_BYTES:
                data = head + b"".join(islice(_chunks(stream), MAX_FILE_BYTES // MEGABYTE))
                if len(data) <= MAX_FILE_BYTES:
                    return data
            raise _too_large(
                file, f"it is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB; split it"
            )
    except OSError as error:
        raise BadFileError(f"it can't be opened ({error.strerror})") from None


def source_of(file: Found, data: bytes, pinned: Pinned, lang: str | None = None) -> Source:
    return Source(_unpacked(data, file), file.location.name.removesuffix(".gz"), pinned, lang)


def open_source(path: Path, pinned: Pinned) -> Source:
    """For a command that needs this one file, and so ends if it can't be read."""
    file = Found(str(path), path, named=True)
    try:
        return source_of(file, load(file), pinned)
    except (BadFileError, NoCorpusError) as error:
        raise QwsyncError(f"Cannot read {path}: {error}.") from None


def _unpacked(data: bytes, file: Found) -> bytes:
    if not data.startswith(_GZIP):
        return data
    content = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            for chunk in _chunks(stream):
                if not content.tell():
                    _require_known_kind(chunk[:_HEAD], file.location.name.removesuffix(".gz"))
                content.write(chunk)
                if limit := past_expansion(len(data), content.tell(), MAX_FILE_BYTES):
                    raise _too_large(file, limit)
        return content.getvalue()
    except (OSError, EOFError, zlib.error):
        raise BadFileError("the gzip data is damaged or cut short; pack it again") from None


def _chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(MEGABYTE), b"")


def _too_large(file: Found, message: str) -> Exception:
    """A large backup beside the question files is no fault, but a large table is."""
    is_corpus = file.location.name.lower().removesuffix(".gz").endswith(_CORPUS_ENDINGS)
    return BadFileError(message) if is_corpus or file.named else NoCorpusError(message)


def _require_known_kind(head: bytes, name: str) -> None:
    if head.startswith(_OLD_OFFICE) and name.lower().endswith((".xls", ".xlsx")):
        raise BadFileError("it is an old or password-protected workbook; save it as plain xlsx")
    if head.count(0) > _STRAY_NULS and not head.startswith((_GZIP, ZIP)) and not encoding_of(head):
        error = BadFileError if name.lower().endswith(_CORPUS_ENDINGS) else NoCorpusError
        raise error("it is neither text nor a workbook; save its questions as UTF-8 text or xlsx")
