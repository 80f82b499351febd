"""Read a text file of any size piece by piece, gzipped or not."""

import codecs
import gzip
import itertools
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

from qwsync.core.errors import QwsyncError

CHUNK_BYTES = 256 * 1024
_GZIP_MAGIC = b"\x1f\x8b"


def read_chunks(path: Path) -> Generator[bytes, None, None]:
    """The file's bytes without a byte order mark. UTF-16, as PowerShell saves, becomes UTF-8."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
            yield from _without_mark(iter(lambda: stream.read(CHUNK_BYTES), b""))
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise QwsyncError(
            f"{path} is cut short or damaged ({error}). Copy or export it again."
        ) from None
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror or error}.") from None


def _without_mark(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    whole = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return map(str.encode, codecs.iterdecode(whole, "utf-16"))
    return whole
