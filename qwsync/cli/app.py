"""The list of commands, in the order that --help shows them."""

from typing import Annotated

import typer

from qwsync.cli import audit, doctor, read, setup, snapshot
from qwsync.core.versions import RELEASE

# Typer's own tracebacks print local variables, which can hold a password.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"qwsync {RELEASE}")
        raise typer.Exit


@app.callback()
def _qwsync(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Audit a QuizWizz question bank and compare local question files with it.

    Exit status: 0, nothing found; 1, findings; 2, the job could not be done.
    """


for command in (
    setup.demo,
    setup.init,
    doctor.doctor,
    audit.audit,
    snapshot.snapshot,
    audit.inventory,
    read.read,
    setup.explain,
):
    app.command()(command)
