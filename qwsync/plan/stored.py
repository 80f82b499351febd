"""How a site stores the plans applied to it. They are kept in options that never autoload:

    qwsync_plan_ID        the plan without its changes
    qwsync_changes_ID_N   its changes, a thousand to a row
    qwsync_log_ID_X       what became of one batch of them: the time, then a line for each event
    qwsync_subject_ID_T   the rows of term T before the plan renamed or deleted it, for PHP

The first two are compressed JSON in base64, which no character set or search-and-replace harms.
An event reads `POSITION STATE TARGET [KEY] [NAME=VALUE]...`: see PlanEvent.
"""

import base64
import binascii
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Literal, NamedTuple, TypeVar, get_args

from pydantic import TypeAdapter

from qwsync.core.bench import Bench, Details
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS
from qwsync.core.marks import HISTORY_OPTIONS
from qwsync.core.versions import require_known_version
from qwsync.plan.changes import (
    NO_UNKNOWN_KEYS,
    Change,
    Plan,
)

FORMAT_VERSION = 2
_CHANGES_PER_ROW = 1000
NO_POSITION = -1  # of a question that version 1 or WordPress's importer created
_T = TypeVar("_T")

EventState = Literal[
    "begun",  # only where tables have no transactions, as is "undoing"
    "done",
    "agreed",  # someone else had made the same change, so there is nothing to undo
    "undoing",
    "partly",  # undone, but for what had been edited since
    "undone",
]
_STATES = frozenset(get_args(EventState))
UNDOING = frozenset({"undoing", "partly", "undone"})


class PlanEvent(NamedTuple):
    position: int  # of the change in its plan
    state: str  # an EventState
    target: int  # the post or term
    key: str = ""  # the import key of a created question
    live: tuple[int, ...] | None = None  # the published copies that an edited question had
    left: tuple[str, ...] = ()  # the fields that are still to be undone
    modified: str | None = None  # when the post was last saved, before a write began

    @classmethod
    def parse(cls, line: str) -> "PlanEvent":
        position, state, target, *words = line.split()
        if state not in _STATES:
            raise ValueError(state)
        event = cls(int(position), state, int(target))
        for word in words:
            match word.split("="):
                case [key]:
                    event = event._replace(key=key)
                case ["live", ids]:
                    event = event._replace(live=tuple(int(one) for one in ids.split(",") if one))
                case ["left", names] if FIELDS.keys() >= set(names.split(",")):
                    event = event._replace(left=tuple(names.split(",")))
                case ["modified", time]:
                    event = event._replace(modified=time)
                case _:
                    raise ValueError(word)
        return event


def event_detail(**lists: Iterable[object] | None) -> str:
    """The NAME=VALUE words of an event."""
    given = ((name, items) for name, items in lists.items() if items is not None)
    return " ".join(f"{name}={','.join(map(str, items))}" for name, items in given)


class PlanHeader(NamedTuple):
    plan: Plan  # without changes
    counts: dict[str, int]  # of its changes, by kind
    applied_in: str | None  # the Origin.database of the first run

    @property
    def positions_of_questions(self) -> range:
        """The other changes are to subjects, whose IDs can equal those of posts."""
        first = self.counts.get("create subject", 0) + self.counts.get("edit subject", 0)
        return range(first, sum(self.counts.values()) - self.counts.get("delete subject", 0))


@dataclass
class _StoredPlan:
    header: str = ""
    changes: dict[int, str] = field(default_factory=dict)  # by row number
    events: dict[int, PlanEvent] = field(default_factory=dict)  # each change's last, oldest first
    applied_at: datetime | None = None


class _DamagedHistoryError(QwsyncError):
    pass


class StoredPlans:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._details = bench.details or Details()
        self._plans: dict[str, _StoredPlan] = defaultdict(_StoredPlan)
        self._events: list[tuple[str, PlanEvent]] = []  # oldest first, with the plan's id
        self.length = 0  # grows with every run that writes
        for _, name, value in sorted(self._details.history):
            try:
                self._take(name.removeprefix(HISTORY_OPTIONS).split("_"), value)
            except (ValueError, TypeError, OverflowError):
                raise QwsyncError(
                    f"The site's option {name} is damaged, or from a newer qwsync. Upgrade qwsync, "
                    "or restore that option from a backup."
                ) from None

    def _take(self, name: list[str], value: str) -> None:
        match name:
            case ["plan", plan_id]:
                version, _, self._plans[plan_id].header = value.partition(" ")
                require_known_version(int(version), FORMAT_VERSION, f"The site's plan {plan_id}")
            case ["changes", plan_id, number]:
                self._plans[plan_id].changes[int(number)] = value
            case ["log", plan_id, _]:
                self.length += 1
                time, *lines = value.splitlines()
                for event in map(PlanEvent.parse, lines):
                    self._events.append((plan_id, event))
                    if event.position != NO_POSITION:
                        stored = self._plans[plan_id]
                        stored.events[event.position] = event
                        if not stored.applied_at and event.state not in UNDOING:
                            stored.applied_at = _utc(int(time))
            case ["plan" | "changes" | "log", *_]:
                raise ValueError(name)

    def events(self, plan_id: str) -> Mapping[int, PlanEvent]:
        """The last event of each change that has one, by its position."""
        return self._plans[plan_id].events if plan_id in self._plans else {}

    def header(self, plan_id: str) -> PlanHeader | None:
        stored = self._plans.get(plan_id)
        try:
            return _unpacked(stored.header, _header_type()) if stored and stored.header else None
        except _DamagedHistoryError:
            return None  # The plan's file still applies and undoes it.

    def plan(self, plan_id: str) -> Plan:
        """An applied plan, whole enough to resume or undo it."""
        header = self.header(plan_id)
        if header is None:
            raise _DamagedHistoryError(f"The site holds no plan {plan_id}. Give its plan file.")
        rows = sorted(self._plans[plan_id].changes.items())
        changes = [one for _, row in rows for one in _unpacked(row, _changes_type())]
        if len(changes) != sum(header.counts.values()):
            raise _DamagedHistoryError(f"The site holds only part of {plan_id}. Give its file.")
        return replace(header.plan, changes=changes)

    def applied(self) -> Iterator[tuple[Plan, datetime | None]]:
        """The plans of which the site has a whole copy, oldest first, each with its time."""
        for plan_id in dict.fromkeys(plan_id for plan_id, _ in self._events):
            if plan := self._whole_plans.get(plan_id):
                yield plan, self._plans[plan_id].applied_at

    def _copy_of(self, plan: Plan) -> dict[str, str]:
        """The rows of a plan that the site lacks, without the start of their names."""
        stored, options = self._plans.get(plan.id, _StoredPlan()), {}
        for number, start in enumerate(range(0, len(plan.changes), _CHANGES_PER_ROW)):
            if number not in stored.changes:
                changes = plan.changes[start : start + _CHANGES_PER_ROW]
                options[f"changes_{plan.id}_{number}"] = _packed(changes, _changes_type())
        if not stored.header:
            header = PlanHeader(
                replace(plan, changes=[], set_aside=[], forecast={}, typed=[]),
                dict(Counter(change.kind for change in plan.changes)),
                self._bench.origin.database,
            )
            options[f"plan_{plan.id}"] = f"{FORMAT_VERSION} {_packed(header, _header_type())}"
        return options

    @cached_property
    def _whole_plans(self) -> dict[str, Plan]:
        """Without a plan's changes, no base is known, and so every difference is held."""
        plans = {}
        for plan_id in [plan_id for plan_id, stored in self._plans.items() if stored.events]:
            try:
                plans[plan_id] = self.plan(plan_id)
            except _DamagedHistoryError:
                continue
        return plans


def _utc(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


@cache
def _changes_type() -> TypeAdapter[list[Change]]:
    return TypeAdapter(list[Change], config=NO_UNKNOWN_KEYS)


@cache
def _header_type() -> TypeAdapter[PlanHeader]:
    return TypeAdapter(PlanHeader)


def _packed(value: _T, adapter: TypeAdapter[_T]) -> str:
    return base64.b64encode(zlib.compress(adapter.dump_json(value))).decode()


def _unpacked(text: str, adapter: TypeAdapter[_T]) -> _T:
    try:
        return adapter.validate_json(zlib.decompress(base64.b64decode(text)))
    except (binascii.Error, zlib.error, ValueError):
        raise _DamagedHistoryError("The site's record of a plan is damaged.") from None
