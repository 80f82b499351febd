"""The `qwsync` program: its sections of commands, and its own help."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from qwsync.cli import (
    apply,
    change,
    decide,
    follow,
    questions,
    read,
    screens,
    start,
    subjects,
    sync,
)
from qwsync.core.versions import RELEASE

SECTIONS = (
    start.section,
    read.section,
    questions.section,
    subjects.section,
    change.section,
    decide.section,
    apply.section,
    sync.section,
    follow.section,
    screens.section,
)


class _HelpBySection(TyperGroup):
    """Lists the commands under their headings, with whole summaries."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        is_top = ctx.parent is None
        for section in SECTIONS:
            if is_top or section.prefix == self.name:
                prefix = f"{section.prefix} " if is_top and section.prefix else ""
                rows = [
                    (prefix + command.__name__, (command.__doc__ or "").partition("\n")[0])
                    for command in section.commands
                ]
                with formatter.section(section.heading):
                    formatter.write_dl(rows)


class _QueryFirst(TyperCommand):
    """A query may start with a minus. Else `-oxygen` would be taken for `-o xygen`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [one for one in self.get_params(ctx) if one.param_type_name == "option"]
        takes = {
            name: 0 if getattr(one, "is_flag", False) else one.nargs
            for one in options
            for name in one.opts
        }
        at = 0
        while at < len(args) and (args[at] in takes or re.match("--[a-z]", args[at])):
            at += 1 + takes.get(args[at], 0)
        if at < len(args) and re.match("-[^-]", args[at]):
            args = [*args[:at], f" {args[at]}", *args[at + 1 :]]
        return super().parse_args(ctx, args)


def _new_group() -> typer.Typer:
    return typer.Typer(
        cls=_HelpBySection,
        no_args_is_help=True,
        pretty_exceptions_enable=False,  # they print local variables, which can hold a password
        rich_markup_mode=None,
    )


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"qwsync {RELEASE}")
        raise typer.Exit


def _qwsync(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Audit a QuizWizz question bank, compare question files with it, and import them safely.

    Exit status: 0, nothing found; 1, findings; 2, the job could not be done.
    """


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Typer is slow to build a command, so those that `arguments` can't reach are left out."""
    app = _new_group()
    app.callback()(_qwsync)
    names = {section.prefix or one.__name__ for section in SECTIONS for one in section.commands}
    if arguments and arguments[0] in (*names, "--help", "--version"):
        names = {arguments[0]}
    for section in SECTIONS:
        group = app
        if section.prefix in names:
            group = _new_group()
            app.add_typer(group, name=section.prefix, help=f"{section.heading}.")
        for command in section.commands:
            if (section.prefix or command.__name__) in names:
                group.command(cls=_QueryFirst if "query" in command.__annotations__ else None)(
                    command
                )
    return app
