"""What a run shows before it writes, and its closing tally."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import Field

from qwsync.apply.journal import JournalEntry
from qwsync.apply.state import Command, PlanOnSite
from qwsync.apply.steps import PlacedStep
from qwsync.apply.writer import Attempt, missing_difficulties
from qwsync.core.report import Report, Results, Rule
from qwsync.core.rules import apply as rules
from qwsync.core.words import counted, excerpt, listed
from qwsync.pages.render import render_template
from qwsync.plan.changes import CreateQuestion, EditQuestion, QuestionChange

# The tallies that a report has even where they are 0.
_QUESTION_TALLIES: dict[Command, tuple[str, ...]] = {
    "apply": ("created", "published", "updated", "saved_again"),
    "rollback": ("trashed", "deleted", "restored", "saved_again"),
}
_SUBJECT_TALLIES: dict[Command, tuple[str, ...]] = {
    "apply": ("subjects_created", "subjects_updated", "subjects_deleted"),
    "rollback": ("subjects_deleted", "subjects_restored"),
}


@dataclass(frozen=True)
class Preview:
    """What is about to be written. `str()` gives it as the command line shows it."""

    command: Command
    home_url: str
    route: str
    writes: dict[str, int]  # questions by kind of write, named as in the metrics
    goes_live: int  # of those created
    published: int  # of those updated
    unpublished: int  # of those updated
    to_trash: int  # of those updated
    already_done: int
    never_applied: int
    left_alone: int
    subjects: list[str]  # the slugs of those to write
    subject_changes: list[str]  # the same in words
    difficulties: list[str]  # terms that the site lacks, to create
    last_run: JournalEntry | None

    def __str__(self) -> str:
        return render_template("preview.txt.j2", preview=self).rstrip()


class WriteReport(Report):
    plan_id: str
    home_url: str = Field(exclude=True)
    plan_name: str = Field(exclude=True)  # its file or id, as it was given


def preview_of(view: PlanOnSite, steps: list[PlacedStep], route: str) -> Preview:
    work = [(one, one.step.task.tally) for one in steps if one.step.task and one.step.task.tally]
    created = (one.change for one, tally in work if tally == "created")
    updated = (one.change for one, tally in work if tally == "updated")
    moves = [
        (one.before.status, one.after.status) for one in updated if isinstance(one, EditQuestion)
    ]
    staying = _subjects_in_use(view, steps)
    subjects = {
        one.change.slug: str(one.change if view.command == "apply" else one.change.inverse())
        for one, _ in work
        if not isinstance(one.change, QuestionChange) and one.change.slug not in staying
    }
    states = Counter(one.step.state for one in steps if one.is_question)
    return Preview(
        command=view.command,
        home_url=view.site.bench.origin.home_url or view.plan.home_url,
        route=route,
        writes=_counts(_QUESTION_TALLIES[view.command], (t for one, t in work if one.is_question)),
        goes_live=sum(
            isinstance(one, CreateQuestion) and one.after.status == "publish" for one in created
        ),
        published=sum(after == "publish" != before for before, after in moves),
        unpublished=sum(before == "publish" != after for before, after in moves),
        to_trash=sum(after == "trash" != before for before, after in moves),
        already_done=states["done"],
        never_applied=states["never applied"],
        left_alone=states["edited"],
        subjects=list(subjects),
        subject_changes=list(subjects.values()),
        difficulties=missing_difficulties(steps, view),
        last_run=view.last_run,
    )


def _subjects_in_use(view: PlanOnSite, steps: list[PlacedStep]) -> set[str]:
    """Of the subjects that a rollback would delete, those that PHP will find still in use."""
    tasks = [(one, one.step.task) for one in steps if one.step.task and one.step.task.tally]
    written = {task.target for one, task in tasks if one.is_question}
    leaving = {task.target for one, task in tasks if not one.is_question}
    staying = set()
    for term_id in (task.target for _, task in tasks if task.operation == "remove_subject"):
        posts = (post for post in view.site.filed_under[term_id] if post.status != "trash")
        children = (one.id for one in view.site.bench.subjects if one.parent == term_id)
        if any(post.id not in written for post in posts) or not leaving.issuperset(children):
            leaving.discard(term_id)  # Children come first, so its parent stays too.
            staying.add(view.slug_of[term_id])
    return staying


def _counts(usual: tuple[str, ...], tallies: Iterable[str | None]) -> dict[str, int]:
    return dict.fromkeys(usual, 0) | Counter(filter(None, tallies))


def tally(
    view: PlanOnSite, read_back: list[PlacedStep], attempts: Mapping[int, Attempt]
) -> Results:
    """The read-back decides what is verified; PHP's word only explains a miss."""
    misses: dict[tuple[Rule, str, bool], list[PlacedStep]] = defaultdict(list)
    states: Counter[str] = Counter()
    for one in read_back:
        attempt = attempts.get(one.position)
        if one.step.state not in ("done", "never applied"):
            misses[*_miss(one, attempt), one.is_question].append(one)
        elif one.is_question:
            states["written" if attempt and attempt.tally else one.step.state] += 1
    results = Results()
    missed: Counter[Rule] = Counter()
    for (rule, why, is_question), group in misses.items():
        missed[rule] += len(group) if is_question else 0
        names = listed([one.name.removeprefix("the subject ") for one in group])
        opening = f"{counted(len(group), 'question' if is_question else 'subject')} ({names})"
        if rule == rules.SUBJECT_KEPT:
            opening += " stays" if len(group) == 1 else " stay"
        refs = [ref for one in group for ref in one.refs]
        message = f"{opening}: {why.rstrip('.')}."
        if view.command == "rollback" and rule == rules.LEFT_ALONE:
            later = (f"`qwsync rollback {plan_id}`" for plan_id in _later_plans(group, view))
            if commands := listed(list(later)):
                message += f" A later plan made changes here. Undo that first: {commands}."
        results.findings.append(rule.finding(message, refs))

    command = view.command
    usual = _QUESTION_TALLIES[command] + _SUBJECT_TALLIES[command]
    figures = {
        "planned": sum(one.is_question for one in read_back),
        **_counts(usual, (attempt.tally for attempt in attempts.values())),
        "already_done": states["done"],
        **({"never_applied": states["never applied"]} if command == "rollback" else {}),
        "verified": states.total(),
        "left_alone": missed[rules.LEFT_ALONE],
        "failed": missed[rules.WRITE_FAILED] + missed[rules.READ_BACK_FAILED],
    }
    results.metrics.update({f"{command}.{name}": figure for name, figure in figures.items()})
    if command == "rollback" and not (attempts or view.events or view.has_marks):
        message = f"The site shows no sign that {view.plan.id} was applied, so nothing was undone."
        results.findings.append(rules.PLAN_NOT_APPLIED.finding(message))
    return results


def _later_plans(steps: list[PlacedStep], view: PlanOnSite) -> list[str]:
    """The ids of the plans that have changed these questions since, and stand. Newest first."""
    post_ids = {
        one.change.post_id if isinstance(one.change, EditQuestion) else one.step.post_id or 0
        for one in steps
    }
    later: dict[str, None] = {}
    for touches in view.site.history.touches(post_ids).values():
        ids = [touch.id for touch in touches]
        if view.plan.id in ids:
            own, *rest = touches[ids.index(view.plan.id) :]
            # Version 1 left no order among edits.
            ordered = (one for one in rest if one.applied_at or own.action == "created")
            later |= {one.id: None for one in ordered if not one.rolled_back}
    return list(later)[::-1]


def _miss(placed: PlacedStep, attempt: Attempt | None) -> tuple[Rule, str]:
    step = placed.step
    if attempt and attempt.outcome == "failed":
        return rules.WRITE_FAILED, excerpt(attempt.why, 300)
    why = attempt.why if attempt and attempt.outcome == "edited" else step.why
    if step.state == "kept":
        return rules.SUBJECT_KEPT, why
    if attempt is None:
        is_ours = step.state == "pending"
    else:
        is_ours = attempt.outcome == "written" and attempt.placed.step.state != "edited"
    return rules.READ_BACK_FAILED if is_ours else rules.LEFT_ALONE, why
