"""Follow recommendations from run to run, so that each keeps its id."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from qwsync.audit.compare import ABOUT_THE_REQUEST
from qwsync.audit.coverage import Coverage
from qwsync.audit.novelty import file_of
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.report import AuditReport
from qwsync.core.report import Finding
from qwsync.core.rules.status import DONE_BUT_FOUND, RECOMMENDATION_UNKNOWN
from qwsync.settings.decisions import RecommendationNote
from qwsync.status.history import Tracked
from qwsync.status.report import Standing

Notes = Mapping[str, RecommendationNote]


@dataclass
class Tracking:
    tracked: list[Tracked] = field(default_factory=list)  # those found now come first
    cited: set[str] = field(default_factory=set)  # this and the rest hold ids
    verified: list[str] = field(default_factory=list)  # by this run
    reopened: list[str] = field(default_factory=list)


def track(known: list[Tracked], report: AuditReport, notes: Notes) -> Tracking:
    request, coverage = str(report.method.request), Coverage(report)
    earlier = _match(known, report.recommendations)
    free_ids = _free_ids(known, notes)
    tracking = Tracking()
    for advice in report.recommendations:
        before = earlier.get(advice.key)
        id_ = before.id if before else next(free_ids)
        tracking.tracked.append(
            Tracked(id=id_, key=advice.key, text=advice.text, refs=advice.refs, request=request)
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


def _kind(advice: Tracked | Recommendation) -> str:
    return advice.key.partition(":")[0]


def _members(advice: Tracked | Recommendation) -> tuple[str, ...]:
    """The posts or files of a recommendation about one group of them."""
    about = advice.key.partition(":")[2]
    return (advice.refs or tuple(about.split("|"))) if about else ()


def _match(known: list[Tracked], current: list[Recommendation]) -> dict[str, Tracked]:
    """By current key. A group that gains or loses a member is the same job under a new key."""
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


def _free_ids(known: list[Tracked], notes: Notes) -> Iterator[str]:
    taken = {one.id for one in known} | {id_ for id_, note in notes.items() if note.text}
    ids = (f"QC-{number:02}" for number in itertools.count(1))
    return (id_ for id_ in ids if id_ not in taken)


def standings(tracking: Tracking, notes: Notes) -> list[Standing]:
    """What is left to do comes first, and then what was settled last."""
    ours = [_standing(one, one.id in tracking.cited, notes.get(one.id)) for one in tracking.tracked]
    theirs = [
        Standing(id=id_, key=f"own:{id_}", status=note.status, text=note.text)
        for id_, note in notes.items()
        if note.text
    ]
    to_do = [one for one in ours + theirs if not one.is_settled]
    settled = [one for one in ours + theirs if one.is_settled]
    settled.sort(key=lambda one: one.verified_on or date.min, reverse=True)
    return to_do + settled


def _standing(one: Tracked, cited: bool, note: RecommendationNote | None) -> Standing:
    status = note.status if note and not note.text else "open"
    if one.verified_on and status != "retracted":
        status = "verified"
    return Standing(
        id=one.id,
        key=one.key,
        status=status,
        text=one.text,
        refs=one.refs,
        cited=cited,
        still_found=status == "done" and not cited,
        verified_on=one.verified_on if status == "verified" else None,
    )


def call_outs(tracking: Tracking, listed: list[Standing], notes: Notes) -> Iterator[Finding]:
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
