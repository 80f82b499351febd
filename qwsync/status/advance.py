"""From the history and a new audit to the next history. No file is touched here."""

from dataclasses import dataclass

from qwsync.audit.baseline import Baseline
from qwsync.audit.compare import with_deltas
from qwsync.audit.coverage import Coverage
from qwsync.audit.novelty import Findings, gone_from
from qwsync.audit.report import AuditReport
from qwsync.core.report import Finding, Results
from qwsync.core.words import listed
from qwsync.status.history import Cited, History, Run
from qwsync.status.report import StatusReport
from qwsync.status.tracking import Notes, Tracking, call_outs, standings, track


@dataclass(frozen=True)
class Step:
    report: StatusReport
    history: History


def advance(
    history: History | None, audit: AuditReport, notes: Notes, page: str, missed: list[Finding]
) -> Step:
    """`page` is the name for a dated page, if one is due.

    `missed` holds the new findings of a run that was killed before it could report them.
    """
    tracking = track(history.recommendations if history else [], audit, notes)
    compared = with_deltas(audit, history.baseline) if history else audit
    deltas = compared.deltas
    is_due = deltas is None or deltas.anything or bool(tracking.verified or tracking.reopened)
    if deltas:
        deltas = deltas.model_copy(update={"new_findings": missed + deltas.new_findings})

    recommendations = standings(tracking, notes)
    own_fields = {
        "command": "status",
        "deltas": deltas,
        "findings": [*compared.findings, *call_outs(tracking, recommendations, notes)],
        "recommendations": recommendations,
        "cited": _cited(history, audit) if history else {},
        "page": page if is_due else None,
    }
    report = StatusReport.model_validate(dict(compared) | own_fields)

    runs, new_findings = (history.runs, history.new_findings) if history else ([], [])
    if is_due:
        runs = [*runs, _run(compared, tracking, page)]
        new_findings = deltas.new_findings if deltas else audit.findings
    return Step(
        report,
        History(
            runs=runs,
            recommendations=tracking.tracked,
            cited=report.cited,
            new_findings=new_findings,
            baseline=_baseline(history, audit, runs[-1]),
        ),
    )


def _run(report: AuditReport, tracking: Tracking, page: str) -> Run:
    news = [report.deltas.in_words if report.deltas else "first run"]
    for ids, word in ((tracking.verified, "verified"), (tracking.reopened, "reopened")):
        if ids:
            news.append(f"{listed(ids, 5)} {word}")
    figures = Results(report.metrics)
    return Run(
        page=page,
        at=report.generated_at,
        published=figures.count("conformance.published"),
        playable=figures.count("suff.subjects_can_satisfy"),
        news="; ".join(news),
    )


def _cited(history: History, audit: AuditReport) -> dict[str, Cited]:
    coverage, page = Coverage(audit), history.runs[-1].page
    last = {key: Cited(value=value, page=page) for key, value in history.baseline.metrics.items()}
    return {key: one for key, one in (history.cited | last).items() if coverage.why_unmeasured(key)}


def _baseline(history: History | None, audit: AuditReport, last: Run) -> Baseline:
    """It has the time of the last page, so that a run without news leaves it as it is."""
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
