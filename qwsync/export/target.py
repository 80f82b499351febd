"""The file to write: its format, and whether it may be replaced."""

from pathlib import Path

from qwsync.bench.snapshot import is_snapshot
from qwsync.core.errors import QwsyncError
from qwsync.corpus.formats import WRITERS
from qwsync.plan.file import looks_like_plan

_PLAN_FORMS = ("xlsx", "csv", "wxr")
_OTHER_ENDINGS = {"ndjson": "jsonl"}
_NEVER_AN_EXPORT = (".toml", ".sql", ".gz")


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


def require_replaceable(path: Path, source: Path | None) -> None:
    """An earlier export can be replaced, but not the input or what can't be made again."""
    if not path.parent.is_dir():
        raise QwsyncError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not path.exists():
        return
    if source is not None and source.exists() and _is_part_of(path, source):
        raise QwsyncError(f"{path} is what is being exported. Give -o another file.")
    if not path.is_file():
        raise QwsyncError(f"{path} is not a regular file. Give -o the name of a file.")
    if path.suffix in _NEVER_AN_EXPORT or looks_like_plan(path) or is_snapshot(path):
        raise QwsyncError(f"{path} exists and is not an export. Give -o another file.")


def _is_part_of(path: Path, source: Path) -> bool:
    """A bench can be a folder of WXR files."""
    return path.samefile(source) or path.resolve().parent == source.resolve()
