"""The JSON files that this screen keeps. Each names its kind, so none is taken for another."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import ValidationError

from qwsync.config import describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Value
from qwsync.core.versions import require_known_version
from qwsync.corpus.records import MAX_FILE_BYTES, MEGABYTE
from qwsync.files import write_text

FORMAT_VERSION = 1


def is_vacant(path: Path) -> bool:
    """Whether nothing would be lost by writing there."""
    try:
        if not path.parent.is_dir():
            raise QwsyncError(f"Cannot write {path}: its folder does not exist. Create it first.")
        return not path.exists() or (path.is_file() and path.stat().st_size == 0)
    except OSError as error:
        raise QwsyncError(f"Cannot write {path}: {error.strerror}.") from None


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise QwsyncError(f"{path} is not a regular file. Name a file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise QwsyncError(f"{path} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
        return path.read_bytes()
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}.") from None


class Stored(Value):
    KIND: ClassVar[str]
    IF_DAMAGED: ClassVar[str]

    @classmethod
    def load(cls, path: Path) -> Self:
        content = cls._content(path)
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            problems = describe_problems(error)
            raise QwsyncError(f"{path} is damaged ({problems}). {cls.IF_DAMAGED}") from None

    @classmethod
    def require_replaceable(cls, path: Path) -> None:
        if not is_vacant(path):
            cls._content(path)

    def save(self, path: Path) -> None:
        head = {"format": self.KIND, "format_version": FORMAT_VERSION}
        write_text(path, json.dumps(head | self.model_dump(mode="json")) + "\n")

    @classmethod
    def _content(cls, path: Path) -> dict[str, object]:
        try:
            content = json.loads(read_bytes(path))
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != cls.KIND:
            raise QwsyncError(
                f"{path} is not a {cls.KIND}, or is damaged, and was left as it is. "
                "Name another file."
            )
        require_known_version(content.get("format_version"), FORMAT_VERSION, str(path))
        return content
