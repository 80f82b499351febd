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


def may_be_export(path: Path) -> bool:
    return not (path.suffix in _NEVER_AN_EXPORT or looks_like_plan(path) or is_snapshot(path))
