"""The result goes to stdout and all else to stderr."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from qwsync.core.errors import QwsyncError

if TYPE_CHECKING:
    from qwsync.core.report import Report


def finish(report: "Report", form: str, fail_on: str = "error") -> NoReturn:
    """Print the whole report at once, and exit: 1 if it fails, 2 if the job stopped part-way."""
    from qwsync.pages.render import render

    show(render(report, form))
    if why_incomplete := getattr(report, "incomplete", None):
        raise QwsyncError(why_incomplete)
    raise typer.Exit(1 if report.fails(fail_on) else 0)


def show(text: str) -> None:
    """Print to stdout. A pipe that closes early, as `head` does, is no error."""
    try:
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

    for line in without_typed_secrets(message).split("\n"):
        print(terminal(line), file=sys.stderr)


@contextmanager
def working(message: str) -> Iterator[None]:
    """Show a spinner, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None] | None]:
    """A function to call with what is done and the total, or None if stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
