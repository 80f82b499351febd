"""The plans that were applied to a site, and the plan that an id stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import Field

from qwsync.apply.state import SiteState
from qwsync.core.bench import Bench, Details, Post
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_fields
from qwsync.core.marks import import_mark
from qwsync.core.question import PostRef
from qwsync.core.report import NotEvaluated, Report, Results
from qwsync.core.rules.live import NO_SNAPSHOT
from qwsync.plan.changes import Change, CreateQuestion, CreateSubject, Plan, SubjectFields
from qwsync.plan.history import FIRST_REAL_DATE, FROM_MARKS, SiteHistory, is_rolled_back
from qwsync.plan.stored import UNDOING


@dataclass(frozen=True)
class LogEntry:
    """Of a plan that version 1 applied, only the id, the counts and a creation's time are known."""

    id: str
    applied_at: datetime | None
    command: str | None
    counts: dict[str, int]  # of the changes that were made, by kind
    planned: int | None
    rolled_back: bool
    partly_rolled_back: bool


class LogReport(Report):
    command: str = "log"
    plans: list[LogEntry]
    home_url: str = Field(exclude=True)


def log_of(bench: Bench) -> LogReport:
    plans, results = (
        entries(bench, SiteHistory(bench)),
        Results(findings=[one for one in bench.origin.findings if one.rule != NO_SNAPSHOT.id]),
    )
    results.measure("log.plans", len(plans))
    results.measure("log.rolled_back", sum(entry.rolled_back for entry in plans))
    if bench.details is None or bench.origin.kind == "wxr":
        why = "this source lacks the site's history, so only the marks on its posts are listed"
        results.skip(list(results.metrics), NotEvaluated(why))
    return LogReport.of(results, plans=plans, home_url=bench.origin.home_url or bench.origin.label)


def entries(bench: Bench, history: SiteHistory) -> list[LogEntry]:
    """Newest first. Plans that version 1 applied count as the oldest."""
    recorded = list(_from_history(bench, history))
    dated = {entry.id: entry for entry in recorded if entry.applied_at}
    old = {entry.id: entry for entry in _from_marks(bench) if entry.id not in dated}
    for entry in (one for one in recorded if one.id not in dated):  # first logged by a rollback
        marked_at = old[entry.id].applied_at if entry.id in old else None
        old[entry.id] = replace(entry, applied_at=marked_at)
    return [*old.values(), *dated.values()][::-1]


def _from_history(bench: Bench, history: SiteHistory) -> Iterator[LogEntry]:
    untrashed = {post.id for post in bench.posts if post.status != "trash"}
    for plan, applied_at in history.applied():
        events = history.events(plan.id).values()
        made = [(plan.changes[one.position], one) for one in events if one.state != "agreed"]
        has_questions = bool(plan.question_changes)
        # A rollback is whole although it leaves a new question that an editor has thrown away,
        # or an import's new subject that has come into use.
        states = {
            event.state
            for change, event in made
            if event.state in UNDOING
            or (
                change.inverse()
                and not (event.key and event.target not in untrashed)
                and not (isinstance(change, CreateSubject) and has_questions)
            )
        }
        yield LogEntry(
            id=plan.id,
            applied_at=applied_at,
            command=plan.command,
            counts=dict(Counter(change.kind for change, _ in made)),
            planned=len(plan.changes) - (len(events) - len(made)),
            rolled_back=states == {"undone"},
            partly_rolled_back=states != {"undone"} and bool(states & UNDOING),
        )


def _from_marks(bench: Bench) -> Iterator[LogEntry]:
    details = bench.details or Details()
    created: dict[str, list[Post]] = defaultdict(list)
    for post in bench.posts:
        if mark := import_mark(post.guid):
            created[mark.plan_id].append(post)
    edited = Counter(plan_id for _, plan_id in details.undo_marks)
    edited_posts = {post_id for post_id, _ in details.undo_marks}
    for plan_id in dict.fromkeys([*created, *edited]):
        posts = created[plan_id]
        # A draft is dated only when a later plan or an editor publishes it.
        born_live = (p for p in posts if p.written and p.written.was_published)
        dates = [details.dates.get(post.id) for post in born_live if post.id not in edited_posts]
        times = [one.created_gmt for one in dates if one and one.created_gmt > FIRST_REAL_DATE]
        counts = {"create question": len(posts), "edit question": edited[plan_id]}
        is_gone = not edited[plan_id] and all(post.status == "trash" for post in posts)
        has_rollback = any(map(is_rolled_back, posts))
        yield LogEntry(
            id=plan_id,
            applied_at=datetime.fromisoformat(f"{min(times)}Z") if times else None,
            command=None,
            counts={kind: count for kind, count in counts.items() if count},
            planned=None,
            rolled_back=has_rollback and is_gone,
            partly_rolled_back=has_rollback and not is_gone,
        )


def find_plan(start: str, site: SiteState) -> Plan:
    """The plan whose id starts like this."""
    found = [entry for entry in entries(site.bench, site.history) if entry.id.startswith(start)]
    if len(found) != 1:
        fault = "starts the ids of several plans" if found else "is no file, and no plan's id"
        raise QwsyncError(f"{start} {fault} on this site. `qwsync log` lists its plans.")
    (entry,) = found
    if entry.command is not None:
        return site.history.plan(entry.id)
    if "edit question" in entry.counts:
        raise QwsyncError(
            f"The site has only the marks of {entry.id}, which don't tell its updates from "
            "editors' later work. Give its plan file."
        )
    return _plan_from_marks(entry.id, site)


def _plan_from_marks(plan_id: str, site: SiteState) -> Plan:
    bench = site.bench
    changes: list[Change] = [
        CreateSubject("", SubjectFields(one.slug, one.name))
        for one in bench.subjects
        if site.subject_creators.get(one.id) == plan_id
    ]
    for post in bench.posts:
        if (mark := import_mark(post.guid)) and mark.plan_id == plan_id:
            status = "publish" if post.written and post.written.was_published else "draft"
            after = replace(post_fields(bench, post), status=status, title=None)
            changes.append(CreateQuestion(PostRef(post.id), "", mark.key, after))
    home_url = bench.origin.home_url or ""
    return Plan(plan_id, FROM_MARKS, home_url, Request("en", 10), changes=changes)
