"""The commands that read a bench or question files, and report on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import (
    AssumeFlags,
    AuditFlags,
    AuditFormatFlags,
    BenchFlags,
    EmbedFlags,
    FailOnFlags,
    OptionalPaths,
    OutputFile,
    Paths,
    RequestFlags,
    argument,
    option,
)
from qwsync.cli.output import say
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Look at a site and at question files")

Baseline = Annotated[
    Path | None,
    option(
        "REPORT.json", "An earlier JSON report: show what changed, and fail only on new findings."
    ),
]


@section.command(
    BenchFlags, RequestFlags, AuditFlags, AssumeFlags, report=(AuditFormatFlags, FailOnFlags)
)
def audit(paths: OptionalPaths = None, baseline: Baseline = None, **shared: Any) -> "Report":
    """Say what is broken, and which subjects can fill a quiz."""
    with working("Auditing"):
        return api.audit(paths or (), baseline=baseline, **shared)


@section.command(BenchFlags, report=())
def snapshot(output: OutputFile, **shared: Any) -> None:
    """Save a bench's question data to a file, to audit later."""
    with working("Reading the bench"):
        findings = api.snapshot(output=output, **shared)
    for finding in findings:
        say(f"{finding.severity}: {finding.message}")
    say(f"Wrote {output}. Audit it with: qwsync audit --bench {output}")


@section.command(BenchFlags, AssumeFlags)
def inventory(paths: Paths, **shared: Any) -> "Report":
    """List question files, their overlaps, and what the bench has."""
    with working("Reading"):
        return api.inventory(paths, **shared)


@section.command(AssumeFlags)
def read(file: Annotated[Path, argument("FILE", "A question file.")], **shared: Any) -> "Report":
    """Show a file's questions as qwsync understood them, and where it found each field."""
    with working("Reading"):
        return api.read(file, **shared)


@section.command(BenchFlags, AssumeFlags, EmbedFlags)
def dupes(paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Show duplicates, conflicts and near duplicates side by side."""
    with working("Comparing"):
        return api.dupes(paths or (), **shared)


@section.command(BenchFlags, RequestFlags, EmbedFlags, AssumeFlags)
def languages(paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Say what each language can play, and find wrong labels and translations that disagree."""
    with working("Comparing"):
        return api.languages(paths or (), **shared)
