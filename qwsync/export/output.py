"""The file that an export writes: its format, and a copy of any changed file that it replaces."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field

from qwsync.bench.snapshot import is_snapshot
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Report, Results
from qwsync.core.rules.export import EARLIER_FILE_KEPT
from qwsync.corpus.formats import WRITERS, writer_of
from qwsync.files import is_vacant, read_json_object, replacing, write_text
from qwsync.plan.file import looks_like_plan

Result = TypeVar("Result")

_PLAN_FORMS = ("xlsx", "csv", "wxr")
_OTHER_ENDINGS = {"ndjson": "jsonl"}
_NEVER_AN_EXPORT = (".toml", ".sql", ".gz")
# Both are hidden, so that planning a folder reads neither.
_FOLDER = ".qwsync-replaced"
_RECORD = ".qwsync-written.json"  # the digest of each file that qwsync wrote in its folder
_RECORD_VERSION = 1


class ExportReport(Report):
    command: str = "export"
    path: str = Field(exclude=True)
    content: Literal["bench", "review", "creations", "translation"] = Field(exclude=True)
    form: str = Field(exclude=True)
    title: str = Field(exclude=True)  # of the format
    cannot_hold: str = Field(exclude=True)


def form_of(path: Path, asked: str | None, of_plan: bool) -> str:
    forms = _PLAN_FORMS if of_plan else tuple(WRITERS)
    ending = path.suffix.lower().removeprefix(".")
    by_ending = _OTHER_ENDINGS | {"xml": "wxr" if of_plan else "moodle"}
    form = asked or by_ending.get(ending, ending)
    if form in forms:
        return form
    choice = f"--as {'|'.join(forms)}"
    if form in WRITERS:
        raise QwsyncError(
            f"A plan is exported as a review sheet or as WXR, not as {form}. Pass {choice}."
        )
    cause = f'"{asked}" is no format' if asked else f"The name {path.name} tells no format"
    raise QwsyncError(f"{cause}. Pass {choice}.")


def may_be_export(path: Path) -> bool:
    return not (path.suffix in _NEVER_AN_EXPORT or looks_like_plan(path) or is_snapshot(path))


def export_to(path: Path, content: str, form: str, write: Callable[[], Results]) -> ExportReport:
    results, kept = keeping_changes(path, write)
    if kept:
        results.findings.append(EARLIER_FILE_KEPT.finding(f"What {path} held is kept as {kept}."))
    writer = writer_of(form)
    return ExportReport.of(
        results,
        path=str(path),
        content=content,
        form=form,
        title=writer.title,
        cannot_hold=writer.cannot_hold,
    )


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
