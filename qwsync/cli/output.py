"""The result goes to stdout and all else to stderr."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from qwsync.core.report import Report


def finish(report: "Report", form: str, fail_on: str) -> NoReturn:
    """Print the whole report at once, and exit 1 if it fails."""
    from qwsync.pages.render import render

    show(render(report, form))
    raise typer.Exit(1 if report.fails(fail_on) else 0)


def show(text: str) -> None:
    """A reader that has had enough, such as `head`, does not change the exit status."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # Else Python tries the rest again as it exits, and fails with status 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def say(message: str) -> None:
    from qwsync.pages.escape import terminal

    for line in message.split("\n"):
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
