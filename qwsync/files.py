"""Files: written whole or not at all, guarded against overwriting, and read in pieces."""

import codecs
import gzip
import itertools
import json
import os
import secrets
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from qwsync.core.errors import QwsyncError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a new path beside `path`, and move it there if the block ends without an error."""
    partial = path.parent / f".{path.name}.{secrets.token_hex(4)}.partial"
    try:
        partial.touch()
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise QwsyncError(f"Cannot write {path}: {error.strerror or error}.") from None


def cache_folder() -> Path:
    """For what can be worked out again. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qwsync")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def is_vacant(path: Path) -> bool:
    """Whether writing there would lose nothing: no file is there, or an empty one."""
    try:
        if not path.parent.is_dir():
            raise QwsyncError(f"Cannot write {path}: there is no folder {path.parent}.")
        return not path.exists() or (path.is_file() and not path.stat().st_size)
    except OSError as error:
        raise QwsyncError(f"Cannot write {path}: {error.strerror}.") from None


def require_replaceable(
    path: Path, kind: str, is_kind: Callable[[Path], bool], source: Path | None = None
) -> None:
    """Let an output replace only an earlier one of its kind, so that a slip in `-o` loses nothing.

    `kind` reads as in "is not a plan". `source` is the file or folder that the command reads.
    """
    if is_vacant(path):
        return
    if source and source.exists() and (path.samefile(source) or path.parent.samefile(source)):
        raise QwsyncError(f"{path} is what is being read. Name another file to write.")
    if not path.is_file():
        raise QwsyncError(f"{path} is not a regular file. Name a file to write.")
    if not is_kind(path):
        raise QwsyncError(f"{path} exists and is not {kind}. Name another file to write.")


CHUNK_BYTES = 256 * 1024
MAX_EXPANSION = 250  # times a gzipped file's size; dumps and exports reach about a tenth of it
_SMALL_BYTES = 4 * 1024 * 1024
_GZIP_MAGIC = b"\x1f\x8b"


def read_chunks(path: Path) -> Generator[bytes, None, None]:
    """The file's bytes without a byte order mark. UTF-16, as PowerShell saves, becomes UTF-8."""
    try:
        with path.open("rb") as file:
            is_gzip = file.peek().startswith(_GZIP_MAGIC)
            yield from _without_mark(_unpacked(file, path) if is_gzip else _pieces(file))
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise QwsyncError(
            f"{path} is cut short or damaged ({error}). Copy or export it again."
        ) from None
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror or error}.") from None


def _pieces(stream: BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def _unpacked(file: BufferedIOBase, path: Path) -> Iterator[bytes]:
    if path.stat().st_size < _SMALL_BYTES:
        # Unpacking is far quicker than parsing, so a dry run refuses a bomb at once.
        for _ in _within_limit(file, path):
            pass
        file.seek(0)
    return _within_limit(file, path)


def _within_limit(file: BufferedIOBase, path: Path) -> Iterator[bytes]:
    allowed = max(_SMALL_BYTES, MAX_EXPANSION * path.stat().st_size)
    for chunk in _pieces(gzip.GzipFile(fileobj=file)):
        allowed -= len(chunk)
        if allowed < 0:
            raise QwsyncError(
                f"{path} unpacks to more than the limit of {MAX_EXPANSION} times its size. "
                "If you trust it, unpack it with gunzip and give the plain file."
            )
        yield chunk


def _without_mark(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    whole = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return map(str.encode, codecs.iterdecode(whole, "utf-16"))
    return whole


def read_json_object(path: Path, advice: str) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes())
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise QwsyncError(f"{path} is damaged: it is not valid JSON ({error}). {advice}") from None
    if not isinstance(found, dict):
        raise QwsyncError(f"{path} does not hold a JSON object. {advice}")
    return found
