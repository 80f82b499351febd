"""The commands that follow up on findings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import (
    AssumeFlags,
    AuditFlags,
    BenchFlags,
    OptionalPaths,
    RequestFlags,
    argument,
    option,
)
from qwsync.cli.output import say, show
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Follow up on findings")


@section.command(BenchFlags, RequestFlags, AuditFlags, AssumeFlags)
def status(
    folder: Annotated[Path, option("DIR", "The folder of status pages.", "--dir")],
    paths: OptionalPaths = None,
    **shared: Any,
) -> "Report":
    """Audit a bench and keep a folder of status pages. Only new findings fail."""
    with working("Auditing"):
        report = api.status(paths or (), dir=folder, **shared)
    for warning in report.warnings:
        say(f"qwsync: warning: {warning}")
    return report


@section.command(report=())
def explain(rule: Annotated[str, argument("RULE", "A finding's rule id.")]) -> None:
    """Give a rule's what, why and fix."""
    from qwsync.pages.render import render_template

    show(render_template("explain.txt.j2", rule=api.explain(rule)))
