"""The steps that create, edit, remove and revert a question."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import Step, Task, judge, note
from qwsync.core.bench import Post
from qwsync.core.fields import CONTENT, FIELDS, Fields, changed_fields, post_digest
from qwsync.core.marks import WRITTEN_META, ImportMark, WrittenMark
from qwsync.core.merge import base_of, merge
from qwsync.core.words import listed
from qwsync.match.keys import text_key
from qwsync.plan.changes import (
    CreateQuestion,
    DeletedBefore,
    EditQuestion,
    NeverPublished,
    NoLiveCopy,
    QuestionChange,
    RemoveQuestion,
    RevertQuestion,
    StaysPublished,
)
from qwsync.plan.history import FROM_MARKS, event_detail, is_rolled_back

_EMPTY = Fields("", None, (), None, "", None, None, ())
# A rollback takes back all of these or none: an old stem with an editor's choices is no question.
_ASKED = {"stem", "type", "choices"}
_SHOWN = ("status", "stem", "choices", "lang")  # which make a question a live duplicate, or not


@judge.register
def _create(change: CreateQuestion, position: int, view: PlanOnSite) -> Step:
    posts = view.site.imported.get(change.key, [])
    present = [post for post in posts if not is_rolled_back(post)]
    if other := next((post for post in present if not view.created(post)), None):
        return Step("stale", f"another plan has created it as post {other.id}")
    if not present:
        deleted = _deleted_by_an_editor(change, position, view)
        return deleted or _creation(change, view, posts[0] if posts else None)
    post, *copies = [post for post in present if post.status != "trash"] or present[:1]
    if copies:
        return Step("edited", f"post {copies[0].id} is a copy of it", post_id=post.id)
    now = view.fields(post)
    if post.written is None and _is_half_made(now, change.after):
        return _creation(change, view, post)
    if why := _difference(now, change.after, FIELDS):
        return Step("edited", why, post_id=post.id)
    return _indexed(post, view, note(view, position, "done", post.id, change.key))


def _deleted_by_an_editor(change: CreateQuestion, position: int, view: PlanOnSite) -> Step | None:
    deleted = view.site.history.deletion_of(change.key)
    if deleted and DeletedBefore(deleted.post_id) not in change.needs:
        why = f"it was imported as post {deleted.post_id}, which was deleted on the site"
        return Step("edited" if view.state_of(position) == "done" else "stale", why)
    # Version 1 logged nothing on the site, so only the journal tells that the post was there.
    was_whole = view.last_run is not None and view.last_run.applied_all
    is_known = change.key in view.site.imported or view.site.history.has_logged(change.key)
    if was_whole and not is_known and view.has_marks:
        return Step("edited", "it was imported, and then deleted on the site")
    return None


def _creation(change: CreateQuestion, view: PlanOnSite, reused: Post | None) -> Step:
    """`reused` is a post that a killed run left unfinished, or that a rollback trashed."""
    after = change.after
    known = {one for need in change.needs if isinstance(need, NoLiveCopy) for one in need.known}
    for copy in view.site.copies_of(after):
        if not (copy.id in known or copy.id in view.edits or view.created(copy)):
            return Step("stale", f"the same question has appeared as post {copy.id}")
    values = _stored(after, FIELDS, view) | {
        "written": WrittenMark(after.digest, after.status == "publish").text,
        "guid": ImportMark(change.key, view.plan.id).guid,
        # WordPress would try one numbered slug after another for posts with equal titles.
        "slug": f"question-{change.key[:16]}",
    }
    task = Task("create_question", "created", 0, values, "done", change.key, rests_on_others=True)
    if reused:
        task.target, task.row_hash = reused.id, view.site.row_hash(reused)
    if why := _lapsed_reason(change, reused, view, task):
        return Step("stale", why)
    return Step("pending", "it is not on the site", task, reused.id if reused else None)


@judge.register
def _edit(change: EditQuestion, position: int, view: PlanOnSite) -> Step:
    post, names = view.site.posts.get(change.post_id), change.names
    state = _progress(change, position, view)
    if post is None:
        return Step("edited" if state == "done" else "stale", "it was deleted")
    now = view.fields(post)
    if state == "begun" and _was_cut_short(post, change.before, names, position, view):
        now = _without_half_written(now, change.before, change.after, names)
        if why := _difference(now, change.before, names):
            return Step("stale", f"it was edited ({why})")
        return _editing(change, post, view, is_resumed=True)
    if not changed_fields(now, change.after, names) and (names or state == "done"):
        is_ours = state in ("begun", "done")
        return _indexed(post, view, note(view, position, "done" if is_ours else "agreed", post.id))
    if state in ("begun", "done", "agreed"):
        if not changed_fields(now, change.before, names):
            return Step("stale", "it was changed back on the site")
        return Step("edited", _difference(now, change.after, names))
    # A plan of version 1 knows no title or source, and neither bears on the other fields.
    if why := _difference(now, change.before, {*CONTENT, "status", *names}):
        return Step("stale", f"it was edited ({why})")
    return _editing(change, post, view, is_resumed=False)


def _progress(change: EditQuestion, position: int, view: PlanOnSite) -> str | None:
    """The last event, or else what the post's undo mark tells, which is all that version 1 left."""
    state = view.state_of(position)
    if state not in (None, "undone") or (change.post_id, view.plan.id) not in view.site.undo_marks:
        return state
    now, names = view.fields(view.site.posts[change.post_id]), change.names
    if not changed_fields(now, change.before, names):
        was_killed = view.last_run is not None and view.last_run.tally is None
        return "begun" if was_killed and not view.site.has_transactions else "done"
    is_half = _without_half_written(now, change.before, change.after, names) != now
    is_whole = not changed_fields(now, change.after, names)
    return "begun" if is_half and not is_whole and not view.site.has_transactions else "done"


def _was_cut_short(
    post: Post, start: Fields, names: list[str], position: int, view: PlanOnSite
) -> bool:
    """Of a write that began. If the post was saved since and is as before, an editor undid it."""
    event = view.events.get(position)
    modified = view.site.details.dates[post.id].modified_gmt.replace(" ", "T")
    was_saved = event is not None and event.modified not in (None, modified)
    return not was_saved or bool(changed_fields(view.fields(post), start, names))


def _editing(change: EditQuestion, post: Post, view: PlanOnSite, is_resumed: bool) -> Step:
    names, now = change.names, view.fields(post)
    wanted = change.after if "title" in names else replace(change.after, title=now.title)
    task = Task(
        "edit_question" if names else "save_question",
        ("published" if change.action == "publish" else "updated") if names else "saved_again",
        post.id,
        _stored(wanted, names, view) | {"is_resumed": is_resumed},
        event="done",
        row_hash=view.site.row_hash(post),
    )
    if change.before.status == "publish" and set(names).intersection(_SHOWN):
        # A rollback may bring it back beside these copies, but beside no later one.
        task.detail = event_detail(live=_live_copies(change.before, post, view))
    if why := _lapsed_reason(change, None if is_resumed else post, view, task):
        return Step("stale", why)
    return Step("pending", _difference(now, change.after, names) or "it is not saved", task)


def _lapsed_reason(change: QuestionChange, post: Post | None, view: PlanOnSite, task: Task) -> str:
    """Why one of a change's conditions no longer holds. Those that do are added to the task."""
    for need in change.needs:
        match need:
            case StaysPublished(kept_id, stem):
                kept = view.site.posts.get(kept_id)
                if kept is None or kept.status != "publish":
                    return f"post {kept_id}, the copy to keep, is no longer published"
                if text_key(kept.stem) != text_key(stem or change.after.stem):
                    return f"post {kept_id}, the copy to keep, now asks another question"
                task.is_published[kept_id] = task.rests_on_others = True
            case NeverPublished() if post and post.title is not None:
                return "it was retitled on the site"
            case NeverPublished() if post and view.site.history.was_published(post):
                return "it was published and withdrawn on the site"
            case NoLiveCopy(known):
                if copy := _new_live_copy(change.after, known, view, task):
                    return f"the same question has been published as post {copy.id}"
    return ""


def _live_copies(fields: Fields, post: Post, view: PlanOnSite) -> list[int]:
    copies = (one for one in view.site.copies_of(fields) if one is not post)
    return [one.id for one in copies if one.status == "publish"]


def _new_live_copy(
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


@judge.register
def _remove(inverse: RemoveQuestion, position: int, view: PlanOnSite) -> Step:
    change, state = inverse.undoes, view.state_of(position)
    own = [post for post in view.site.imported.get(change.key, ()) if view.created(post)]
    if not own:
        if state is None:
            return Step("never applied")
        # Where an editor deleted it, the history must go on saying so.
        is_ours, post_id = state == "undoing", view.events[position].target
        return Step(
            "done", task=note(view, position, "undone", post_id, change.key) if is_ours else None
        )
    # A plugin that copies a post copies its guid too. The first is the plan's.
    post, *copies = own
    if post.status == "trash":
        if copy := next((one for one in copies if one.status != "trash"), None):
            return Step("edited", f"post {copy.id} is a copy of it", post_id=post.id)
        noted = note(view, position, "undone", post.id, change.key) if post.rolled_back else None
        return _indexed(post, view, noted)
    if why := _edit_since_creation(post, change, state, view):
        return Step("edited", why, post_id=post.id)
    tally = "trashed" if view.site.has_trash else "deleted"
    values = {"may_delete": not view.site.has_trash}
    task = Task("remove_question", tally, post.id, values, "undone", change.key)
    task.row_hash = view.site.row_hash(post)
    return Step("pending", "it is not in the trash", task, post.id)


def _edit_since_creation(
    post: Post, change: CreateQuestion, state: str | None, view: PlanOnSite
) -> str:
    now, site = view.fields(post), view.site
    is_being_deleted = state == "undoing" and not site.has_trash
    if (post.written is None or is_being_deleted) and _is_half_made(now, change.after):
        return ""
    if view.plan.command == FROM_MARKS:
        is_as_marked = post.written and post.written.digest == post_digest(site.bench, post)
        if not is_as_marked or post.id in site.marked_posts:
            return "it was changed since, as far as its marks tell without the plan file"
    # A subject that someone has deleted since is no edit of its questions.
    planned = replace(change.after, subjects=tuple(filter(view.has_subject, change.after.subjects)))
    if why := _difference(now, planned, FIELDS):
        return why
    # Without transactions, a kill between the mark and the trashing looks the same.
    was_killed = state == "undoing" or (state is None and not site.has_transactions)
    return (
        "it was restored from the trash on the site" if post.rolled_back and not was_killed else ""
    )


@judge.register
def _revert(inverse: RevertQuestion, position: int, view: PlanOnSite) -> Step:
    change, event = inverse.undoes, view.events.get(position)
    post, state = view.site.posts.get(change.post_id), _progress(change, position, view)
    if post is None:
        return Step("never applied") if state is None else Step("edited", "it was deleted")
    if (post.id, view.plan.id) not in view.site.undo_marks:
        return _without_undo_mark(change, post, position, view)
    names = list(event.left) if event and event.left else change.names
    now = view.fields(post)
    if state == "begun" or (
        state == "undoing" and _was_cut_short(post, change.after, names, position, view)
    ):
        now = _without_half_written(now, change.after, change.before, names)
    merged = merge(base_of(change.after, names), change.before, now, names)
    left = set(merged.conflicts)
    if _ASKED & left:
        left |= _ASKED.intersection(names)
    if not all(
        _will_have_subject(slug, view) for slug in {*merged.fields.subjects} - {*now.subjects}
    ):
        left.add("subjects")
    reverted = [name for name in changed_fields(now, merged.fields) if name not in left]
    wanted = now
    for name in reverted:
        wanted = FIELDS[name].with_value(wanted, FIELDS[name].value(merged.fields))
    task = _reverting(change, post, wanted, reverted, view)
    live = event.live if event else None
    task.values["detail_so_far"] = event_detail(live=live, left=names)
    shows_anew = wanted.status == "publish" and set(reverted).intersection(_SHOWN)
    if shows_anew and live is not None and (copy := _new_live_copy(wanted, live, view, task)):
        return Step("edited", f"the same question has since been published as post {copy.id}")
    if not left:
        task.values["meta_to_restore"].append(WRITTEN_META)  # Version 1 moved it with an edit.
        task.values["is_last"] = True
        return Step("pending", "it is not restored", task)
    kept = [name for name in names if name in left]
    task.event, task.detail = "partly", event_detail(live=live, left=kept)
    why = f"its {listed(kept)} changed on the site since"
    return Step("edited", why, task if reverted or state == "undoing" else None)


def _without_undo_mark(change: EditQuestion, post: Post, position: int, view: PlanOnSite) -> Step:
    state, now, names = view.state_of(position), view.fields(post), change.names
    if state in (None, "agreed", "begun"):
        if not changed_fields(now, change.after, names):
            return Step("edited", "someone else made the same change on the site")
        noted = note(view, position, "undone", post.id) if state == "begun" else None
        return Step("never applied", task=noted)
    merged = merge(base_of(change.after, names), change.before, now, names)
    if merged.conflicts or merged.fields != now:
        return Step("edited", _difference(now, change.before, names))
    return _indexed(post, view, note(view, position, "undone", post.id))


def _reverting(
    change: EditQuestion, post: Post, wanted: Fields, names: list[str], view: PlanOnSite
) -> Task:
    """The undo mark has what `before` can't: the stored bytes of a field that was broken."""
    values = _stored(wanted, names, view)
    has_old_text = (wanted.stem, wanted.title) == (change.before.stem, change.before.title)
    values |= {
        "columns_to_restore": list(values["columns"]) if has_old_text else [],
        "meta_to_restore": list(values["meta"]),
        "was_never_published": NeverPublished() in change.needs,
        "is_last": False,
    }
    task = Task("revert_question", "restored" if names else None, post.id, values, "undone")
    task.row_hash = view.site.row_hash(post)
    return task


def _will_have_subject(slug: str, view: PlanOnSite) -> bool:
    if view.has_subject(slug):
        return True
    is_free = slug not in view.site.bench.slug_by_id.values()
    return is_free and slug in view.deleted_slugs


def _indexed(post: Post, view: PlanOnSite, noted: Task | None) -> Step:
    """For a post whose fields are right."""
    fault = view.site.index_fault(post)
    if not fault:
        return Step("done", task=noted, post_id=post.id)
    task = replace(
        noted or Task("", target=post.id), operation="save_question", tally="saved_again"
    )
    task.row_hash = view.site.row_hash(post)
    return Step("pending", fault, task, post.id)


def _stored(fields: Fields, names: Collection[str], view: PlanOnSite) -> dict[str, Any]:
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


def _difference(now: Fields, expected: Fields, names: Iterable[str]) -> str:
    differing = changed_fields(now, expected, [name for name in FIELDS if name in names])
    if "status" in differing:
        return f"its status is {now.status}, not {expected.status}"
    return f"it differs from the plan in: {', '.join(differing)}" if differing else ""


def _is_half_made(now: Fields, planned: Fields) -> bool:
    """Whether a post holds nothing but parts of what was planned."""
    return _without_half_written(now, _EMPTY, planned, FIELDS) == _EMPTY


def _without_half_written(now: Fields, start: Fields, end: Fields, names: Iterable[str]) -> Fields:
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
