"""What a site remembers of the plans applied to it. It is kept in options that never autoload:

    qwsync_plan_ID        the plan without its changes
    qwsync_changes_ID_N   its changes, a thousand to a row
    qwsync_log_ID_X       what became of one batch of them: the time, then a line for each event
    qwsync_subject_ID_T   the rows of term T before the plan renamed or deleted it, for PHP

The first two are compressed JSON in base64, which no character set or search-and-replace harms.
An event reads `POSITION STATE TARGET [KEY] [NAME=VALUE]...`: see PlanEvent.
"""

import base64
import binascii
import secrets
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Literal, NamedTuple, TypeVar, get_args

from pydantic import TypeAdapter

from qwsync.core.bench import Bench, Details, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS, Fields
from qwsync.core.marks import HISTORY_OPTIONS, import_mark
from qwsync.core.versions import require_known_version
from qwsync.plan.changes import (
    NO_UNKNOWN_KEYS,
    Change,
    CreateQuestion,
    CreateSubject,
    EditQuestion,
    EditSubject,
    Plan,
    QuestionChange,
    SubjectChange,
    SubjectFields,
)
from qwsync.plan.likeness import ImportKey

FORMAT_VERSION = 2
_CHANGES_PER_ROW = 1000
NO_POSITION = -1  # of a question that version 1 or WordPress's importer created
# qwsync's WXR files of version 1 gave each draft a GMT date before this one.
FIRST_REAL_DATE = "2024"
_T = TypeVar("_T")
# The command of a plan that version 1 applied, rebuilt from the marks that it left.
FROM_MARKS = "(from marks)"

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


class DeletedQuestion(NamedTuple):
    post_id: int
    key: str


@dataclass(frozen=True)
class PlanTouch:
    """A plan that wrote to a post. Of version 1, only what the post's marks tell is known."""

    id: str
    action: Literal["created", "changed"]
    applied_at: datetime | None = None
    command: str | None = None
    rolled_back: bool = False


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

    def options_for(self, plan: Plan) -> dict[str, str]:
        """The rows that the site still lacks of a plan that is about to be written."""
        stored, options = self._plans.get(plan.id, _StoredPlan()), {}
        if unlogged := list(self._unlogged_creations()):
            options[f"log_0_{secrets.token_hex(6)}"] = "\n".join(["0", *unlogged])
        if plan.command != FROM_MARKS:
            options |= self._copy_of(plan, stored)
        return {HISTORY_OPTIONS + name: value for name, value in options.items()}

    def _copy_of(self, plan: Plan, stored: _StoredPlan) -> dict[str, str]:
        options = {}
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

    def _unlogged_creations(self) -> Iterator[str]:
        """Only their own posts tell of these imports, and an editor may delete those."""
        for post in self._bench.posts:
            mark = import_mark(post.guid)
            if mark is None or post.written is None or is_rolled_back(post):
                continue
            event = self._creations.get(mark.key)
            if event is None or event.state == "undone":  # or an editor has restored it since
                yield f"{NO_POSITION} done {post.id} {mark.key}"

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
            if event.state != "undone" and key not in present
        }

    def has_logged(self, key: str) -> bool:
        return key in self._creations

    def deletion_of(self, key: str) -> DeletedQuestion | None:
        """The deleted question that had this import key, or else this text under another id."""
        return self.deleted.get(key) or self._deleted_by_text.get(ImportKey.parse(key).content)

    @cached_property
    def _deleted_by_text(self) -> dict[str, DeletedQuestion]:
        return {ImportKey.parse(key).content: one for key, one in self.deleted.items()}

    def was_published(self, post: Post) -> bool:
        """WordPress sets a post's GMT date when it first stops being a draft."""
        dates = self._details.dates.get(post.id)
        is_dated = dates is not None and dates.created_gmt > FIRST_REAL_DATE
        return is_dated or (post.written is not None and post.written.was_published)

    def creations(self) -> list[tuple[str, int]]:
        """Each plan's id with each post that it created, whether or not that was undone."""
        return [(plan_id, event.target) for plan_id, event in self._events if event.key]

    def touches(self, post_ids: Collection[int]) -> dict[int, list[PlanTouch]]:
        """By post, oldest first. No plan's changes are unpacked, which keeps it quick."""
        found: dict[int, dict[str, PlanTouch]] = {post_id: {} for post_id in post_ids}
        for post in self._bench.posts:
            if post.id in found and (mark := import_mark(post.guid)):
                touch = PlanTouch(mark.plan_id, "created", rolled_back=is_rolled_back(post))
                found[post.id][mark.plan_id] = touch
        for plan_id, event in self._events:
            header = self.header(plan_id) if event.target in found else None
            if (
                header
                and event.position in header.positions_of_questions
                and event.state != "agreed"
            ):
                found[event.target][plan_id] = PlanTouch(
                    plan_id,
                    "created" if event.key else "changed",
                    self._plans[plan_id].applied_at,
                    header.plan.command,
                    event.state == "undone",
                )
        for post_id, plan_id in self._details.undo_marks:
            found.get(post_id, {}).setdefault(plan_id, PlanTouch(plan_id, "changed"))
        return {post_id: list(by_plan.values()) for post_id, by_plan in found.items()}

    def changes_to(self, post_id: int) -> list[tuple[str, QuestionChange]]:
        """With their plans' ids, the changes that stand: oldest first, and with today's slugs."""
        return self._changes_by_post.get(post_id, [])

    @cached_property
    def _changes_by_post(self) -> dict[int, list[tuple[str, QuestionChange]]]:
        by_post: dict[int, list[tuple[str, QuestionChange]]] = defaultdict(list)
        for plan_id, target, change in self._standing():
            if isinstance(change, CreateQuestion):
                by_post[target].clear()  # of an earlier life, which a rollback ended
            if isinstance(change, QuestionChange):
                by_post[target].append((plan_id, _with_slugs(change, self._new_slugs[plan_id])))
        return by_post

    def subject_changes(self) -> Iterator[tuple[str, int, SubjectChange]]:
        """As `changes_to`, for all subjects: each with its plan's id and its term."""
        for plan_id, target, change in self._standing():
            if isinstance(change, SubjectChange):
                yield plan_id, target, _with_parents(change, self._new_slugs[plan_id])

    def _standing(self) -> Iterator[tuple[str, int, Change]]:
        for plan_id, event in self._events:
            plan = self._whole_plans.get(plan_id)
            # A created post is whole from its first event until it is undone.
            stands = event.state != "undone" if event.key else event.state in ("done", "agreed")
            if plan and stands and self.events(plan_id).get(event.position) is event:
                yield plan_id, event.target, plan.changes[event.position]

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


def _with_parents(change: SubjectChange, new_slugs: Mapping[str, str]) -> SubjectChange:
    def moved(fields: SubjectFields) -> SubjectFields:
        return replace(fields, parent=new_slugs.get(fields.parent or "", fields.parent))

    if isinstance(change, EditSubject):
        return replace(change, before=moved(change.before), after=moved(change.after))
    if isinstance(change, CreateSubject):
        return replace(change, after=moved(change.after))
    return change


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
