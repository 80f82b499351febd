"""The commands that tidy a site's subjects, and file questions under them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import (
    BenchFlags,
    EmbedFlags,
    Flags,
    OptionalPaths,
    OutputFile,
    RequestFlags,
    argument,
    option,
    switch,
)
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Look after subjects", prefix="subjects")

OptionalPlanFile = Annotated[
    Path | None, option("FILE", "Also write a plan that files the questions.", "-o", "--output")
]
Slug = Annotated[str, argument("SLUG", "A subject's slug or name.")]
_SLUGS = argument("SLUG...", "The subjects' slugs or names.")
Under = Annotated[str | None, option("SLUG", "The parent.", "--under")]
NewSlug = Annotated[str | None, option("SLUG", "The new slug.", "--slug")]


@section.command(BenchFlags, RequestFlags)
def list_(**shared: Any) -> "Report":
    """Draw the tree of subjects with their pools, and point out likely twins."""
    with working("Reading"):
        return api.subjects_list(**shared)


@section.command(BenchFlags, RequestFlags)
def roll_up(output: OutputFile, **shared: Any) -> "Report":
    """Plan to file each question under all its subjects' ancestors too."""
    with working("Planning"):
        return api.subjects_roll_up(output=output, **shared)


@section.command(BenchFlags)
def merge(
    slugs: Annotated[list[str], _SLUGS],
    into: Annotated[str, option("SLUG", "The subject that stays.", "--into")],
    output: OutputFile,
    **shared: Any,
) -> "Report":
    """Plan to give subjects' questions and children to another, and delete them."""
    with working("Planning"):
        return api.subjects_merge(slugs, into=into, output=output, **shared)


@section.command(BenchFlags)
def move(
    slug: Slug,
    output: OutputFile,
    under: Under = None,
    top: Annotated[bool, switch("--top", "Give it no parent.")] = False,
    **shared: Any,
) -> "Report":
    """Plan to give a subject another parent, or none."""
    with working("Planning"):
        return api.subjects_move(slug, under=under, top=top, output=output, **shared)


@section.command(BenchFlags)
def rename(
    subject: Slug,
    output: OutputFile,
    name: Annotated[str | None, option("NAME", "The new name.", "--name")] = None,
    slug: NewSlug = None,
    **shared: Any,
) -> "Report":
    """Plan to change a subject's name, its slug or both."""
    with working("Planning"):
        return api.subjects_rename(subject, name=name, slug=slug, output=output, **shared)


@section.command(BenchFlags)
def create(
    name: Annotated[str, argument("NAME", "The new subject's name.")],
    output: OutputFile,
    under: Under = None,
    slug: NewSlug = None,
    **shared: Any,
) -> "Report":
    """Plan a new subject."""
    with working("Planning"):
        return api.subjects_create(name, under=under, slug=slug, output=output, **shared)


@section.command(BenchFlags)
def delete(
    output: OutputFile,
    slugs: Annotated[list[str] | None, _SLUGS] = None,
    empty: Annotated[bool, switch("--empty", "Every branch that has no question.")] = False,
    **shared: Any,
) -> "Report":
    """Plan to delete subjects that have no question."""
    with working("Planning"):
        return api.subjects_delete(slugs or (), empty=empty, output=output, **shared)


@dataclass
class SuggestFlags(Flags):
    fill_gaps: Annotated[
        bool, switch("--fill-gaps", "Keep only the suggestions that make a subject playable.")
    ] = False
    accept_all: Annotated[
        bool, switch("--accept-all", "Plan every suggestion, without waiting for verdicts.")
    ] = False


@section.command(BenchFlags, SuggestFlags, EmbedFlags, RequestFlags)
def suggest(
    paths: OptionalPaths = None, output: OptionalPlanFile = None, **shared: Any
) -> "Report":
    """Propose a subject for questions that have none, or only a broad one."""
    with working("Learning the subjects"):
        return api.subjects_suggest(paths or (), output=output, **shared)
