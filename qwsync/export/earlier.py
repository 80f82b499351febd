"""Keep a copy of a file that is about to be replaced, unless it is just as qwsync wrote it."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from qwsync.core.errors import QwsyncError
from qwsync.core.rules.export import EARLIER_FILE_KEPT
from qwsync.export.report import ExportReport
from qwsync.files import is_vacant, read_json_object, replacing, write_text

Result = TypeVar("Result")

# Both are hidden, so that planning a folder reads neither.
_FOLDER = ".qwsync-replaced"
_RECORD = ".qwsync-written.json"  # the digest of each file that qwsync wrote in its folder
_RECORD_VERSION = 1


def keeping_earlier(path: Path, export: Callable[[], ExportReport]) -> ExportReport:
    report, kept = keeping_changes(path, export)
    if kept is None:
        return report
    finding = EARLIER_FILE_KEPT.finding(f"What {path} held is kept as {kept}.")
    return report.model_copy(update={"findings": [*report.findings, finding]})


def keeping_changes(path: Path, write: Callable[[], Result]) -> tuple[Result, Path | None]:
    """Call `write`, which replaces `path`. Return its result, and the copy if one was needed."""
    if is_vacant(path) or is_as_written(path):
        result = write()
        _record(path)
        return result, None
    before = _digest(path)
    kept = path.parent / _FOLDER / f"{path.stem}.{before}{path.suffix}"
    is_new = not kept.exists()
    try:
        if is_new:
            _copy(path, kept)
        result = write()
    finally:
        is_replaced = _digest(path) != before
        if is_new and not is_replaced:
            _discard(kept)
    _record(path)
    return result, kept if is_replaced else None


def is_as_written(path: Path) -> bool:
    return _recorded(path.parent).get(path.name) == _digest(path)


def _recorded(folder: Path) -> dict[str, object]:
    """A record that is missing or can't be read costs only a needless copy."""
    with suppress(QwsyncError):
        record = read_json_object(folder / _RECORD, "")
        digests = record.get("digests")
        if record.get("format_version") == _RECORD_VERSION and isinstance(digests, dict):
            return digests
    return {}


def _record(path: Path) -> None:
    folder = path.parent
    digests = {name: one for name, one in _recorded(folder).items() if (folder / name).exists()}
    with suppress(QwsyncError):
        digests[path.name] = _digest(path)
        record = {"format_version": _RECORD_VERSION, "digests": digests}
        write_text(folder / _RECORD, json.dumps(record, indent=1) + "\n")


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}, to keep a copy: {error.strerror}.") from None


def _copy(path: Path, kept: Path) -> None:
    try:
        kept.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise QwsyncError(f"Cannot write {kept}: {error.strerror}.") from None
    with replacing(kept) as partial:
        shutil.copy2(path, partial)


def _discard(kept: Path) -> None:
    with suppress(OSError):  # the folder stays if it holds other copies
        kept.unlink(missing_ok=True)
        kept.parent.rmdir()
