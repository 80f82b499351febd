"""The commands that look questions up, and change many of them at once."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from qwsync import api
from qwsync.cli.flags import (
    AssumeFlags,
    BenchFlags,
    FailOnFlags,
    Flags,
    OptionalPaths,
    OutputFile,
    argument,
    option,
)
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Look after questions")

QueryText = Annotated[
    str, argument("QUERY", "Words and terms in quotes, such as 'under:history -status:draft'.")
]
FindFormat = StrEnum("FindFormat", "text md json ids")


@dataclass
class FindFormatFlags(Flags):
    form: Annotated[
        FindFormat | None, Option("--format", help="The form of the result; ids is refs alone.")
    ] = None


@section.command(BenchFlags)
def show(ids: Annotated[list[str], argument("ID...", "Post IDs.")], **shared: Any) -> "Report":
    """Show questions whole, with their findings and the plans that touched them."""
    with working("Reading"):
        return api.show(ids, **shared)


@section.command(BenchFlags, AssumeFlags, report=(FindFormatFlags, FailOnFlags))
def find(query: QueryText, paths: OptionalPaths = None, **shared: Any) -> "Report":
    """List the questions that match a query, on a bench or in files."""
    with working("Searching"):
        return api.find(query, paths or (), **shared)


@dataclass
class EditFlags(Flags):
    set: Annotated[
        list[str] | None,
        option("FIELD=VALUE", "Set status, difficulty, lang, source or explanation.", "--set"),
    ] = None
    add_subject: Annotated[list[str] | None, option("SUBJECT", "File them under this too.")] = None
    remove_subject: Annotated[list[str] | None, option("SUBJECT", "Take them out of this.")] = None
    replace: Annotated[
        tuple[str, str] | None,
        option("OLD NEW", "Replace literal text in stems, choices and explanations."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@section.command(BenchFlags, EditFlags)
def edit(query: QueryText, output: OutputFile, **shared: Any) -> "Report":
    """Plan a change to every question that matches a query, and change nothing."""
    with working("Planning"):
        return api.edit(query, output=output, **shared)
