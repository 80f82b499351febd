"""The commands that plan a change to a site, and review it."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from qwsync import api
from qwsync.cli.flags import (
    REPORT_FLAGS,
    AssumeFlags,
    BenchFlags,
    EmbedFlags,
    Flags,
    OptionalPaths,
    OutputFile,
    RequestFlags,
    WhereFlags,
    argument,
    option,
    switch,
)
from qwsync.cli.section import Section
from qwsync.core.progress import working
from qwsync.corpus.formats import WRITERS

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Plan a change")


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


@dataclass
class SyncFlags(Flags):
    from_: Annotated[
        str | None, option("NAME|URL|FILE", "Take the questions from this bench.", "--from")
    ] = None
    base: Annotated[
        str | None, option("SNAPSHOT", "With --from: the two benches when they last agreed.")
    ] = None
    prefer: Annotated[
        str | None, option("site|files|source", "Settle every conflict this way.")
    ] = None


@section.command(BenchFlags, ImportFlags, SyncFlags, WhereFlags, RequestFlags, AssumeFlags)
def plan(output: OutputFile, paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Work out what files, a pulled folder or another bench would change on a site."""
    with working("Planning"):
        return api.plan(paths or (), output=output, **shared)


@section.command(BenchFlags, AssumeFlags)
def fix(
    output: OutputFile,
    paths: OptionalPaths = None,
    sort_numbers: Annotated[
        bool, switch("--sort-numbers", "Also put numeric choices in rising order.")
    ] = False,
    **shared: Any,
) -> "Report":
    """Plan the repairs that have one safe answer, and list the rest."""
    with working("Planning"):
        return api.fix(paths or (), output=output, sort_numbers=sort_numbers, **shared)


if TYPE_CHECKING:
    FileFormat = StrEnum  # mypy can't follow an enum whose members are computed
else:
    FileFormat = StrEnum("FileFormat", list(WRITERS))
_AS = Option("--as", help="The file's format, where its ending does not tell.")


@dataclass
class TranslateFlags(Flags):
    translate: Annotated[
        str | None, option("LANG", "Write a translator's sheet of what this language lacks.")
    ] = None
    from_lang: Annotated[
        str | None, option("LANG", "The language to translate from (default: the site's).")
    ] = None
    fill_gaps: Annotated[
        bool, switch("--fill-gaps", "Keep the fewest rows that make subjects playable.")
    ] = False
    count: Annotated[int | None, option("N", "The length of the quiz to fill (default: 10).")] = (
        None
    )


@section.command(BenchFlags, WhereFlags, TranslateFlags, EmbedFlags, report=REPORT_FLAGS)
def export(
    output: OutputFile,
    plan: Annotated[Path | None, argument("[PLAN]", "A plan; without one, the bench.")] = None,
    as_: Annotated[FileFormat | None, _AS] = None,
    **shared: Any,
) -> "Report":
    """Write a bench as a question file, or a plan as a review sheet or as WXR."""
    with working("Exporting"):
        return api.export(plan, output=output, as_=as_.value if as_ else None, **shared)
