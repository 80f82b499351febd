"""The steps that create a question, and that remove it again."""

from dataclasses import replace

from qwsync.apply.questions import (
    as_stored,
    difference,
    done_if_indexed,
    lapsed_reason,
    without_half_written,
)
from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import Step, Task, judge, note
from qwsync.core.bench import Post
from qwsync.core.fields import FIELDS, Fields, post_digest
from qwsync.core.marks import ImportMark, WrittenMark
from qwsync.plan.changes import (
    CreateQuestion,
    DeletedBefore,
    NoLiveCopy,
    RemoveQuestion,
)
from qwsync.plan.history import FROM_MARKS, is_rolled_back

_EMPTY = Fields("", None, (), None, "", None, None, ())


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
    is_withdrawn = post.status == "draft" and view.site.history.was_published(post)
    if post.written is None and not is_withdrawn and _is_half_made(now, change.after):
        return _creation(change, view, post)
    if why := difference(now, change.after, FIELDS):
        return Step("edited", why, post_id=post.id)
    return done_if_indexed(post, view, note(view, position, "done", post.id, change.key))


def _deleted_by_an_editor(change: CreateQuestion, position: int, view: PlanOnSite) -> Step | None:
    deleted = view.site.history.deletion_of(change.key)
    if deleted and DeletedBefore(deleted.post_id) not in change.needs:
        why = f"it was imported as post {deleted.post_id}, which was deleted on the site"
        return Step("stale" if view.state_of(position) in (None, "undone") else "edited", why)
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
    values = as_stored(after, FIELDS, view) | {
        "written": WrittenMark(after.digest, after.status == "publish").text,
        "guid": ImportMark(change.key, view.plan.id).guid,
        # WordPress would try one numbered slug after another for posts with equal titles.
        "slug": f"question-{change.key[:16]}",
    }
    task = Task("create_question", "created", 0, values, "done", change.key, rests_on_others=True)
    if reused:
        task.target, task.row_hash = reused.id, view.site.row_hash(reused)
    if why := lapsed_reason(change, reused, view, task):
        return Step("stale", why)
    return Step("pending", "it is not on the site", task, reused.id if reused else None)


@judge.register
def _remove(inverse: RemoveQuestion, position: int, view: PlanOnSite) -> Step:
    change, state = inverse.undoes, view.state_of(position)
    own = [post for post in view.site.imported.get(change.key, ()) if view.created(post)]
    if not own:
        if state is None:
            return Step("never applied")
        # Where an editor deleted it, the history must go on saying so.
        is_ours, post_id = (
            state == "undoing" and not view.site.has_trash,
            view.events[position].target,
        )
        return Step(
            "done", task=note(view, position, "undone", post_id, change.key) if is_ours else None
        )
    # A plugin that copies a post copies its guid too. The first is the plan's.
    post, *copies = own
    if post.status == "trash":
        if copy := next((one for one in copies if one.status != "trash"), None):
            return Step("edited", f"post {copy.id} is a copy of it", post_id=post.id)
        noted = note(view, position, "undone", post.id, change.key) if post.rolled_back else None
        return done_if_indexed(post, view, noted)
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
    if why := difference(now, planned, FIELDS):
        return why
    # Without transactions, a kill between the mark and the trashing looks the same.
    was_killed = state == "undoing" or (state is None and not site.has_transactions)
    return (
        "it was restored from the trash on the site" if post.rolled_back and not was_killed else ""
    )


def _is_half_made(now: Fields, planned: Fields) -> bool:
    """Whether a post holds nothing but parts of what was planned."""
    return without_half_written(now, _EMPTY, planned, FIELDS) == _EMPTY
