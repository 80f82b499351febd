"""Set an audit beside an earlier one: which figures moved, and which findings are new or gone."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.audit.conformance import QUIZ_QUESTIONS_MISSING
from qwsync.audit.report import AuditReport, CapacityChange, Deltas, MetricChange
from qwsync.audit.sections import one_sentence
from qwsync.audit.sufficiency import PLAYABLE_IN
from qwsync.config import describe_problems
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Results, Value
from qwsync.core.rules import bench, languages, live, matching, reading, rules_by_area
from qwsync.core.rules.questions import QUIZ_QUESTION_MISSING
from qwsync.core.rules.status import METRIC_LOST, PLAYABLE_LOST
from qwsync.core.versions import require_known_version
from qwsync.core.words import counted, listed
from qwsync.corpus.model import Library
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


def load_baseline(path: Path) -> Baseline:
    report = read_json_object(path, _MAKE_ONE)
    if report.get("command") not in ("audit", "status"):
        raise QwsyncError(f"{path} is not the JSON report of an audit. {_MAKE_ONE}")
    require_known_version(report.get("schema"), _SCHEMA, str(path))
    try:
        return Baseline.model_validate(report)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged ({describe_problems(error)}). {_MAKE_ONE}") from None


def require_same_site(then: str | None, now: str | None, what: str, advice: str) -> None:
    """Refuse two different home URLs, because each site numbers its posts in its own way."""
    if not is_same_site(then, now):
        raise QwsyncError(f"{what} is of the site {then}, but this bench is {now}. {advice}")


def is_same_site(then: str | None, now: str | None) -> bool:
    return not then or not now or _address(then) == _address(now)


def _address(url: str) -> str:
    return url.lower().rpartition("://")[2].removeprefix("www.").rstrip("/")


_ROW = re.compile(r"(.+):\d+", re.DOTALL)
# The other reading rules name lines of text, whose numbers are not those of records.
_ABOUT_RECORDS = (reading.RECORD_UNREADABLE.id, reading.RECORD_UNSUPPORTED.id, reading.KEY_MIXED.id)


def record_keys(library: Library, findings: Iterable[Finding]) -> dict[str, str]:
    """A digest of the stem of each record in a finding, to recognise it in another row later."""
    named = {ref for finding in findings for ref in finding.refs}
    return {
        entry.ref: digest(entry.stem)
        for corpus in library.corpora
        for entry in corpus.entries
        if entry.ref in named and entry.stem
    }


def digest(text: str) -> str:
    words = " ".join(text.split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:12]


def file_of(ref: str) -> str:
    """A ref without its row. A post ID or a bare path stays as it is."""
    row = _ROW.fullmatch(ref)
    return row[1] if row else ref


def is_relation(rule_id: str) -> bool:
    """Whether a finding's refs belong together, as duplicates do, or are each at fault alone."""
    return rule_id in rules_by_area()["matching"]


@dataclass(frozen=True)
class Findings:
    """One run's findings, with what tells its records apart."""

    items: Sequence[Finding]
    record_keys: Mapping[str, str]

    def identity(self, rule_id: str, ref: str) -> str:
        by_line = rule_id in rules_by_area()["reading"] and rule_id not in _ABOUT_RECORDS
        key = None if by_line else self.record_keys.get(ref)
        return f"{file_of(ref)}@{key}" if key else file_of(ref)

    def identities(self, finding: Finding) -> list[str]:
        # A leak is a trait of a whole set, and its refs are only the clearest examples.
        if not finding.refs or finding.rule in rules_by_area()["leaks"]:
            return [""]
        return [self.identity(finding.rule, ref) for ref in finding.refs]


def new_in(now: Findings, then: Findings) -> list[Finding]:
    """A warning that became an error is new; an error that became a warning is not."""
    errors = Findings([one for one in then.items if one.severity == "error"], then.record_keys)
    known = {"error": _Known(errors), "warning": _Known(then)}
    narrowed = (known[one.severity].without_known(one, now, "New") for one in now.items)
    return [one for one in narrowed if one]


def gone_from(then: Findings, now: Findings) -> list[Finding]:
    known = _Known(now)
    narrowed = (known.without_known(one, then, "Gone") for one in then.items)
    return [one for one in narrowed if one]


class _Known:
    """One run's findings, to be ticked off against those of another."""

    def __init__(self, findings: Findings) -> None:
        # Counted, because rows without a stem and findings without refs look alike.
        self._left: Counter[tuple[str, str]] = Counter()
        self._groups: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._members: dict[int, Counter[str]] = {}
        for number, finding in enumerate(findings.items):
            identities = findings.identities(finding)
            if is_relation(finding.rule):
                self._members[number] = Counter(identities)
                for identity in identities:
                    self._groups[finding.rule, identity].add(number)
            else:
                self._left.update((finding.rule, identity) for identity in identities)

    def without_known(self, finding: Finding, run: Findings, label: str) -> Finding | None:
        """The finding cut down to the refs that are not known, if it has any."""
        identities = run.identities(finding)
        left = self._left
        if is_relation(finding.rule):
            left = self._closest_group(finding.rule, identities)
        unknown = []
        for place, identity in enumerate(identities):
            if left[finding.rule, identity] > 0:
                left[finding.rule, identity] -= 1
            else:
                unknown.append(place)
        if not unknown:
            return None
        if len(unknown) == len(identities):
            return finding
        refs = tuple(finding.refs[place] for place in unknown)
        message = f"{label} for {listed(refs)}. {finding.message}"
        return finding.model_copy(update={"refs": refs, "message": message})

    def _closest_group(self, rule_id: str, identities: list[str]) -> Counter[tuple[str, str]]:
        """The members that the best fitting known group shares, if they are two or more."""
        groups = sorted((self._groups.get((rule_id, one), set()) for one in identities), key=len)
        # The largest set can be skipped: a group that shares two members is in another set too.
        candidates = sorted(set().union(*groups[:-1]))
        wanted = Counter(identities)
        overlaps = (_shared(wanted, self._members[number]) for number in candidates)
        best = max(overlaps, key=Counter.total, default=Counter[str]())
        if best.total() < 2:
            return Counter()
        return Counter({(rule_id, identity): count for identity, count in best.items()})


def _shared(one: Counter[str], other: Counter[str]) -> Counter[str]:
    # `&` walks its left side, and one large group can meet many small ones.
    return one & other if len(one) < len(other) else other & one


# Not every run looks for these kinds of finding or advice. A run did so if it has this metric.
_METRIC_OF_KIND = {
    **{rule.id: f"drift.{rule.id}" for rule in bench.DRIFT_RULES},
    bench.PLUGIN_TABLE_MISSING.id: "index.rows",
    bench.VALIDATOR_DISAGREEMENT.id: "conformance.validator_failures",
    bench.CAPACITY_DISAGREEMENT.id: "suff.capacity_disagreements",
    matching.NEAR.id: "match.near",
    languages.WRONG_LANGUAGE.id: "lang.wrong",
    "probe_subject": "suff.subjects_advertised",
    "same_questions": "local.files",
    "identical_copies": "local.files",
    "not_corpora": "local.files",
}
_METRIC_OF_AREA = {"reading": "local.files", "leaks": "leak.items"}
_UNREAD = (reading.FILE_UNREADABLE.id, reading.KEY_AMBIGUOUS.id)


class Coverage:
    """What a run looked for. A finding that it did not look for must not count as gone."""

    def __init__(self, report: AuditReport) -> None:
        self._report = report

    def looked_for(self, kind: str, refs: tuple[str, ...] = ()) -> bool:
        """`kind` is a rule's id, or the start of a recommendation's key."""
        method, metrics = self._report.method, self._report.metrics
        if kind == bench.RECOUNT_DIFFERS.id:
            return method.recount is not None
        if kind == QUIZ_QUESTION_MISSING.id:
            return QUIZ_QUESTIONS_MISSING not in self._report.not_evaluated
        if kind == live.NO_SNAPSHOT.id:
            return method.source in ("mysql", "wp-cli")
        metric = _metric_of(kind)
        if metric and metric not in metrics:
            return False
        files = {file_of(ref) for ref in refs if not ref.isdecimal()}
        if files and "local.files" not in metrics:
            return False
        return kind in _UNREAD or not any(map(self._is_unread, files))

    def unchecked(self, findings: list[Finding]) -> list[Finding]:
        return [one for one in findings if not self.looked_for(one.rule, one.refs)]

    def why_unmeasured(self, key: str) -> str | None:
        """None for a key that was measured, or that is absent because it counts nothing."""
        report = self._report
        if key in report.metrics:
            return None
        if key in report.not_evaluated:
            return report.not_evaluated[key]
        measured, skipped = self._families
        for family in _families_of(key):
            if family in measured:
                return None
            if family in skipped:
                return skipped[family]
        return "this run's paths and flags do not ask for it"

    @cached_property
    def _families(self) -> tuple[set[str], dict[str, str]]:
        report = self._report
        measured = {family for key in report.metrics for family in _families_of(key)}
        skipped = {
            family: why for key, why in report.not_evaluated.items() for family in _families_of(key)
        }
        return measured, skipped

    def _is_unread(self, file: str) -> bool:
        return file in self._unread_files or file.rpartition("#")[0] in self._unread_files

    @cached_property
    def _unread_files(self) -> set[str]:
        return {ref for one in self._report.findings if one.rule in _UNREAD for ref in one.refs}


def _families_of(key: str) -> list[str]:
    """`a.b.c` is in `a.b`, then in `a`."""
    parts = key.split(".")
    return [".".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]


def _metric_of(kind: str) -> str | None:
    if kind in _METRIC_OF_KIND:
        return _METRIC_OF_KIND[kind]
    areas = rules_by_area()
    if kind in areas["flaws"]:
        return f"flaw.{kind}"
    return next((key for area, key in _METRIC_OF_AREA.items() if kind in areas[area]), None)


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
