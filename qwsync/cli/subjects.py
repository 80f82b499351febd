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
    RequestFlags,
    option,
    switch,
)
from qwsync.cli.output import working
from qwsync.cli.section import Section

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Look after subjects", prefix="subjects")

OptionalPlanFile = Annotated[
    Path | None, option("FILE", "Also write a plan that files the questions.", "-o", "--output")
]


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
