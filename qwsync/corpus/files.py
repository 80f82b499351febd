"""Find the files under the paths given, and load their bytes."""

import gzip
import io
import os
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.corpus.limits import MAX_EXPANDED_BYTES, MAX_FILE_BYTES, MEGABYTE
from qwsync.corpus.records import BadFileError, NoCorpusError
from qwsync.settings.corpora import CorporaSettings

_OWN_FILES = ("qwsync.toml", "decisions.toml")
_GZIP, _ZIP, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WIDE_TEXT = (b"\xff\xfe", b"\xfe\xff", b"\x00\x00\xfe\xff")
_CORPUS_ENDINGS = (".xlsx", ".xlsm", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_HEAD = 4096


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
        files = _walk(given, settings) if given.is_dir() else [Found(_shown(given), given, True)]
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
        return not hidden and not settings.excludes(location.relative_to(folder).as_posix())

    locations: list[Path] = []
    # A folder that can't be listed is kept as a file, which then fails to open, with a finding.
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: locations.append(Path(error.filename))
    ):
        folders[:] = [name for name in folders if is_wanted(Path(parent, name))]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        locations += filter(is_wanted, (Path(parent, name) for name in names + links))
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
            if location.stat().st_size > MAX_FILE_BYTES:
                raise _too_large(file, "it is over", MAX_FILE_BYTES)
            return head + stream.read(MAX_FILE_BYTES)
    except OSError as error:
        raise BadFileError(f"it can't be opened ({error.strerror})") from None


def unpacked(data: bytes, file: Found) -> bytes:
    if not data.startswith(_GZIP):
        return data
    chunks: list[bytes] = []
    size = 0
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            while chunk := stream.read(MEGABYTE):
                if not chunks:
                    _require_known_kind(chunk[:_HEAD], file.location.name.removesuffix(".gz"))
                chunks.append(chunk)
                if (size := size + len(chunk)) > MAX_EXPANDED_BYTES:
                    raise _too_large(file, "it unpacks to more than", MAX_EXPANDED_BYTES)
    except (OSError, EOFError, zlib.error):
        raise BadFileError("the gzip data is damaged or cut short; pack it again") from None
    return b"".join(chunks)


def _too_large(file: Found, how: str, limit: int) -> Exception:
    """A large backup beside the question files is no fault, but a large table is."""
    message = f"{how} the limit of {limit // MEGABYTE} MB; split it"
    is_corpus = file.location.name.lower().removesuffix(".gz").endswith(_CORPUS_ENDINGS)
    return BadFileError(message) if is_corpus or file.named else NoCorpusError(message)


def _require_known_kind(head: bytes, name: str) -> None:
    if head.startswith(_OLD_OFFICE) and name.lower().endswith((".xls", ".xlsx")):
        raise BadFileError("it is an old or password-protected workbook; save it as plain xlsx")
    if b"\0" in head and not head.startswith((_GZIP, _ZIP, *_WIDE_TEXT)):
        if name.lower().endswith(_CORPUS_ENDINGS):
            raise BadFileError("it is neither text nor a workbook; save it again as UTF-8 or xlsx")
        raise NoCorpusError("it is neither text nor a workbook")
