"""The steps that create, rename, move, delete and restore a subject."""

from dataclasses import asdict

from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import Step, Task, judge, note
from qwsync.core.bench import Subject
from qwsync.core.words import listed
from qwsync.plan.changes import (
    CreateSubject,
    DeleteSubject,
    EditSubject,
    RemoveSubject,
    RestoreSubject,
    SubjectFields,
)
from qwsync.plan.stored import EventState


@judge.register
def _create(change: CreateSubject, position: int, view: PlanOnSite) -> Step:
    subject, state = _subject(change.slug, view), view.state_of(position)
    if subject is None and state == "done":
        return Step("edited", "it was deleted on the site")
    if subject is None or state == "begun":
        values = asdict(change.after)
        task = Task(
            "create_subject", "subjects_created", subject.id if subject else 0, values, "done"
        )
        return Step("pending", "it is not on the site", task)
    is_ours = _is_created_by_plan(subject, position, view)
    return Step("done", task=note(view, position, "done" if is_ours else "agreed", subject.id))


@judge.register
def _remove(inverse: RemoveSubject, position: int, view: PlanOnSite) -> Step:
    subject, event = _subject(inverse.slug, view), view.events.get(position)
    if subject is None:
        if event is None or event.state == "agreed":
            return Step("never applied")
        if event.state != "undoing":
            return Step("done", task=note(view, position, "undone", event.target))
    elif not _is_created_by_plan(subject, position, view):
        return Step("done" if event and event.state == "undone" else "never applied")
    change = view.plan.changes[position]
    assert isinstance(change, CreateSubject)
    if subject and _fields(subject, view) != change.after:
        return Step("kept", "it was edited on the site")
    # Whether a question uses it is known only once the rollback has dealt with the questions.
    target = subject.id if subject else view.events[position].target
    task = Task("remove_subject", "subjects_deleted", target, asdict(change.after), "undone")
    return Step("kept", "it is not deleted", task)


def _is_created_by_plan(subject: Subject, position: int, view: PlanOnSite) -> bool:
    event = view.events.get(position)
    if event and event.state in ("begun", "done", "undoing") and event.target in (0, subject.id):
        return True
    return view.site.subject_creators.get(subject.id) == view.plan.id


@judge.register
def _edit(change: EditSubject, position: int, view: PlanOnSite) -> Step:
    """A rollback's change is the plan's own, turned round. Slug, name and parent go one by one."""
    subject, state = _subject(change.slug, view), view.state_of(position)
    is_rollback = view.command == "rollback"
    if is_rollback and state in (None, "agreed"):
        return Step("never applied")
    if subject is None:
        return Step("edited" if is_rollback else "stale", "it was deleted")
    before, after, now = asdict(change.before), asdict(change.after), asdict(_fields(subject, view))
    parts = [part for part in after if before[part] != after[part]]
    waiting = {part: after[part] for part in parts if now[part] == before[part]}
    others = [part for part in parts if now[part] not in (before[part], after[part])]
    is_finished = state in (("undone",) if is_rollback else ("done", "agreed"))
    if is_finished and waiting:
        return Step("edited" if is_rollback else "stale", "it was changed back on the site")
    why = f"its {listed(others)} changed on the site" if others else _obstacle(waiting, view)
    if why and not (is_rollback and waiting and not _obstacle(waiting, view)):
        return Step("edited" if is_rollback or is_finished else "stale", why)

    stale_rows = any(post.id in view.site.drift for post in view.site.filed_under[subject.id])
    holds_slugs = view.site.bench.tables is not None and view.site.bench.tables.holds_slugs
    saves = holds_slugs and "slug" in parts and ("slug" in waiting or stale_rows)
    if not (waiting or saves or state in ("begun", "undoing")):
        event: EventState = "undone" if is_rollback else "done" if state == "done" else "agreed"
        return Step("done", task=note(view, position, event, subject.id))
    values = {"was": now, "set": waiting, "saves_questions": saves, "is_rollback": is_rollback}
    tally = "subjects_restored" if is_rollback else "subjects_updated"
    task = Task("edit_subject", tally, subject.id, values, "undone" if is_rollback else "done")
    if others:
        task.event = "partly"
        return Step("edited", why, task)
    fault = (
        "it is not changed" if waiting else "its questions' rows in the plugin's index are stale"
    )
    return Step("pending", fault, task)


def _obstacle(wanted: dict[str, str | None], view: PlanOnSite) -> str:
    if wanted.get("slug") in view.site.bench.slug_by_id.values():
        return f"another subject has the slug {wanted['slug']}"
    return ""


@judge.register
def _delete(change: DeleteSubject, position: int, view: PlanOnSite) -> Step:
    subject, state = _subject(change.slug, view), view.state_of(position)
    term_id = view.term_ids.get(change.slug, 0)
    values = asdict(change.before) | {"is_resumed": state == "begun"}
    task = Task("delete_subject", "subjects_deleted", term_id, values, "done")
    if subject is None:
        if state == "begun":
            return Step("pending", "it is half deleted", task)
        return Step(
            "done", task=note(view, position, "done" if state == "done" else "agreed", term_id)
        )
    if _fields(subject, view) != change.before:
        return Step("stale", "it was renamed or moved on the site")
    for post in view.site.filed_under[subject.id]:
        edit = view.edits.get(post.id)
        if edit is None or change.slug not in edit.before.subjects:
            return Step("stale", f"post {post.id} has been filed under it")
    leaving = {one.slug for one in view.plan.subject_changes}
    for child in view.site.bench.subjects:
        if child.parent == subject.id and view.slug_of[child.id] not in leaving:
            return Step("stale", f"{child.slug} has been put under it")
    return Step("pending", "it is not deleted", task)


@judge.register
def _restore(inverse: RestoreSubject, position: int, view: PlanOnSite) -> Step:
    subject, state = _subject(inverse.slug, view), view.state_of(position)
    if state in (None, "agreed"):
        return Step("never applied")
    if state == "undone":
        return Step("done") if subject else Step("edited", "it was deleted on the site")
    if subject is None and (why := _obstacle({"slug": inverse.slug}, view)):
        return Step("edited", why)
    target, values = view.events[position].target, {"slug": inverse.slug}
    task = Task("restore_subject", "subjects_restored", target, values, "undone")
    return Step("pending", "it is not restored", task)


def _subject(slug: str, view: PlanOnSite) -> Subject | None:
    return view.site.subjects.get(view.term_ids.get(slug, 0))


def _fields(subject: Subject, view: PlanOnSite) -> SubjectFields:
    return SubjectFields(subject.slug, subject.name, view.slug_of.get(subject.parent))
