"""What the steps for questions share: comparing fields, checking reasons, and the stored form."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import Step, Task
from qwsync.core.bench import Post
from qwsync.core.fields import FIELDS, Fields, changed_fields
from qwsync.match.keys import text_key
from qwsync.plan.changes import (
    NeverPublished,
    NoLiveCopy,
    QuestionChange,
    StaysPublished,
)
from qwsync.plan.likeness import identity_of


def as_stored(fields: Fields, names: Collection[str], view: PlanOnSite) -> dict[str, Any]:
    """The named fields as WordPress holds them. A meta value of None removes the key."""
    stored: dict[str, Any] = {"columns": {}, "meta": {}, "terms": {}}
    for field in (FIELDS[name] for name in names):
        for attribute, key in field.keys.items():
            value: Any = (
                field.texts(fields) if field.stored_as == "terms" else getattr(fields, attribute)
            )
            if attribute == "correct_idx" and value is not None:
                value += view.site.plugin.correct_idx_base
            stored[field.stored_as][key] = value
    # The title is a copy of the stem or a label. With a label, the content must hold the stem.
    if "title" in names or ("stem" in names and fields.title is None):
        title = fields.stem if fields.title is None else fields.title
        stored["columns"] |= {"post_content": fields.stem, "post_title": title}
    return stored


def difference(now: Fields, expected: Fields, names: Iterable[str]) -> str:
    differing = changed_fields(now, expected, [name for name in FIELDS if name in names])
    if "status" in differing:
        return f"its status is {now.status}, not {expected.status}"
    return f"it differs from the plan in: {', '.join(differing)}" if differing else ""


def without_half_written(now: Fields, start: Fields, end: Fields, names: Iterable[str]) -> Fields:
    """Puts each field that is on its way from `start` to `end` back to `start`.

    Without transactions a kill can come between two meta rows, or between two term links.
    """
    for field in (FIELDS[name] for name in names):
        if field.name == "subjects":
            old, new = set(start.subjects), set(end.subjects)
            is_between = old & new <= set(now.subjects) <= old | new
        else:
            # Two difficulties read as none, and so does a key beyond the other version's choices.
            is_between = all(
                getattr(now, part) in (getattr(start, part), getattr(end, part))
                or (getattr(now, part) is None and part in ("difficulty", "correct_idx"))
                for part in field.keys
            )
        if is_between:
            now = field.with_value(now, field.value(start))
    return now


def done_if_indexed(post: Post, view: PlanOnSite, noted: Task | None) -> Step:
    """For a post whose fields are right."""
    fault = view.site.index_fault(post)
    if not fault:
        return Step("done", task=noted, post_id=post.id)
    task = replace(
        noted or Task("", target=post.id), operation="save_question", tally="saved_again"
    )
    task.row_hash = view.site.row_hash(post)
    return Step("pending", fault, task, post.id)


def lapsed_reason(change: QuestionChange, post: Post | None, view: PlanOnSite, task: Task) -> str:
    """Why one of a change's conditions no longer holds. Those that do are added to the task."""
    for need in change.needs:
        match need:
            case StaysPublished(kept_id):
                kept = view.site.posts.get(kept_id)
                if kept is None or kept.status != "publish":
                    return f"post {kept_id}, the copy to keep, is no longer published"
                if not _still_asks(view.fields(kept), need, change.after):
                    return f"post {kept_id}, the copy to keep, now asks another question"
                task.is_published[kept_id] = task.rests_on_others = True
            case NeverPublished() if post and post.title is not None:
                return "it was retitled on the site"
            case NeverPublished() if post and view.site.history.was_published(post):
                return "it was published and withdrawn on the site"
            case NoLiveCopy(known):
                if copy := new_live_copy(change.after, known, view, task):
                    return f"the same question has been published as post {copy.id}"
    return ""


def _still_asks(kept: Fields, need: StaysPublished, withdrawn: Fields) -> bool:
    """A plan of version 1 withdrew only exact duplicates, and noted nothing of the kept copy."""
    if need.stem is None:
        return identity_of(kept).matches(identity_of(withdrawn))
    planned = (need.stem, need.answer, need.lang)
    return all(
        then is None or text_key(then) == text_key(now or "")
        for then, now in zip(planned, (kept.stem, kept.answer, kept.lang), strict=True)
    )


def new_live_copy(
    fields: Fields, known: Collection[int], view: PlanOnSite, task: Task
) -> Post | None:
    """The plan has reckoned with the copies that it knows, and with those that it publishes."""
    task.rests_on_others = True
    for copy in view.site.copies_of(fields):
        edit = view.edits.get(copy.id)
        planned = edit and (edit.after if view.command == "apply" else edit.before)
        is_planned = view.created(copy) or (planned and planned.status == "publish")
        if copy.id != task.target and copy.id not in known and not is_planned:
            if copy.status == "publish":
                return copy
            task.is_published[copy.id] = False
    return None
