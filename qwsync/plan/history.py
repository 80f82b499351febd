"""What a site remembers of the plans applied to it. It is kept in options that never autoload:

    qwsync_plan_ID        the plan without its changes
    qwsync_changes_ID_N   its changes, a thousand to a row
    qwsync_log_ID_X       what became of one batch of them: the time, then a line for each event

The first two are compressed JSON in base64, which no character set or search-and-replace harms.
An event reads `POSITION STATE TARGET [KEY]`: see PlanEvent.
"""

import base64
import binascii
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from pydantic import TypeAdapter

from qwsync.core.bench import Bench, Details, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import Fields
from qwsync.core.marks import HISTORY_OPTIONS, import_mark
from qwsync.core.versions import require_known_version
from qwsync.plan.changes import (
    NO_UNKNOWN_KEYS,
    Change,
    CreateQuestion,
    CreateSubject,
    EditQuestion,
    Plan,
    QuestionChange,
)

FORMAT_VERSION = 2
_CHANGES_PER_ROW = 1000
_NO_POSITION = -1  # of a question that version 1 or WordPress's importer created
# qwsync's WXR files of version 1 gave each draft a GMT date before this one.
_FIRST_REAL_DATE = "2024"
_T = TypeVar("_T")


class PlanEvent(NamedTuple):
    position: int  # of the change in its plan
    state: str  # begun, done, undoing or undone
    target: int  # the post or term
    key: str = ""  # the import key of a created question


class PlanHeader(NamedTuple):
    plan: Plan  # without changes
    counts: dict[str, int]  # of its changes, by kind
    applied_in: str | None  # the Origin.database of the first run


class DeletedQuestion(NamedTuple):
    post_id: int
    key: str


@dataclass(frozen=True)
class LogEntry:
    """Of a plan that version 1 applied, only the id, the counts and a creation's time are known."""

    id: str
    applied_at: datetime | None
    command: str | None
    counts: dict[str, int]  # of the changes that were made, by kind
    planned: int | None
    rolled_back: bool


@dataclass
class _StoredPlan:
    header: str = ""
    changes: dict[int, str] = field(default_factory=dict)  # by row number
    events: dict[int, PlanEvent] = field(default_factory=dict)  # each change's last, oldest first
    applied_at: datetime | None = None


class _DamagedHistoryError(QwsyncError):
    pass


class SiteHistory:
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
                for position, state, target, *key in map(str.split, lines):
                    event = PlanEvent(int(position), state, int(target), *key)
                    self._events.append((plan_id, event))
                    if event.position != _NO_POSITION:
                        stored = self._plans[plan_id]
                        stored.events[event.position] = event
                        stored.applied_at = stored.applied_at or _utc(int(time))
            case ["plan" | "changes" | "log", *_]:
                raise ValueError(name)

    def events(self, plan_id: str) -> Mapping[int, PlanEvent]:
        """The last event of each change that has one, by its position."""
        return self._plans[plan_id].events if plan_id in self._plans else {}

    def header(self, plan_id: str) -> PlanHeader | None:
        stored = self._plans.get(plan_id)
        return _unpacked(stored.header, _header_type()) if stored and stored.header else None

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

    def log(self) -> list[LogEntry]:
        """The plans that wrote anything, newest first."""
        entries = {entry.id: entry for entry in self._log_from_marks()}
        for plan_id in dict.fromkeys(plan_id for plan_id, _ in self._events):
            if (plan := self._whole_plans.get(plan_id)) and (events := self.events(plan_id)):
                made = [(plan.changes[at], event.state) for at, event in events.items()]
                states = {state for change, state in made if change.inverse()}
                entries[plan_id] = LogEntry(
                    id=plan_id,
                    applied_at=self._plans[plan_id].applied_at,
                    command=plan.command,
                    counts=dict(Counter(change.kind for change, _ in made)),
                    planned=len(plan.changes),
                    rolled_back=states == {"undone"},
                )
        return list(reversed(entries.values()))

    def _log_from_marks(self) -> Iterator[LogEntry]:
        created: dict[str, list[Post]] = defaultdict(list)
        for post in self._bench.posts:
            if mark := import_mark(post.guid):
                created[mark.plan_id].append(post)
        edited = Counter(plan_id for _, plan_id in self._details.undo_marks)
        for plan_id in (*created, *(edited.keys() - created.keys())):
            posts = created[plan_id]
            if self.events(plan_id) and plan_id in self._whole_plans:
                continue
            dates = [self._details.dates.get(post.id) for post in posts]
            times = [one.created_gmt for one in dates if one and one.created_gmt > _FIRST_REAL_DATE]
            counts = {"create question": len(posts), "edit question": edited[plan_id]}
            yield LogEntry(
                id=plan_id,
                applied_at=datetime.fromisoformat(f"{min(times)}Z") if times else None,
                command=None,
                counts={kind: count for kind, count in counts.items() if count},
                planned=None,
                rolled_back=not edited[plan_id] and all(map(is_rolled_back, posts)),
            )

    def options_for(self, plan: Plan) -> dict[str, str]:
        """The rows that the site still lacks of a plan that is about to be written."""
        stored, options = self._plans.get(plan.id, _StoredPlan()), {}
        for number, start in enumerate(range(0, len(plan.changes), _CHANGES_PER_ROW)):
            if number not in stored.changes:
                changes = plan.changes[start : start + _CHANGES_PER_ROW]
                options[f"changes_{plan.id}_{number}"] = _packed(changes, _changes_type())
        if not stored.header:
            header = PlanHeader(
                replace(plan, changes=[], set_aside=[], forecast={}),
                dict(Counter(change.kind for change in plan.changes)),
                self._bench.origin.database,
            )
            options[f"plan_{plan.id}"] = f"{FORMAT_VERSION} {_packed(header, _header_type())}"
        if unlogged := list(self._unlogged_creations()):
            options[f"log_0_{self.length}"] = "\n".join(["0", *unlogged])
        return {HISTORY_OPTIONS + name: value for name, value in options.items()}

    def _unlogged_creations(self) -> Iterator[str]:
        """Only their own posts tell of these imports, and an editor may delete those."""
        for post in self._bench.posts:
            mark = import_mark(post.guid)
            if mark and post.written and not post.rolled_back and mark.key not in self._creations:
                yield f"{_NO_POSITION} done {post.id} {mark.key}"

    @cached_property
    def _creations(self) -> dict[str, PlanEvent]:
        return {event.key: event for _, event in self._events if event.key}

    @cached_property
    def deleted(self) -> dict[str, DeletedQuestion]:
        """By import key: questions that were imported, not rolled back, and are gone."""
        marks = (import_mark(post.guid) for post in self._bench.posts)
        present = {mark.key for mark in marks if mark}
        return {
            key: DeletedQuestion(event.target, key)
            for key, event in self._creations.items()
            if event.state == "done" and key not in present
        }

    def was_published(self, post: Post) -> bool:
        """WordPress sets a post's GMT date when it first stops being a draft."""
        dates = self._details.dates.get(post.id)
        is_dated = dates is not None and dates.created_gmt > _FIRST_REAL_DATE
        return is_dated or (post.written is not None and post.written.was_published)

    def creations(self) -> list[tuple[str, int]]:
        """Each plan's id with each post that it created, whether or not that was undone."""
        return [(plan_id, event.target) for plan_id, event in self._events if event.key]

    def changes_to(self, post_id: int) -> list[tuple[str, QuestionChange]]:
        """With their plans' ids, the changes that stand: oldest first, and with today's slugs."""
        return self._changes_by_post.get(post_id, [])

    @cached_property
    def _changes_by_post(self) -> dict[int, list[tuple[str, QuestionChange]]]:
        by_post: dict[int, list[tuple[str, QuestionChange]]] = defaultdict(list)
        for plan_id, event in self._events:
            plan = self._whole_plans.get(plan_id)
            if plan and event.state == "done" and self.events(plan_id).get(event.position) is event:
                change = plan.changes[event.position]
                if isinstance(change, CreateQuestion):
                    by_post[event.target].clear()  # of an earlier life, which a rollback ended
                if isinstance(change, QuestionChange):
                    current = _with_slugs(change, self._new_slugs[plan_id])
                    by_post[event.target].append((plan_id, current))
        return by_post

    @cached_property
    def former_slugs(self) -> dict[str, str]:
        """Today's slug for each one that a plan knew, and that has changed since."""
        return {old: new for slugs in self._new_slugs.values() for old, new in slugs.items()}

    @cached_property
    def _new_slugs(self) -> dict[str, dict[str, str]]:
        today = self._bench.slug_by_id
        return {
            plan_id: {
                slug: today[term_id]
                for slug, term_id in self.term_ids(plan).items()
                if today.get(term_id, slug) != slug
            }
            for plan_id, plan in self._whole_plans.items()
        }

    def term_ids(self, plan: Plan) -> dict[str, int]:
        """Those of the plan, and those that its new subjects got."""
        events = self.events(plan.id)
        created = {
            change.slug: events[at].target
            for at, change in enumerate(plan.changes)
            if isinstance(change, CreateSubject) and at in events and events[at].target
        }
        return plan.term_ids | created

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


def is_rolled_back(post: Post) -> bool:
    """As good as absent: creating its record again brings it back."""
    return post.status == "trash" and post.rolled_back is not None


def is_present(post: Post) -> bool:
    return post.status != "auto-draft" and not is_rolled_back(post)


def _with_slugs(change: QuestionChange, new_slugs: Mapping[str, str]) -> QuestionChange:
    def renamed(fields: Fields) -> Fields:
        slugs = sorted(new_slugs.get(slug, slug) for slug in fields.subjects)
        return replace(fields, subjects=tuple(slugs))

    if not new_slugs:
        return change
    if isinstance(change, EditQuestion):
        change = replace(change, before=renamed(change.before))
    return replace(change, after=renamed(change.after))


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
