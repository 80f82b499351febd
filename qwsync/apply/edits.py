"""The steps that edit a question's fields, and that take the edit back."""

from dataclasses import replace

from qwsync.apply.questions import (
    as_stored,
    difference,
    done_if_indexed,
    lapsed_reason,
    new_live_copy,
    without_half_written,
)
from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import Step, Task, judge, note
from qwsync.core.bench import Post
from qwsync.core.fields import CONTENT, FIELDS, Fields, changed_fields
from qwsync.core.marks import WRITTEN_META
from qwsync.core.merge import base_of, merge
from qwsync.core.words import listed
from qwsync.plan.changes import (
    EditQuestion,
    NeverPublished,
    RevertQuestion,
)
from qwsync.plan.stored import event_detail

# A rollback takes back all of these or none: an old stem with an editor's choices is no question.
_ASKED = {"stem", "type", "choices"}
_SHOWN = ("status", "stem", "choices", "lang")  # which make a question a live duplicate, or not


@judge.register
def _edit(change: EditQuestion, position: int, view: PlanOnSite) -> Step:
    post, names = view.site.posts.get(change.post_id), change.names
    state = _progress(change, position, view)
    if post is None:
        return Step("edited" if state == "done" else "stale", "it was deleted")
    now = view.fields(post)
    if state == "begun" and _was_cut_short(post, change.before, names, position, view):
        now = without_half_written(now, change.before, change.after, names)
        if why := difference(now, change.before, names):
            return Step("stale", f"it was edited ({why})")
        return _editing(change, post, view, is_resumed=True)
    if not changed_fields(now, change.after, names) and (names or state == "done"):
        is_ours = state in ("begun", "done")
        return done_if_indexed(
            post, view, note(view, position, "done" if is_ours else "agreed", post.id)
        )
    if state in ("begun", "done", "agreed"):
        if not changed_fields(now, change.before, names):
            return Step("stale", "it was changed back on the site")
        return Step("edited", difference(now, change.after, names))
    # A plan of version 1 knows no title or source, and neither bears on the other fields.
    if why := difference(now, change.before, {*CONTENT, "status", *names}):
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
    is_half = without_half_written(now, change.before, change.after, names) != now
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
        as_stored(wanted, names, view) | {"is_resumed": is_resumed},
        event="done",
        row_hash=view.site.row_hash(post),
    )
    if change.before.status == "publish" and set(names).intersection(_SHOWN):
        # A rollback may bring it back beside these copies, but beside no later one.
        task.detail = event_detail(live=_live_copies(change.before, post, view))
    if why := lapsed_reason(change, None if is_resumed else post, view, task):
        return Step("stale", why)
    return Step("pending", difference(now, change.after, names) or "it is not saved", task)


def _live_copies(fields: Fields, post: Post, view: PlanOnSite) -> list[int]:
    copies = (one for one in view.site.copies_of(fields) if one is not post)
    return [one.id for one in copies if one.status == "publish"]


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
        now = without_half_written(now, change.after, change.before, names)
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
    if shows_anew and live is not None and (copy := new_live_copy(wanted, live, view, task)):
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
        return Step("edited", difference(now, change.before, names))
    return done_if_indexed(post, view, note(view, position, "undone", post.id))


def _reverting(
    change: EditQuestion, post: Post, wanted: Fields, names: list[str], view: PlanOnSite
) -> Task:
    """The undo mark has what `before` can't: the stored bytes of a field that was broken."""
    values = as_stored(wanted, names, view)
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
