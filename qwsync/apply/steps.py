"""How far a change has come on the site, and what PHP must do to finish it.

The same judgement opens a run and reads it back. creations.py, edits.py and subjects.py register
one function for each kind of change, and php/ has one for each operation.
"""

from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, Literal

from qwsync.apply.quizzes import QuizGuard
from qwsync.apply.state import PlanOnSite
from qwsync.core.words import ref_in_words
from qwsync.plan.changes import Change, EditQuestion, QuestionChange
from qwsync.plan.stored import EventState

StepState = Literal[
    "done",
    "pending",
    "edited",  # someone else changed it, so it is left alone
    "stale",  # likewise, but found before the first write it refuses the whole plan
    "kept",  # a subject that a rollback does not delete, which is no failure
    "never applied",
]


@dataclass(slots=True)
class Task:
    """`qwsync_OPERATION` in PHP carries it out. The operation `note` only logs the event."""

    operation: str
    tally: str | None = None  # the metric that counts it
    target: int = 0  # the post or term, where it exists
    values: dict[str, Any] = field(default_factory=dict)  # the operation's own arguments
    event: EventState | None = None  # logged when it succeeds
    detail: str = ""  # the rest of that event's line
    # The conditions, which PHP checks under the lock.
    row_hash: str | None = None  # of the post
    is_published: dict[int, bool] = field(default_factory=dict)  # other posts, by ID
    rests_on_others: bool = False  # it is judged again if another question or a quiz changes


@dataclass(slots=True)
class Step:
    state: StepState
    why: str = ""  # it is not done
    task: Task | None = None
    post_id: int | None = None


@dataclass(slots=True)
class PlacedStep:
    position: int  # of the change in its plan
    change: Change
    step: Step

    @property
    def is_question(self) -> bool:
        return isinstance(self.change, QuestionChange)

    @property
    def refs(self) -> tuple[str, ...]:
        change = self.change
        if not isinstance(change, QuestionChange):
            return (f"subject:{change.slug}",)
        post_id = change.post_id if isinstance(change, EditQuestion) else self.step.post_id
        return tuple(dict.fromkeys([str(change.ref), str(post_id or change.ref)]))

    @property
    def name(self) -> str:
        if not isinstance(self.change, QuestionChange):
            return f"the subject {self.change.slug}"
        return " as ".join(map(ref_in_words, self.refs))


@singledispatch
def judge(change: object, position: int, view: PlanOnSite) -> Step:
    raise NotImplementedError(type(change))


def judge_plan(view: PlanOnSite) -> list[PlacedStep]:
    """The steps of the view's command, in the order of writing."""
    changes = view.plan.changes
    work = enumerate(changes) if view.command == "apply" else view.plan.inverses()
    guard, steps = QuizGuard(view), []
    for at, one in work:
        step = judge(one, at, view)
        task = step.task
        if task and task.tally not in (None, "saved_again") and guard.could_object(one):
            task.rests_on_others = True
            if why := guard.objection(one, task.target):
                step = Step(
                    "stale" if view.command == "apply" else "edited", why, None, step.post_id
                )
        steps.append(PlacedStep(at, changes[at], step))
    return steps


def note(
    view: PlanOnSite, position: int, event: EventState, target: int, detail: str = ""
) -> Task | None:
    """Makes up for an event that the history lacks, as after a kill or a run of version 1."""
    if view.state_of(position) == event:
        return None
    return Task("note", target=target, event=event, detail=detail)
