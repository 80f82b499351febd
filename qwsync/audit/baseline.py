"""Set an audit beside an earlier one: which figures moved, and which findings are new or gone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.audit.coverage import Coverage
from qwsync.audit.report import AuditReport, CapacityChange, Deltas, MetricChange
from qwsync.audit.same_findings import Findings, gone_from, new_in
from qwsync.audit.sections import one_sentence
from qwsync.audit.sufficiency import PLAYABLE_IN
from qwsync.config import describe_problems
from qwsync.core.bench import same_address
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Results, Value
from qwsync.core.rules import bench, rules_by_area
from qwsync.core.rules.status import METRIC_LOST, PLAYABLE_LOST
from qwsync.core.versions import require_known_version
from qwsync.core.words import counted, listed
from qwsync.files import read_json_object

_SCHEMA = 1
_MAKE_ONE = "Make one with: qwsync audit --format json > baseline.json"


class EarlierMethod(Value):
    source: str
    home_url: str | None
    request: Request


class EarlierSubject(Value):
    id: int | None = None  # reports and histories of release 0.1.0 have none
    slug: str
    capacity: int


class Baseline(Value):
    """The part of an audit's JSON report that a later run is compared with."""

    generated_at: datetime
    metrics: dict[str, Metric]
    not_evaluated: dict[str, str]
    findings: list[Finding]
    method: EarlierMethod
    subjects: list[EarlierSubject]
    record_keys: dict[str, str] = Field(default_factory=dict)

    def is_of_site(self, home_url: str | None, moved: Mapping[str, str]) -> bool:
        """A source that gives no address is taken on trust."""
        then = self.method.home_url
        return not then or not home_url or same_address(then, home_url, moved)

    def require_site(
        self, home_url: str | None, moved: Mapping[str, str], what: str, advice: str
    ) -> None:
        """Refuse another site, because each numbers its posts in its own way."""
        if not self.is_of_site(home_url, moved):
            then = self.method.home_url
            raise QwsyncError(
                f"{what} is of the site {then}, but this bench is {home_url}. {advice} "
                f'If the site has moved, add "{then}" = "{home_url}" under [moved] in qwsync.toml.'
            )


def load_baseline(path: Path) -> Baseline:
    report = read_json_object(path, _MAKE_ONE)
    if report.get("command") not in ("audit", "status"):
        raise QwsyncError(f"{path} is not the JSON report of an audit. {_MAKE_ONE}")
    require_known_version(report.get("schema"), _SCHEMA, str(path))
    try:
        return Baseline.model_validate(report)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged ({describe_problems(error)}). {_MAKE_ONE}") from None


ABOUT_THE_REQUEST = (bench.THIN_POOL.id, bench.NO_QUIZ_POSSIBLE.id, bench.CAPACITY_DISAGREEMENT.id)
# These have a key for each value that occurs, so a key that is absent counts nothing.
_TALLIES = (
    "count.",
    "index.lang.",
    "index.difficulty.",
    "term.difficulty.",
    "choice_hist.",
    "lang.questions.",
)


def with_deltas(report: AuditReport, then: Baseline) -> AuditReport:
    coverage = Coverage(report)
    same_request = then.method.request == report.method.request
    about_runs = rules_by_area()["status"]
    earlier = [
        finding
        for finding in then.findings
        if finding.rule not in about_runs
        and (same_request or finding.rule not in ABOUT_THE_REQUEST)
    ]
    checked = [finding for finding in earlier if coverage.looked_for(finding.rule, finding.refs)]
    now = Findings(
        [one for one in report.findings if one.rule not in about_runs], report.record_keys
    )
    lost = [*_lost_subjects(then, report), *_lost_metrics(then, coverage)]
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
    findings = lost + report.findings
    summary = one_sentence(Results(report.metrics, findings=findings), report.method.request)
    return report.model_copy(update={"deltas": deltas, "findings": findings, "summary": summary})


def _lost_subjects(then: Baseline, report: AuditReport) -> Iterator[Finding]:
    """Subjects that could fill the earlier run's quiz, in any language, and now can't."""
    quiz, asked = then.method.request, report.method.request
    if (quiz.difficulty, quiz.type) != (asked.difficulty, asked.type):
        return
    by_id = {subject.id: subject for subject in report.subjects}
    renamed = {one.slug: by_id[one.id] for one in then.subjects if one.id in by_id}
    by_slug = renamed | {subject.slug: subject for subject in report.subjects}
    for lang, slug in _playable(then):
        subject = by_slug.get(slug)
        capacity = report.pools.of(subject.id, lang).capacity(asked) if subject else 0
        if capacity < quiz.count and not (subject and subject.disabled):
            why = f"its capacity is now {capacity}" if subject else "it is gone"
            yield PLAYABLE_LOST.finding(
                f"The subject {slug} can no longer fill a quiz of {quiz.count} in {lang}: {why}."
            )
    was_possible = then.metrics.get("suff.any_can_satisfy") and asked.matches(quiz.lang, quiz.type)
    if was_possible and Results(report.metrics).count("suff.any_capacity") < quiz.count:
        yield PLAYABLE_LOST.finding(
            f"The subject “any” can no longer fill a quiz of {quiz.count} in {quiz.lang}."
        )


def _playable(run: Baseline) -> Iterator[tuple[str, str]]:
    """Each playable subject, as a language and a slug."""
    own_key = PLAYABLE_IN + run.method.request.lang
    for key, slugs in ({own_key: run.metrics.get("suff.can_satisfy_slugs")} | run.metrics).items():
        if key.startswith(PLAYABLE_IN) and isinstance(slugs, list):
            yield from ((key.removeprefix(PLAYABLE_IN), str(slug)) for slug in slugs)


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
) -> Iterator[MetricChange]:
    for key in report.metrics | then.metrics:
        before: Metric | None = then.metrics.get(key)
        after: Metric | None = report.metrics.get(key)
        if key.startswith(_TALLIES):
            if before is None and key not in first_measured:
                before = 0
            if after is None and not coverage.why_unmeasured(key):
                after = 0
        if before != after:
            yield MetricChange(key=key, then=before, now=after)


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
