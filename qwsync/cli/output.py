"""The result goes to stdout and all else to stderr."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from qwsync.core.errors import QwsyncError
from qwsync.core.progress import paused

if TYPE_CHECKING:
    from qwsync.core.report import Report


_FORM_BY_ENDING = {".txt": "text", ".md": "md", ".json": "json", ".html": "html"}


def finish(
    report: "Report", form: str | None, fail_on: str = "error", report_file: Path | None = None
) -> NoReturn:
    """Give the whole report at once, and exit: 1 if it fails, 2 if the job stopped part-way."""
    from qwsync.pages.render import render

    if report_file is None:
        show(render(report, form or "text"))
    else:
        by_ending = _FORM_BY_ENDING.get(report_file.suffix.lower(), "text")
        _save(render(report, form or by_ending), report_file)
    if form == "ids" and not report.metrics["find.questions"]:
        say("No question matches.")
    if why_incomplete := getattr(report, "incomplete", None):
        raise QwsyncError(why_incomplete)
    raise typer.Exit(1 if report.fails(fail_on) else 0)


def check_report_file(path: Path, command: str, form: str | None) -> None:
    """Checked before the work starts, so that no long run ends with nowhere to write."""
    from qwsync.export.output import is_as_written
    from qwsync.files import require_replaceable

    def may_be_report(path: Path) -> bool:
        if path.suffix.lower() != ".json":
            return path.suffix.lower() in _FORM_BY_ENDING or is_as_written(path)
        with path.open("rb") as file:  # not a plan, nor a question file
            return is_as_written(path) or b'"schema"' in file.read(20)

    if path.suffix.lower() == ".html" and form is None and command != "audit":
        raise QwsyncError("Only an audit has an HTML form. Name a .txt, .md or .json file.")
    if path.suffix.lower() in (".xlsx", ".csv"):
        raise QwsyncError(
            f"{path} is a sheet, not a report: name a .txt, .md or .json file. Pairs and flags go "
            f"to a sheet with `qwsync decide --to-sheet {path.name}`, and questions with "
            "`qwsync export`."
        )
    require_replaceable(path, "a report", may_be_report)


def _save(text: str, path: Path) -> None:
    from qwsync.export.output import keeping_changes
    from qwsync.files import write_text

    _, kept = keeping_changes(path, lambda: write_text(path, text))
    say(f"Wrote {path}. What it held is kept as {kept}." if kept else f"Wrote {path}.")


def show(text: str) -> None:
    """Print to stdout. A pipe that closes early, as `head` does, is no error."""
    try:
        with paused():
            print(text, end="", flush=True)
    except OSError as error:
        # Else Python tries the rest again as it exits, and fails with status 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def say(message: str) -> None:
    """Print to stderr."""
    from qwsync.cli.secrets import without_typed_secrets
    from qwsync.pages.escape import terminal

    with paused():
        for line in without_typed_secrets(message).split("\n"):
            print(terminal(line), file=sys.stderr)
