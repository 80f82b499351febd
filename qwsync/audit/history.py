"""What a status folder remembers, and how a new audit moves it on. Nothing is written here."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.audit.baseline import Baseline, with_deltas
from qwsync.audit.coverage import Coverage
from qwsync.audit.report import AuditReport
from qwsync.audit.same_findings import Findings, gone_from
from qwsync.audit.status_folder import status_folders
from qwsync.audit.tracking import (
    KnownAdvice,
    Notes,
    Tracking,
    marked_done_but_found,
    track,
    unknown_ids,
    with_statuses,
)
from qwsync.config import Config, describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Results, Value
from qwsync.core.versions import require_known_version
from qwsync.core.words import listed
from qwsync.files import read_json_object

FORMAT_VERSION = 2  # version 1 lacks the term IDs of subjects
_RESTORE = "Restore it from git or a backup, or start again with another --dir."


class DatedPage(Value, extra="forbid"):
    """A run that got a dated page."""

    page: str = Field(pattern=r"^\d{4}-\d\d-\d\d(_\d+)?\.md$")
    at: datetime
    published: int
    playable: int
    news: str


class Cited(Value):
    """A figure that an earlier run measured and this one did not."""

    value: Metric
    page: str


class StatusHistory(Value, extra="forbid"):
    format_version: int = FORMAT_VERSION
    runs: list[DatedPage] = Field(min_length=1)
    recommendations: list[KnownAdvice]
    cited: dict[str, Cited]
    new_findings: list[Finding]  # those of the last page
    baseline: Baseline  # the last run, with the earlier findings that it did not look for

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def load_history(path: Path) -> StatusHistory | None:
    if not path.exists():
        return None
    stored = read_json_object(path, _RESTORE)
    require_known_version(stored.get("format_version"), FORMAT_VERSION, str(path))
    try:
        return StatusHistory.model_validate(stored)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged ({describe_problems(error)}). {_RESTORE}") from None


def history_of_site(config: Config, home_url: str | None) -> StatusHistory | None:
    """The history that `status` last added to for this site, if it keeps any."""
    histories = (load_history(folder.history_path) for folder in status_folders(config.folder))
    fitting = [one for one in histories if one and one.baseline.is_of_site(home_url, config.moved)]
    return max(fitting, key=lambda one: one.runs[-1].at, default=None)


class StatusReport(AuditReport):
    command: str = "status"
    cited: dict[str, Cited]
    page: str | None  # the dated page that this run wrote
    now_page: str = Field(default="", exclude=True)
    warnings: list[str] = Field(default_factory=list, exclude=True)  # for stderr


@dataclass(frozen=True)
class NextStatus:
    report: StatusReport
    history: StatusHistory


def advance(
    history: StatusHistory | None,
    audit: AuditReport,
    notes: Notes,
    page: str,
    missed: list[Finding],
) -> NextStatus:
    """`page` is the name for a dated page, if one is due.

    `missed` holds the new findings of a run that was killed before it could report them.
    """
    tracking = track(history.recommendations if history else [], audit, notes)
    compared = with_deltas(audit, history.baseline) if history else audit
    deltas = compared.deltas
    is_due = deltas is None or deltas.anything or bool(tracking.verified or tracking.reopened)
    if deltas:
        deltas = deltas.model_copy(update={"new_findings": missed + deltas.new_findings})

    recommendations = with_statuses(tracking, notes)
    own_fields = {
        "command": "status",
        "deltas": deltas,
        "findings": [
            *compared.findings,
            *marked_done_but_found(recommendations),
            *unknown_ids(tracking, notes),
        ],
        "recommendations": recommendations,
        "cited": _cited(history, audit) if history else {},
        "page": page if is_due else None,
    }
    report = StatusReport.model_validate(dict(compared) | own_fields)

    runs, new_findings = (history.runs, history.new_findings) if history else ([], [])
    if is_due:
        runs = [*runs, _run(compared, tracking, page)]
        new_findings = deltas.new_findings if deltas else audit.findings
    return NextStatus(
        report,
        StatusHistory(
            runs=runs,
            recommendations=tracking.tracked,
            cited=report.cited,
            new_findings=new_findings,
            baseline=_baseline(history, audit, runs[-1]),
        ),
    )


def _run(report: AuditReport, tracking: Tracking, page: str) -> DatedPage:
    news = [report.deltas.in_words if report.deltas else "first run"]
    for ids, word in ((tracking.verified, "verified"), (tracking.reopened, "reopened")):
        if ids:
            news.append(f"{listed(ids, 5)} {word}")
    figures = Results(report.metrics)
    return DatedPage(
        page=page,
        at=report.generated_at,
        published=figures.count("conformance.published"),
        playable=figures.count("suff.subjects_can_satisfy"),
        news="; ".join(news),
    )


def _cited(history: StatusHistory, audit: AuditReport) -> dict[str, Cited]:
    coverage, page = Coverage(audit), history.runs[-1].page
    last = {key: Cited(value=value, page=page) for key, value in history.baseline.metrics.items()}
    return {key: one for key, one in (history.cited | last).items() if coverage.why_unmeasured(key)}


def _baseline(history: StatusHistory | None, audit: AuditReport, last: DatedPage) -> Baseline:
    """Dated as the last page, so that a run without news leaves the history file unchanged."""
    baseline = Baseline.model_validate(audit.model_dump(include=set(Baseline.model_fields)))
    changes: dict[str, object] = {"generated_at": last.at}
    if history:
        # Kept, so that they are not new when a later run looks for them again.
        then = history.baseline
        unchecked = Findings(Coverage(audit).unchecked(then.findings), then.record_keys)
        kept = gone_from(unchecked, Findings(audit.findings, audit.record_keys))
        refs = [ref for finding in kept for ref in finding.refs if ref in then.record_keys]
        changes["findings"] = audit.findings + kept
        changes["record_keys"] = {ref: then.record_keys[ref] for ref in refs} | audit.record_keys
        if not audit.method.home_url:
            changes["method"] = baseline.method.model_copy(
                update={"home_url": then.method.home_url}
            )
    return baseline.model_copy(update=changes)
