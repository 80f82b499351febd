"""A plan's page: the forecast, each change with its differences, and what the plan leaves alone."""

from dataclasses import dataclass

from qwsync.core.fields import FIELDS, Fields, question_of
from qwsync.core.report import all_refs
from qwsync.pages.differences import (
    MarkedQuestion,
    Piece,
    marked,
    marked_choices,
    side_by_side,
    unmarked,
)
from qwsync.pages.html.charts import Bar, stacked
from qwsync.pages.html.findings import finding_rows, post_states, rules_of
from qwsync.pages.html.page import render_page
from qwsync.pages.html.subjects import SubjectNames
from qwsync.plan.changes import (
    CreateQuestion,
    CreateSubject,
    DeleteSubject,
    EditQuestion,
    SetAside,
    SubjectChange,
    SubjectFields,
)
from qwsync.plan.forecast import SubjectOutlook
from qwsync.plan.report import PlanReport

MOST_OF_A_KIND = 2_000
_LABELS = {"lang": "language"}


@dataclass(frozen=True)
class FieldChange:
    """Each side is one text or, for the choices, one for each choice."""

    label: str
    before: list[list[Piece]]
    after: list[list[Piece]]


@dataclass(frozen=True)
class OutlookRow:
    outlook: SubjectOutlook
    bars: list[tuple[int, Bar]]  # now, after, and once published if that is more


def render_plan(report: PlanReport) -> str:
    plan, forecast = report.plan, report.forecast
    # The plan calls a subject what it was called before, so those names win.
    names = SubjectNames([*forecast.after.standings.values(), *forecast.before.standings.values()])
    marker = _Marker(names)
    refs = [*all_refs(report.findings)]
    refs += [str(one.post_id) for one in plan.changes if isinstance(one, EditQuestion)]
    for one in plan.set_aside:
        refs += [one.ref, one.counterpart.ref] if one.counterpart else [one.ref]
    return render_page(
        "plan",
        plan.home_url,
        ("findings.js", "plan.js"),
        report=report,
        m=report.metrics,
        plan=plan,
        names=names,
        marker=marker,
        most=MOST_OF_A_KIND,
        outlooks=_outlooks(report),
        rows=finding_rows(report.findings, names),
        used_rules=rules_of(report.findings),
        states=post_states(refs, report.post_statuses),
    )


def _outlooks(report: PlanReport) -> list[OutlookRow]:
    """Subjects that stop being playable come first, then those that start, then large moves."""

    def rank(one: SubjectOutlook) -> tuple[bool, bool, bool, int]:
        return (
            one.playable_after < one.playable_before,
            one.playable_after > one.playable_before,
            one.playable_if_published > one.playable_after,
            abs(one.if_published - one.before),
        )

    line, rows = report.plan.request.count, []
    for one in sorted(report.subjects, key=rank, reverse=True):
        stages = [("rest", one.before), ("main", one.after)]
        if one.if_published != one.after:
            stages.append(("could", one.if_published))
        bars = [(size, stacked([(kind, size)], 2 * line, line=line)) for kind, size in stages]
        rows.append(OutlookRow(one, bars))
    return rows


@dataclass(frozen=True)
class _Marker:
    """The template calls these for the entries that it shows, which may be few of a large plan."""

    names: SubjectNames

    def created(self, change: CreateQuestion) -> MarkedQuestion:
        return unmarked(question_of(change.ref, change.after))

    def edited(self, change: EditQuestion) -> list[FieldChange]:
        return [self._field(name, change.before, change.after) for name in change.names]

    def held(self, entry: SetAside) -> tuple[MarkedQuestion, ...]:
        """The record, the question that it is held for, or both side by side."""
        other = entry.counterpart
        questions = [question_of(entry.ref, entry.record)] if entry.record else []
        questions += [question_of(other.ref, other.fields)] if other else []
        return side_by_side(*questions) if questions[1:] else tuple(map(unmarked, questions))

    def subject(self, change: SubjectChange) -> list[FieldChange]:
        before = self._about(None if isinstance(change, CreateSubject) else change.before)
        after = self._about(None if isinstance(change, DeleteSubject) else change.after)
        return [
            _text_change(label, before[label], after[label])
            for label in before
            if before[label] != after[label]
        ]

    def _about(self, subject: SubjectFields | None) -> dict[str, str]:
        subject = subject or SubjectFields("", "")
        parent = self.names.of(subject.parent or "")
        return {"name": subject.name, "slug": subject.slug, "parent": parent}

    def _field(self, name: str, before: Fields, after: Fields) -> FieldChange:
        if name == "choices":
            return FieldChange(name, *marked_choices(before.choices, after.choices))
        if name == "subjects":
            ours, theirs = (self.names.all_of(one.subjects) for one in (before, after))
            return FieldChange(name, _members(ours, theirs), _members(theirs, ours))
        texts = (FIELDS[name].shown(one) for one in (before, after))
        return _text_change(_LABELS.get(name, name), *texts)


def _text_change(label: str, before: str, after: str) -> FieldChange:
    ours, theirs = marked(before, after)
    return FieldChange(label, [ours] if ours else [], [theirs] if theirs else [])


def _members(ours: list[str], theirs: list[str]) -> list[list[Piece]]:
    return [[Piece(name, "same" if name in theirs else "differs")] for name in ours]
