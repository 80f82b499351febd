"""The commands that write a plan to its site, undo it, and list what was written."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import BenchFlags, FormatFlags, argument, switch
from qwsync.cli.output import say
from qwsync.cli.section import Section
from qwsync.core.progress import Activity, paused, working

if TYPE_CHECKING:
    from qwsync.apply.report import Preview
    from qwsync.core.report import Report

section = Section("Write to a site")

PlanFile = Annotated[Path, argument("PLAN", "A plan file, or an id from `qwsync log`.")]
Yes = Annotated[bool, switch("--yes", "Do not ask before writing.")]
Force = Annotated[bool, switch("--force", "Allow a change to over 30% of the bench.")]


@section.command(BenchFlags, report=(FormatFlags,))
def apply(plan: PlanFile, yes: Yes = False, force: Force = False, **shared: Any) -> "Report":
    """Write a reviewed plan to its site, and verify it. Run it again to resume."""
    with _dialogue(yes) as user:
        return api.apply(
            plan, confirm=user.confirm, force=force, progress=user.show_progress, **shared
        )


@section.command(BenchFlags, report=(FormatFlags,))
def rollback(plan: PlanFile, yes: Yes = False, **shared: Any) -> "Report":
    """Undo a plan, whole or half applied. What was edited since is left alone."""
    with _dialogue(yes) as user:
        return api.rollback(plan, confirm=user.confirm, progress=user.show_progress, **shared)


@section.command(BenchFlags)
def log(**shared: Any) -> "Report":
    """List the plans that were applied to a site, newest first."""
    with working("Reading"):
        return api.log(**shared)


class _Dialogue:
    def __init__(self, yes: bool, step: Activity) -> None:
        self.has_confirmed = False
        self._yes = yes
        self._step = step

    def confirm(self, preview: "Preview") -> bool:
        with paused():
            say(str(preview))
            self.has_confirmed = self._yes or _ask()
        self._step.doing = "Taking the site's lock"
        return self.has_confirmed

    def show_progress(self, done: int, total: int) -> None:
        self._step.doing = "Writing" if done < total else "Reading back"
        self._step.reach(done, total)


@contextmanager
def _dialogue(yes: bool) -> Iterator[_Dialogue]:
    with working("Checking the plan") as step:
        dialogue = _Dialogue(yes, step)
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
