"""`apply` and `rollback`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, say

if TYPE_CHECKING:
    from rich.progress import Progress

    from qwsync.apply.report import Preview

PlanFile = Annotated[
    Path, typer.Argument(metavar="PLAN", help="A file from `plan` or `fix`.", show_default=False)
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask before writing.")]
Force = Annotated[bool, typer.Option("--force", help="Allow a change to over 30% of the bench.")]


def apply(
    plan: PlanFile,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    yes: Yes = False,
    force: Force = False,
    form: o.Form = o.Format.TEXT,
) -> None:
    """Write a reviewed plan to its site, and verify it. Run it again to resume."""
    target = api.Target(bench, wp, ssh, prefix)
    with _dialogue(yes) as user:
        report = api.apply(
            plan, bench=target, confirm=user.confirm, force=force, progress=user.show_progress
        )
    finish(report, form, "error")


def rollback(
    plan: PlanFile,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    yes: Yes = False,
    form: o.Form = o.Format.TEXT,
) -> None:
    """Undo a plan, whole or half applied. Questions edited since are left alone."""
    target = api.Target(bench, wp, ssh, prefix)
    with _dialogue(yes) as user:
        report = api.rollback(plan, bench=target, confirm=user.confirm, progress=user.show_progress)
    finish(report, form, "error")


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
