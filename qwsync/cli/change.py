"""The commands that plan a change to a site, review it, write it and undo it."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from qwsync import api
from qwsync.cli.flags import (
    AssumeFlags,
    BenchFlags,
    Flags,
    FormatFlags,
    OptionalPaths,
    OutputFile,
    Paths,
    RequestFlags,
    argument,
    switch,
)
from qwsync.cli.output import say, working
from qwsync.cli.section import Section
from qwsync.corpus.formats import WRITERS

if TYPE_CHECKING:
    from rich.progress import Progress

    from qwsync.apply.report import Preview
    from qwsync.core.report import Report

section = Section("Change a site")

PlanFile = Annotated[Path, argument("PLAN", "A file from `plan` or `fix`.")]
Yes = Annotated[bool, switch("--yes", "Do not ask before writing.")]
Force = Annotated[bool, switch("--force", "Allow a change to over 30% of the bench.")]


@dataclass
class ImportFlags(Flags):
    publish: Annotated[
        bool, switch("--publish", "Publish the questions; without it they are drafts.")
    ] = False
    fill_gaps: Annotated[
        bool, switch("--fill-gaps", "Plan only the questions that make subjects playable.")
    ] = False
    create_subjects: Annotated[
        bool, switch("--create-subjects", "Create the subjects that the site lacks.")
    ] = False


@section.command(BenchFlags, ImportFlags, RequestFlags, AssumeFlags)
def plan(paths: Paths, output: OutputFile, **shared: Any) -> "Report":
    """Work out what importing question files would do, and change nothing."""
    with working("Planning"):
        return api.plan(paths, output=output, **shared)


@section.command(BenchFlags, AssumeFlags)
def fix(output: OutputFile, paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Plan the repairs that have one safe answer, and list the rest."""
    with working("Planning"):
        return api.fix(paths or (), output=output, **shared)


@section.command(BenchFlags, report=(FormatFlags,))
def apply(plan: PlanFile, yes: Yes = False, force: Force = False, **shared: Any) -> "Report":
    """Write a reviewed plan to its site, and verify it. Run it again to resume."""
    with _dialogue(yes) as user:
        return api.apply(
            plan, confirm=user.confirm, force=force, progress=user.show_progress, **shared
        )


@section.command(BenchFlags, report=(FormatFlags,))
def rollback(plan: PlanFile, yes: Yes = False, **shared: Any) -> "Report":
    """Undo a plan, whole or half applied. Questions edited since are left alone."""
    with _dialogue(yes) as user:
        return api.rollback(plan, confirm=user.confirm, progress=user.show_progress, **shared)


if TYPE_CHECKING:
    FileFormat = StrEnum  # mypy can't follow an enum whose members are computed
else:
    FileFormat = StrEnum("FileFormat", list(WRITERS))
_AS = Option("--as", help="The file's format, where its ending does not tell.")


@section.command(BenchFlags)
def export(
    output: OutputFile,
    plan: Annotated[Path | None, argument("[PLAN]", "A plan; without one, the bench.")] = None,
    as_: Annotated[FileFormat | None, _AS] = None,
    **shared: Any,
) -> "Report":
    """Write a bench as a question file, or a plan as a review sheet or as WXR."""
    with working("Exporting"):
        return api.export(plan, output=output, as_=as_.value if as_ else None, **shared)


@section.command()
def decide(
    sheet: Annotated[Path, argument("SHEET", "A review sheet, as xlsx or CSV.")],
) -> "Report":
    """Store the verdicts of a review sheet, for the next plan."""
    return api.decide(sheet)


class _Dialogue:
    def __init__(self, yes: bool, until_done: ExitStack) -> None:
        self.has_confirmed = False
        self._yes = yes
        self._until_done = until_done
        self._bar: Progress | None = None

    def confirm(self, preview: "Preview") -> bool:
        say(str(preview))
        self.has_confirmed = self._yes or _ask()
        if self.has_confirmed and sys.stderr.isatty():
            self._start_bar()
        return self.has_confirmed

    def show_progress(self, done: int, total: int) -> None:
        if self._bar:
            doing = "Writing" if done < total else "Reading back"
            self._bar.update(self._bar.task_ids[0], description=doing, completed=done, total=total)

    def _start_bar(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(console=Console(stderr=True), transient=True)
        bar.add_task("Taking the site's lock", total=None)
        self._bar = self._until_done.enter_context(bar)


@contextmanager
def _dialogue(yes: bool) -> Iterator[_Dialogue]:
    with ExitStack() as until_done:
        dialogue = _Dialogue(yes, until_done)
        try:
            yield dialogue
        except KeyboardInterrupt:
            resume = "It is safe to run the same command again."
            state = resume if dialogue.has_confirmed else "Nothing was written."
            raise api.QwsyncError(f"Interrupted. {state}") from None


def _ask() -> bool:
    print("Write this to the site? [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.buffer.readline() if sys.stdin else b""
    if not answer:
        say("")
        raise api.QwsyncError("No answer came. Nothing was written. In a script, pass --yes.")
    return answer.strip().lower() in (b"y", b"yes")
