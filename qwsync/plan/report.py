"""What `plan` and `fix` return."""

import shlex
from dataclasses import dataclass

from pydantic import Field, SkipValidation

from qwsync.core.capacity import Shortfall
from qwsync.core.fields import Fields
from qwsync.core.report import Report, Value
from qwsync.plan.forecast import Forecast, SubjectChange
from qwsync.plan.model import Action, Plan, Step, changed_fields
from qwsync.plan.subjects import Unresolved
from qwsync.screens.offline import Contrast

_FIGURES = (
    ("Published", "count.qw_question.publish"),
    ("Drafts", "count.qw_question.draft"),
    ("In the trash", "count.qw_question.trash"),
    ("Index rows", "index.rows"),
    ("Subject rows", "subjects.rows"),
    ("Subjects", "subject.terms"),
    ("Playable subjects", "suff.subjects_can_satisfy"),
    ("Capacity of all together", "suff.any_capacity"),
)


class ActionRow(Value):
    ref: str
    action: Action
    reason: str


class FileTally(Value):
    path: str
    actions: dict[Action, int]
    empty: int = 0
    note: str | None = None  # that it is a copy, or why it is left out
    left_out: int | None = None  # the records of a file that is not planned


class Gap(Value):
    """What writers must supply, even with every record that the files offer."""

    slug: str
    needs_easy: int
    needs_harder: int

    @property
    def shortfall(self) -> Shortfall:
        return Shortfall(self.needs_easy, self.needs_harder)


@dataclass(frozen=True)
class Figure:
    label: str
    values: list[object]  # before, after and, with drafts, once published


@dataclass(frozen=True)
class Difference:
    field: str
    before: str
    after: str


class PlanReport(Report):
    command: str = "plan"
    actions: list[ActionRow]
    files: list[FileTally] = Field(default_factory=list)
    subjects: list[SubjectChange]
    gaps: list[Gap] | None = None  # only with --fill-gaps

    plan: Plan = Field(exclude=True)
    output: str = Field(exclude=True)
    forecast: SkipValidation[Forecast] = Field(exclude=True)
    renamed: dict[str, str] = Field(default_factory=dict, exclude=True)  # a pack's text: slug
    unresolved: list[Unresolved] = Field(default_factory=list, exclude=True)
    contrasts: list[Contrast] = Field(default_factory=list, exclude=True)

    def steps(self, action: Action) -> list[Step]:
        return [step for step in self.plan.steps if step.action == action]

    @property
    def creates_drafts(self) -> bool:
        return any(step.after and step.after.status == "draft" for step in self.steps("create"))

    @property
    def output_argument(self) -> str:
        return shlex.quote(self.output)

    @property
    def figures(self) -> list[Figure]:
        forecast = self.forecast
        stocks = [one for one in (forecast.before, forecast.after, forecast.if_published) if one]
        figures = []
        for label, key in _FIGURES:
            if key in forecast.after.not_evaluated:
                figures.append(Figure(label, ["not evaluated"] * len(stocks)))
            elif any(key in stock.metrics for stock in stocks):
                figures.append(Figure(label, [stock.metrics.get(key, 0) for stock in stocks]))
        return figures

    @property
    def gained(self) -> list[str]:
        return [one.slug for one in self.subjects if one.playable_after > one.playable_before]

    @property
    def gained_if_published(self) -> list[str]:
        return [one.slug for one in self.subjects if one.playable_if_published > one.playable_after]

    @property
    def lost(self) -> list[str]:
        return [one.slug for one in self.subjects if one.playable_after < one.playable_before]

    @staticmethod
    def differences(step: Step) -> list[Difference]:
        if step.before is None or step.after is None:
            return []
        before, after = step.before.fields, step.after.fields
        differences = [
            Difference(name, _shown(before, name), _shown(after, name))
            for name in changed_fields(before, after)
        ]
        if step.before.status != step.after.status:
            differences.append(Difference("status", step.before.status, step.after.status))
        return differences


def _shown(fields: Fields, name: str) -> str:
    value = getattr(fields, name)
    if name == "correct_idx" and value is not None:
        return f"{value} ({fields.choices[value]})"
    return " / ".join(value) if isinstance(value, tuple) else value or ""
