"""Replace a file in one step."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
