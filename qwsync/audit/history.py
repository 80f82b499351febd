"""What a status folder remembers, and how a new audit moves it on. No file is touched here."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.audit.baseline import (
    ABOUT_THE_REQUEST,
    Baseline,
    Coverage,
    Findings,
    file_of,
    gone_from,
    with_deltas,
)
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.report import AuditReport
from qwsync.config import describe_problems
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Results, Value
from qwsync.core.rules.status import DONE_BUT_FOUND, RECOMMENDATION_UNKNOWN
from qwsync.core.versions import require_known_version
from qwsync.core.words import listed
from qwsync.decisions import RecommendationNote
from qwsync.files import read_json_object

FORMAT_VERSION = 1
_RESTORE = "Restore it from git or a backup, or start again with another --dir."


class DatedPage(Value):
    """A run that got a dated page."""

    page: str = Field(pattern=r"^\d{4}-\d\d-\d\d(_\d+)?\.md$")
    at: datetime
    published: int
    playable: int
    news: str


class KnownAdvice(Value):
    """One of qwsync's recommendations, as it was last seen."""

    id: str
    key: str
    text: str
    refs: tuple[str, ...]
    request: str
    verified_on: date | None = None


class Cited(Value):
    """A figure that an earlier run measured and this one did not."""

    value: Metric
    page: str


class StatusHistory(Value):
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


class StatusRecommendation(Recommendation):
    cited: bool = False  # this run did not look for its finding
    still_found: bool = False  # marked done, though its finding is there
    verified_on: date | None = None

    @property
    def is_settled(self) -> bool:
        return self.status in ("verified", "retracted", "done") and not self.still_found


class StatusReport(AuditReport):
    command: str = "status"
    recommendations: list[StatusRecommendation]  # type: ignore[assignment]
    cited: dict[str, Cited]
    page: str | None  # the dated page that this run wrote
    now_page: str = Field(default="", exclude=True)
    warnings: list[str] = Field(default_factory=list, exclude=True)  # for stderr


Notes = Mapping[str, RecommendationNote]


@dataclass
class Tracking:
    tracked: list[KnownAdvice] = field(default_factory=list)  # those found now come first
    cited: set[str] = field(default_factory=set)  # ids, as are the next two
    verified: list[str] = field(default_factory=list)  # by this run
    reopened: list[str] = field(default_factory=list)


def track(known: list[KnownAdvice], report: AuditReport, notes: Notes) -> Tracking:
    request, coverage = str(report.method.request), Coverage(report)
    earlier = _match(known, report.recommendations)
    free_ids = _free_ids(known, notes)
    tracking = Tracking()
    for advice in report.recommendations:
        before = earlier.get(advice.key)
        id_ = before.id if before else next(free_ids)
        tracking.tracked.append(
            KnownAdvice(id=id_, key=advice.key, text=advice.text, refs=advice.refs, request=request)
        )
        if before and before.verified_on:
            tracking.reopened.append(id_)

    found = {one.id for one in tracking.tracked}
    for one in (one for one in known if one.id not in found):
        if one.verified_on is None:
            asked = _kind(one) not in ABOUT_THE_REQUEST or one.request == request
            if asked and coverage.looked_for(_kind(one), one.refs):
                one = one.model_copy(update={"verified_on": report.generated_at.date()})
                tracking.verified.append(one.id)
            else:
                tracking.cited.add(one.id)
        tracking.tracked.append(one)
    return tracking


def _kind(advice: KnownAdvice | Recommendation) -> str:
    return advice.key.partition(":")[0]


def _members(advice: KnownAdvice | Recommendation) -> tuple[str, ...]:
    """The posts or files of a recommendation about one group of them."""
    about = advice.key.partition(":")[2]
    return (advice.refs or tuple(about.split("|"))) if about else ()


def _match(known: list[KnownAdvice], current: list[Recommendation]) -> dict[str, KnownAdvice]:
    """The earlier advice for each current key, also where a group gained or lost a member."""
    by_key = {one.key: one for one in known}
    matched = {one.key: by_key.pop(one.key) for one in current if one.key in by_key}
    keys_of_member = defaultdict(list)
    for one in by_key.values():
        # Rows move, so only a post or a whole file says which group is meant.
        for member in (member for member in _members(one) if member == file_of(member)):
            keys_of_member[_kind(one), member].append(one.key)
    for advice in (one for one in current if one.key not in matched):
        shared = Counter(
            key
            for member in _members(advice)
            for key in keys_of_member[_kind(advice), member]
            if key in by_key
        )
        for key, members in shared.most_common(1):
            if members > 1:
                matched[advice.key] = by_key.pop(key)
    return matched


def _free_ids(known: list[KnownAdvice], notes: Notes) -> Iterator[str]:
    taken = {one.id for one in known} | {id_ for id_, note in notes.items() if note.text}
    ids = (f"QC-{number:02}" for number in itertools.count(1))
    return (id_ for id_ in ids if id_ not in taken)


def with_statuses(tracking: Tracking, notes: Notes) -> list[StatusRecommendation]:
    """What is left to do comes first, and then what was settled last."""
    ours = [
        _with_status(one, one.id in tracking.cited, notes.get(one.id)) for one in tracking.tracked
    ]
    theirs = [
        StatusRecommendation(id=id_, key=f"own:{id_}", status=note.status, text=note.text)
        for id_, note in notes.items()
        if note.text
    ]
    to_do = [one for one in ours + theirs if not one.is_settled]
    settled = [one for one in ours + theirs if one.is_settled]
    settled.sort(key=lambda one: one.verified_on or date.min, reverse=True)
    return to_do + settled


def _with_status(
    one: KnownAdvice, cited: bool, note: RecommendationNote | None
) -> StatusRecommendation:
    status = note.status if note and not note.text else "open"
    if one.verified_on and status != "retracted":
        status = "verified"
    return StatusRecommendation(
        id=one.id,
        key=one.key,
        status=status,
        text=one.text,
        refs=one.refs,
        cited=cited,
        still_found=status == "done" and not cited,
        verified_on=one.verified_on if status == "verified" else None,
    )


def notes_that_disagree(
    tracking: Tracking, listed: list[StatusRecommendation], notes: Notes
) -> Iterator[Finding]:
    """Where the decisions file and the facts disagree."""
    for one in listed:
        if one.still_found:
            message = f"{one.id} is marked done, but its finding is still there."
            yield DONE_BUT_FOUND.finding(message, one.refs)
    given_out = {one.id for one in tracking.tracked}
    for id_, note in notes.items():
        if note.text and id_ in given_out:
            message = f"{id_} is one of qwsync's ids. Give your own recommendation another."
            yield RECOMMENDATION_UNKNOWN.finding(message)
        elif not note.text and id_ not in given_out:
            message = f"decisions.toml sets a status for {id_}, but there is no such id."
            yield RECOMMENDATION_UNKNOWN.finding(message)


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
        "findings": [*compared.findings, *notes_that_disagree(tracking, recommendations, notes)],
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
