"""Give recommendations the ids that earlier runs gave them, and the operator's statuses."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from qwsync.audit.baseline import ABOUT_THE_REQUEST
from qwsync.audit.coverage import Coverage
from qwsync.audit.recommendations import OWN_KINDS, ROLL_UP, Recommendation
from qwsync.audit.report import AuditReport
from qwsync.core.question import file_of
from qwsync.core.report import Finding, Value
from qwsync.core.rules import all_rules
from qwsync.core.rules.status import DONE_BUT_FOUND, RECOMMENDATION_UNKNOWN, RECOMMENDATION_UNSTABLE
from qwsync.decisions import RecommendationNote

Notes = Mapping[str, RecommendationNote]  # by a recommendation's id or key


class KnownAdvice(Value, extra="forbid"):
    """One of qwsync's recommendations, as it was last seen."""

    id: str
    key: str
    text: str
    refs: tuple[str, ...]
    request: str
    verified_on: date | None = None


@dataclass
class Tracking:
    tracked: list[KnownAdvice] = field(default_factory=list)  # those found now come first
    cited: set[str] = field(default_factory=set)  # ids, as are the next two
    verified: list[str] = field(default_factory=list)  # by this run
    reopened: list[str] = field(default_factory=list)
    commands: dict[str, str | None] = field(default_factory=dict)  # by key, of those found now


def track(known: list[KnownAdvice], report: AuditReport, notes: Notes) -> Tracking:
    request, coverage = str(report.method.request), Coverage(report)
    earlier = _match(known, report.recommendations)
    free_ids = _free_ids(known, notes)
    tracking = Tracking(commands={one.key: one.command for one in report.recommendations})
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
    if "thin_pool" in by_key and any(one.key == ROLL_UP for one in current):
        # The pools are still thin, so this is not verified: it takes up the cheaper cure.
        matched[ROLL_UP] = by_key.pop("thin_pool")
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


def with_notes(report: AuditReport, known: list[KnownAdvice] | None, notes: Notes) -> AuditReport:
    """The audit with what `status` would say of its advice. `known` is None without a history."""
    tracking = track(known or [], report, notes)
    found_now = replace(tracking, tracked=tracking.tracked[: len(report.recommendations)])
    recommendations = with_statuses(found_now, notes)
    warnings = list(marked_done_but_found(recommendations))
    warnings += _unstable_ids(found_now, notes) if known is None else unknown_ids(tracking, notes)
    update = {"recommendations": recommendations, "findings": report.findings + warnings}
    return report.model_copy(update=update)


def with_statuses(tracking: Tracking, notes: Notes) -> list[Recommendation]:
    """What is left to do comes first, and then what was settled last."""
    if "thin_pool" in notes:
        notes = {ROLL_UP: notes["thin_pool"], **notes}
    ours = [
        _with_status(one, tracking, notes.get(one.key) or notes.get(one.id))
        for one in tracking.tracked
    ]
    theirs = [
        Recommendation(id=id_, key=f"own:{id_}", status=note.status, text=note.text)
        for id_, note in notes.items()
        if note.text and id_ != ROLL_UP
    ]
    to_do = [one for one in ours + theirs if not one.is_settled]
    settled = [one for one in ours + theirs if one.is_settled]
    settled.sort(key=lambda one: one.verified_on or date.min, reverse=True)
    return to_do + settled


def _with_status(
    one: KnownAdvice, tracking: Tracking, note: RecommendationNote | None
) -> Recommendation:
    cited = one.id in tracking.cited
    status = note.status if note and not note.text else "open"
    if one.verified_on and status != "retracted":
        status = "verified"
    return Recommendation(
        id=one.id,
        key=one.key,
        status=status,
        text=one.text,
        command=tracking.commands.get(one.key),
        refs=one.refs,
        cited=cited,
        still_found=status == "done" and not cited,
        verified_on=one.verified_on if status == "verified" else None,
    )


def marked_done_but_found(recommendations: list[Recommendation]) -> Iterator[Finding]:
    for one in recommendations:
        if one.still_found:
            message = f"{one.id} is marked done, but its finding is still there."
            yield DONE_BUT_FOUND.finding(message, one.refs)


def unknown_ids(tracking: Tracking, notes: Notes) -> Iterator[Finding]:
    given_out = {one.id for one in tracking.tracked}
    for name, note in notes.items():
        kind = name.partition(":")[0]
        is_key = kind in all_rules() or kind in OWN_KINDS
        if note.text and name in given_out:
            message = f"{name} is one of qwsync's ids. Give your own recommendation another."
            yield RECOMMENDATION_UNKNOWN.finding(message)
        elif not note.text and name not in given_out and not is_key:
            message = f"decisions.toml sets a status for {name}, but there is no such id."
            yield RECOMMENDATION_UNKNOWN.finding(message)


def _unstable_ids(tracking: Tracking, notes: Notes) -> Iterator[Finding]:
    for one in tracking.tracked:
        if one.id in notes:
            yield RECOMMENDATION_UNSTABLE.finding(
                f"Without a status folder, {one.id} is only a place in this list. In "
                f'decisions.toml, write [recommendations."{one.key}"] instead.'
            )
    yield from unknown_ids(tracking, notes)
