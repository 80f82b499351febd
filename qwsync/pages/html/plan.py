"""A plan's page: the forecast, each change with its differences, and what the plan leaves alone."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from qwsync.core.fields import FIELDS, Fields, question_of
from qwsync.core.question import PostRef
from qwsync.core.report import Rule, all_refs
from qwsync.core.rules import all_rules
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
    Change,
    CreateQuestion,
    CreateSubject,
    DeleteSubject,
    EditQuestion,
    SetAside,
    SubjectChange,
    SubjectFields,
)
from qwsync.plan.forecast import Forecast, SubjectOutlook
from qwsync.plan.report import PlanReport

MOST_OF_A_KIND = 10_000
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
    bars: list[tuple[int, Bar]]  # now, then after and once published, each if it is different


def render_plan(report: PlanReport) -> str:
    plan, forecast = report.plan, report.forecast
    # The plan calls a subject what it was called before, so those names win.
    names = SubjectNames([*forecast.after.standings.values(), *forecast.before.standings.values()])
    marker = _Marker(names, report.renamed)
    refs = [*all_refs([*report.findings, *forecast.before.findings])]
    refs += [str(one.post_id) for one in plan.changes if isinstance(one, EditQuestion)]
    originals = (one.translates for one in plan.changes if isinstance(one, CreateQuestion))
    refs += [str(one.post_id) for one in originals if one]
    for one in plan.set_aside:
        refs += [one.ref, one.counterpart.ref] if one.counterpart else [one.ref]
    changes: dict[str, list[Change]] = defaultdict(list)
    for change in plan.changes:
        changes[_kind(change)].append(change)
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
        changes=changes,
        updated_fields=_fields_changed(changes["update"]),
        cleared=_cleared(forecast),
        outlooks=_outlooks(report),
        rows=finding_rows(report.findings, names),
        used_rules=rules_of(report.findings),
        states=post_states(refs, report.post_statuses),
    )


def _kind(change: Change) -> str:
    if isinstance(change, SubjectChange):
        return "subject"
    if isinstance(change, CreateQuestion) or "status" not in change.names:
        return change.action
    leaves = change.before.status == "publish" or change.after.status == "trash"
    return "withdraw" if leaves else change.action


def _fields_changed(updates: list[Change]) -> list[str]:
    """The commonest first."""
    edits = (one for one in updates if isinstance(one, EditQuestion))
    uses = Counter(name for edit in edits for name in edit.names or ["index rows"])
    return [_LABELS.get(name, name) for name, _ in uses.most_common()]


def _cleared(forecast: Forecast) -> list[tuple[Rule, list[str]]]:
    """Each rule, with the posts that are in error under it now, and will not be."""
    before, after = (
        dict.fromkeys(
            (finding.rule, ref)
            for finding in stock.findings
            if finding.severity == "error"
            for ref in finding.refs
        )
        for stock in (forecast.before, forecast.after)
    )
    refs = defaultdict(list)
    for rule_id, ref in before:
        if (rule_id, ref) not in after:
            refs[rule_id].append(ref)
    return [(all_rules()[rule_id], posts) for rule_id, posts in refs.items()]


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
        stages = [("rest", one.before)]
        if one.after != one.before:
            stages.append(("main", one.after))
        if one.if_published != one.after:
            stages.append(("could", one.if_published))
        bars = [(size, stacked([(kind, size)], 2 * line, line=line)) for kind, size in stages]
        rows.append(OutlookRow(one, bars))
    return rows


@dataclass(frozen=True)
class _Marker:
    """The template calls these for the entries that it shows, which may be few of a large plan."""

    names: SubjectNames
    slugs: dict[str, str]  # by what the files call a subject

    def created(self, change: CreateQuestion) -> list[MarkedQuestion]:
        """A translation stands beside its original, whose choices are in the same order."""
        new, original = question_of(change.ref, change.after), change.translates
        if original is None:
            return [unmarked(new)]
        was = replace(
            change.after,
            stem=original.stem,
            choices=original.choices,
            explanation=original.explanation,
            lang=None,
        )
        return [unmarked(new), unmarked(question_of(PostRef(original.post_id), was))]

    def edited(self, change: EditQuestion) -> list[FieldChange]:
        return [self._field(name, change.before, change.after) for name in change.names]

    def held(self, entry: SetAside) -> tuple[MarkedQuestion, ...]:
        """The record, the question that it is held for, or both side by side."""
        other = entry.counterpart
        questions = [question_of(entry.ref, entry.record)] if entry.record else []
        if other:
            subjects = tuple(self.slugs.get(one, one) for one in other.fields.subjects)
            questions.append(question_of(other.ref, replace(other.fields, subjects=subjects)))
        return side_by_side(*questions) if questions[1:] else tuple(map(unmarked, questions))

    @staticmethod
    def broken_rules(entry: SetAside) -> list[Rule]:
        """Those that the reason gives only by their ids."""
        named = dict.fromkeys(re.findall(r"\w+_\w+", entry.reason))
        return [all_rules()[word] for word in named if word in all_rules()]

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
