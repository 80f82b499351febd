"""The list of commands, in the order that --help shows them."""

from typing import Annotated

import typer

from qwsync.cli import (
    apply,
    audit,
    doctor,
    dupes,
    export,
    plan,
    read,
    screen_contamination,
    screen_offline,
    screen_review,
    screen_templates,
    setup,
    snapshot,
    status,
)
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
    """Audit a QuizWizz question bank, compare question files with it, and import them safely.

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
    dupes.dupes,
    plan.plan,
    plan.fix,
    apply.apply,
    apply.rollback,
    export.export,
    export.decide,
    status.status,
    setup.explain,
):
    app.command()(command)

_screen = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(_screen, name="screen", help="Screen the quality of questions.")
for screen in (
    screen_offline.leaks,
    screen_offline.flaws,
    screen_templates.templates,
    screen_review.review,
    screen_contamination.contamination,
):
    _screen.command()(screen)
