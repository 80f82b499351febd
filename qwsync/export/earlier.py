"""Keep the file that an export replaces: nothing tells whether an editor has worked in it."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.core.rules.export import EARLIER_FILE_KEPT
from qwsync.export.report import ExportReport
from qwsync.files import replacing

_FOLDER = ".qwsync-replaced"  # hidden, so that planning a folder reads no old copy


def keeping_earlier(path: Path, export: Callable[[], ExportReport]) -> ExportReport:
    if not path.exists() or not path.stat().st_size:
        return export()
    before = _digest(path)
    kept = path.parent / _FOLDER / f"{path.stem}.{before}{path.suffix}"
    is_new = not kept.exists()
    if is_new:
        _copy(path, kept)
    try:
        report = export()
    finally:
        is_replaced = _digest(path) != before
        if is_new and not is_replaced:
            _discard(kept)
    if not is_replaced:
        return report
    finding = EARLIER_FILE_KEPT.finding(f"What {path} held is kept as {kept}.")
    return report.model_copy(update={"findings": [*report.findings, finding]})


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
    kept.unlink()
    if not any(kept.parent.iterdir()):
        kept.parent.rmdir()
