"""Set an audit beside an earlier one."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC

from qwsync.audit.baseline import Baseline
from qwsync.audit.coverage import Coverage
from qwsync.audit.deltas import CapacityChange, Change, Deltas
from qwsync.audit.novelty import Findings, gone_from, new_in
from qwsync.audit.report import AuditReport
from qwsync.core.report import Finding, Metric
from qwsync.core.rules import bench, rules_by_area
from qwsync.core.rules.status import METRIC_LOST
from qwsync.core.words import counted, listed

ABOUT_THE_REQUEST = (bench.THIN_POOL.id, bench.NO_QUIZ_POSSIBLE.id, bench.CAPACITY_DISAGREEMENT.id)
# These have a key for each value that occurs, so a key that is absent counts nothing.
_TALLIES = ("count.", "index.lang.", "index.difficulty.", "term.difficulty.", "choice_hist.")


def with_deltas(report: AuditReport, then: Baseline) -> AuditReport:
    coverage = Coverage(report)
    same_request = then.method.request == report.method.request
    earlier = [
        finding
        for finding in then.findings
        if finding.rule != METRIC_LOST.id
        and (same_request or finding.rule not in ABOUT_THE_REQUEST)
    ]
    checked = [
        finding
        for finding in earlier
        if coverage.looked_for(finding.rule, finding.refs)
        and finding.rule not in rules_by_area()["status"]
    ]
    now = Findings(report.findings, report.record_keys)
    lost = list(_lost_metrics(then, coverage))
    first_measured = _first_measured(then, report)
    deltas = Deltas(
        since=then.generated_at.astimezone(UTC),
        changes=[
            change
            for change in _changes(then, report, coverage, set(first_measured))
            if same_request or not change.key.startswith("suff.") or change.key == "suff.criteria"
        ],
        capacities=_capacities(then, report) if same_request else [],
        new_findings=lost + new_in(now, Findings(earlier, then.record_keys)),
        gone_findings=gone_from(Findings(checked, then.record_keys), now),
        caveats=list(_caveats(then, report)),
        unmeasured=frozenset(filter(coverage.why_unmeasured, then.metrics)),
        first_measured=first_measured,
    )
    return report.model_copy(update={"deltas": deltas, "findings": lost + report.findings})


def _lost_metrics(then: Baseline, coverage: Coverage) -> Iterator[Finding]:
    keys_by_reason = defaultdict(list)
    for key in then.metrics:
        if reason := coverage.why_unmeasured(key):
            keys_by_reason[reason].append(key)
    for reason, keys in keys_by_reason.items():
        yield METRIC_LOST.finding(
            f"{counted(len(keys), 'figure was', 'figures were')} measured before and not now "
            f"({listed(keys, 5)}): {reason.rstrip('.')}."
        )


def _first_measured(then: Baseline, report: AuditReport) -> tuple[str, ...]:
    families_then = {key.partition(".")[0] for key in then.metrics}
    return tuple(
        key
        for key in report.metrics
        if key in then.not_evaluated or key.partition(".")[0] not in families_then
    )


def _changes(
    then: Baseline, report: AuditReport, coverage: Coverage, first_measured: set[str]
) -> Iterator[Change]:
    for key in report.metrics | then.metrics:
        before: Metric | None = then.metrics.get(key)
        after: Metric | None = report.metrics.get(key)
        if key.startswith(_TALLIES):
            if before is None and key not in first_measured:
                before = 0
            if after is None and not coverage.why_unmeasured(key):
                after = 0
        if before != after:
            yield Change(key=key, then=before, now=after)


def _capacities(then: Baseline, report: AuditReport) -> list[CapacityChange]:
    """A subject that one of the runs lacks has no capacity there."""
    before = {subject.slug: subject.capacity for subject in then.subjects}
    after = {subject.slug: subject.capacity for subject in report.subjects}
    return [
        CapacityChange(slug=slug, then=before.get(slug, 0), now=after.get(slug, 0))
        for slug in after | before
        if before.get(slug, 0) != after.get(slug, 0)
    ]


def _caveats(then: Baseline, report: AuditReport) -> Iterator[str]:
    before, after = then.method, report.method
    if before.request != after.request:
        yield (
            f"The quiz asked for was {before.request} and is now {after.request}, "
            "so capacities are not compared."
        )
    if before.source != after.source:
        yield f"The source was {before.source} and is now {after.source}."
    if not (before.home_url and after.home_url):
        yield "A source gives no home URL, so qwsync could not check that the site is the same."
