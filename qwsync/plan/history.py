"""What the plans that a site stores tell of its questions and subjects, even of deleted ones."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from qwsync.core.bench import Post
from qwsync.core.fields import Fields
from qwsync.core.marks import HISTORY_OPTIONS, import_mark
from qwsync.plan.changes import (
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
from qwsync.plan.stored import NO_POSITION, PlanEvent, StoredPlans

# qwsync's WXR files of version 1 gave each draft a GMT date before this one.
FIRST_REAL_DATE = "2024"
# The command of a plan that version 1 applied, rebuilt from the marks that it left.
FROM_MARKS = "(from marks)"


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


class SiteHistory(StoredPlans):
    def options_for(self, plan: Plan) -> dict[str, str]:
        """The rows that the site still lacks of a plan that is about to be written."""
        options = {}
        if unlogged := list(self._unlogged_creations()):
            options[f"log_0_{secrets.token_hex(6)}"] = "\n".join(["0", *unlogged])
        if plan.command != FROM_MARKS:
            options |= self._copy_of(plan)
        return {HISTORY_OPTIONS + name: value for name, value in options.items()}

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
