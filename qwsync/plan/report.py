"""Make a plan of what a planner wants, with its forecast and its report, and save it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import Field, SkipValidation

from qwsync.config import Config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request, Shortfall
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS, Fields, question_of
from qwsync.core.invocation import INVOCATION, command_line
from qwsync.core.marks import import_mark
from qwsync.core.report import Finding, NotEvaluated, Report, Results, Value, all_refs
from qwsync.core.rules import plans as rules
from qwsync.core.words import counted, excerpt, listed, where_they_differ
from qwsync.decisions import Decisions
from qwsync.files import replacing
from qwsync.plan.changes import (
    Action,
    Change,
    CreateQuestion,
    EditQuestion,
    Plan,
    QuestionChange,
    SetAside,
)
from qwsync.plan.checks import Storage
from qwsync.plan.file import digest_of_changes, read_plan, write_plan
from qwsync.plan.forecast import Forecast, SubjectOutlook, make_forecast
from qwsync.plan.history import SiteHistory, is_present
from qwsync.plan.imports import ImportOptions, ImportPlanner, rejections, set_aside
from qwsync.plan.likeness import short_hash
from qwsync.plan.packs import Packs
from qwsync.plan.quizzes import QuizHolds
from qwsync.plan.repairs import RepairPlanner
from qwsync.plan.subjects import Unresolved
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion, changes_for
from qwsync.screens.offline import Contrast, screen_offline

ACTIONS: tuple[Action, ...] = get_args(Action)
_Report = TypeVar("_Report", bound="PlanReport")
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


@dataclass(frozen=True, slots=True)
class ActionRow:
    ref: str
    action: Action
    reason: str


class FileTally(Value):
    path: str
    actions: dict[Action, int]
    empty: int = 0
    note: str | None = None  # that it is a copy, or why it is left out
    languages_given: dict[str, int] = Field(default_factory=dict)  # to records that name none
    left_out: int | None = None  # the records of a file that is not planned

    @property
    def label(self) -> str:
        note = self.note or (f"and {self.empty:,} empty" if self.empty else "")
        return f"{self.path} ({note})" if note else self.path


class Gap(Value):
    """What writers must supply, even with every record that the files offer."""

    slug: str
    needs_easy: int
    needs_harder: int

    @property
    def shortfall(self) -> Shortfall:
        return Shortfall(self.needs_easy, self.needs_harder)


@dataclass(frozen=True)
class ApplyRoute:
    """How the plan's page says to reach its site."""

    flags: tuple[str, ...] = ("--wp", "wp")
    lead: str = "To carry it out, in the site's folder or with your own WP-CLI command"

    def command(self, verb: str, plan_file: str) -> str:
        return command_line(verb, plan_file, *self.flags)


class PlanReport(Report):
    command: str = "plan"
    actions: list[ActionRow]
    files: list[FileTally] = Field(default_factory=list)
    subjects: list[SubjectOutlook]
    gaps: list[Gap] | None = None  # only with --fill-gaps

    plan: SkipValidation[Plan] = Field(exclude=True)
    output: str = Field(exclude=True)
    route: ApplyRoute = Field(exclude=True)
    forecast: SkipValidation[Forecast] = Field(exclude=True)
    post_statuses: SkipValidation[dict[int, str]] = Field(exclude=True)  # of every question
    renamed: dict[str, str] = Field(default_factory=dict, exclude=True)  # a pack's text: slug
    guessed: dict[str, str] = Field(default_factory=dict, exclude=True)  # those matched in part
    unresolved: list[Unresolved] = Field(default_factory=list, exclude=True)
    notes: list[str] = Field(default_factory=list, exclude=True)  # why it does less than was asked
    contrasts: list[Contrast] = Field(default_factory=list, exclude=True)

    @property
    def template(self) -> str:
        return "plan"

    @property
    def tallies(self) -> list[FileTally]:
        """Of each planned file, and of all together unless there is just one."""
        planned = [file for file in self.files if file.left_out is None]
        total = {action: self.metrics[f"plan.{action}"] for action in ACTIONS}
        label = "in all" if self.files else ""
        in_all = FileTally.model_validate({"path": label, "actions": total})
        return planned if len(planned) == 1 else [*planned, in_all]

    def steps(self, action: Action) -> list[QuestionChange | SetAside]:
        entries = (*self.plan.question_changes, *self.plan.set_aside)
        return [entry for entry in entries if entry.action == action]

    @property
    def creates_drafts(self) -> bool:
        creations = (one for one in self.plan.changes if isinstance(one, CreateQuestion))
        return any(creation.after.status == "draft" for creation in creations)

    @property
    def figures(self) -> list[list[object]]:
        """A label, then the figure now, after the plan and, with drafts, once published."""
        forecast = self.forecast
        rows: list[list[object]] = []
        stocks = [one for one in (forecast.before, forecast.after, forecast.if_published) if one]
        for label, key in _FIGURES:
            if key in forecast.after.not_evaluated:
                rows.append([label, *["not evaluated"] * len(stocks)])
            elif any(key in stock.metrics for stock in stocks):
                rows.append([label, *(stock.metrics.get(key, 0) for stock in stocks)])
        return rows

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
    def differences(change: EditQuestion, width: int | None) -> list[tuple[str, str, str]]:
        """Each field, before and after. Long ones are cut to `width` where they start to differ."""
        rows = []
        for name in change.names:
            shown = [FIELDS[name].shown(one) for one in (change.before, change.after)]
            before, after = where_they_differ(shown, width)
            rows.append((name, before, after))
        return rows

    @staticmethod
    def quoted(fields: Fields | None, reason: str) -> str:
        """The stem, to follow a ref, unless the reason quotes it."""
        stem = excerpt(fields.stem, 160) if fields else ""
        return f" “{stem}”" if stem and f"“{stem[:20]}" not in reason else ""

    @staticmethod
    def asks(fields: Fields | None) -> str:
        return f"{fields.stem} ({FIELDS['choices'].shown(fields)})" if fields else ""


@dataclass
class PlanMaker:
    """What every planner's command does once it knows what it wants."""

    bench: Bench  # read with details
    config: Config
    decisions: Decisions
    request: Request
    output: Path
    route: ApplyRoute = field(default_factory=ApplyRoute)
    results: Results = field(default_factory=Results)  # a planner adds its own findings first

    @collector_paused()
    def report(
        self, command: str, wanted: Wanted, waiting: Sequence[WantedQuestion] = (), **parts: Any
    ) -> PlanReport:
        """`command` is kept in the site's history, and its first word is the report's command."""
        bench, results = self.bench, self.results
        holds = QuizHolds(bench, wanted, self.decisions)
        wanted = holds.wanted
        results.findings += holds.findings
        changes = changes_for(bench, wanted)
        later = changes_for(bench, Wanted([*waiting])) if waiting else []
        forecast = make_forecast(bench, changes, later, self.request, self.config, self.decisions)
        plan = self._plan(command, changes, wanted, forecast)
        plan.quiz_verdicts = holds.allowed
        actions = _actions(wanted, plan)
        counts = Counter(row.action for row in actions)
        figures = Results({f"plan.{action}": counts[action] for action in ACTIONS})
        for key, value in forecast.after.metrics.items():
            figures.measure(f"forecast.{key}", value)
        for key, reason in forecast.after.not_evaluated.items():
            figures.measure(f"forecast.{key}", NotEvaluated(reason))
        figures.metrics |= results.metrics
        figures.not_evaluated |= results.not_evaluated
        figures.findings = [*bench.origin.findings, *results.findings, *forecast.growing_findings()]
        if changes and not Storage(bench).is_known:
            figures.findings.append(rules.CHARSET_UNKNOWN.finding(rules.CHARSET_UNKNOWN.what))
        return PlanReport.of(
            figures,
            command=command.partition(" ")[0],
            actions=actions,
            subjects=forecast.changed_subjects(),
            plan=plan,
            output=str(self.output),
            route=self.route,
            forecast=forecast,
            post_statuses={post.id: post.status for post in bench.posts},
            **parts,
        )

    def _plan(
        self, command: str, changes: list[Change], wanted: Wanted, forecast: Forecast
    ) -> Plan:
        origin = self.bench.origin
        if not origin.home_url:
            raise QwsyncError(
                f"{origin.label} does not tell the site's home URL, which ties a plan to its "
                "site. Include the options table in the dump or the grant."
            )
        named = {slug for change in changes for slug in change.slugs}
        # An export of one post type gives no term IDs, so its plans go by slug.
        terms = self.bench.subjects if origin.has_all_types else []
        # With the history's length, the same repair made again after an editor undid it is new.
        age = SiteHistory(self.bench).length
        return Plan(
            id=short_hash(origin.home_url, age, digest_of_changes(changes)),
            command=command,
            typed=list(INVOCATION.get().words),
            home_url=origin.home_url,
            request=self.request,
            database=origin.database if origin.kind == "mysql" else None,
            term_ids={term.slug: term.id for term in terms if term.slug in named},
            forecast=forecast.after.metrics,
            changes=changes,
            set_aside=[one for one in wanted.questions if isinstance(one, SetAside)],
        )


def _actions(wanted: Wanted, plan: Plan) -> list[ActionRow]:
    """In the planner's order, then what it did not ask for by name."""
    edits = {one.post_id: one for one in plan.changes if isinstance(one, EditQuestion)}
    rows = []
    for one in wanted.questions:
        entry = one if isinstance(one, SetAside) else edits.pop(one.post_id or 0, None)
        rows.append(ActionRow(one.ref, entry.action if entry else "create", one.reason))
    rows += [ActionRow(one.ref, one.action, one.reason) for one in edits.values()]
    subjects = (one for one in plan.subject_changes if one.reason)
    return rows + [ActionRow(f"subject:{one.slug}", one.action, one.reason) for one in subjects]


def report_import(maker: PlanMaker, packs: Packs, options: ImportOptions) -> PlanReport:
    planner = ImportPlanner(packs, maker.bench, options, maker.config, maker.decisions)
    outcomes, subjects, results = planner.wanted.questions, planner.subjects, maker.results
    results.findings += [*packs.findings, *rejections(outcomes, packs.findings), *planner.findings]
    if held := [one.ref for one in set_aside(outcomes, "review")]:
        message = f"{counted(len(held), 'record waits', 'records wait')} for a verdict."
        results.findings.append(rules.RECORD_HELD.finding(message, held))
    if not options.lang_is_given and (lang := _translated_into(packs, outcomes)):
        maker = replace(maker, request=replace(maker.request, lang=lang))
    flags = [name for name in ("publish", "fill_gaps", "create_subjects") if getattr(options, name)]
    files = listed([pack.location.name for pack in packs.planned], 3)
    report = maker.report(
        " ".join(["plan", files, *(f"--{flag.replace('_', '-')}" for flag in flags)]),
        planner.wanted,
        planner.waiting,
        contrasts=screen_new_questions(outcomes, maker),
        gaps=None if planner.lacking is None else _gaps(planner.lacking),
        renamed={t: s for t, s in subjects.outcomes.items() if isinstance(s, str) and s != t},
        guessed=subjects.guesses,
        unresolved=[one for one in subjects.outcomes.values() if isinstance(one, Unresolved)],
    )
    return report.model_copy(
        update={"files": _tallies(packs, report.actions, planner.labels.given)}
    )


def _translated_into(packs: Packs, outcomes: Sequence[Outcome]) -> str | None:
    """The one language of all that translators' sheets change."""
    if any(pack.translations is None for pack in packs.planned):
        return None
    langs = {one.fields.lang for one in outcomes if isinstance(one, WantedQuestion)}
    return langs.pop() if len(langs) == 1 else None


def report_repairs(maker: PlanMaker, packs: Packs, sort_numbers: bool = False) -> PlanReport:
    planner = RepairPlanner(
        maker.bench, packs.questions, maker.config.plugin, maker.decisions, sort_numbers
    )
    maker.results.findings += [*packs.findings, *planner.findings()]
    return maker.report("fix --sort-numbers" if sort_numbers else "fix", planner.wanted())


def _tallies(
    packs: Packs, actions: list[ActionRow], given: Mapping[str, Counter[str]]
) -> list[FileTally]:
    rows, tallies = iter(actions), []
    for pack in packs.planned:
        counts = Counter(row.action for row in islice(rows, len(pack.entries)))
        by_action = {action: counts[action] for action in ACTIONS}
        note = pack.copy_of and f"a copy of {pack.copy_of}"
        tallies.append(
            FileTally(
                path=pack.path,
                actions=by_action,
                empty=pack.empty,
                note=note,
                languages_given=dict(given.get(pack.path, {})),
            )
        )
    nothing = dict.fromkeys(ACTIONS, 0)
    return tallies + [
        FileTally(path=file.path, actions=nothing, note=file.reason, left_out=file.records)
        for file in packs.left_out
    ]


def _gaps(lacking: dict[str, Shortfall]) -> list[Gap]:
    nearest_first = sorted(lacking.items(), key=lambda entry: entry[1].total)
    return [Gap(slug=slug, needs_easy=n.easy, needs_harder=n.harder) for slug, n in nearest_first]


def screen_new_questions(outcomes: list[Outcome], maker: PlanMaker) -> list[Contrast]:
    """The screens advise, with one warning a rule. An error is for what the plan can't take."""
    new = (one for one in outcomes if isinstance(one, WantedQuestion) and one.post_id is None)
    questions = [question_of(one.ref, one.fields) for one in new]
    if not questions:
        return []
    results = maker.results
    screened = Results(results.metrics, results.not_evaluated)
    contrasts = screen_offline(questions, maker.config.flaws, maker.decisions, screened)
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in screened.findings:
        by_rule[finding.rule].append(finding)
    for rule, (first, *others) in by_rule.items():
        message = first.message + (f" And {len(others):,} more like it." if others else "")
        refs = all_refs([first, *others])
        results.findings.append(Finding(rule=rule, severity="warning", message=message, refs=refs))
    return contrasts


def save_plan(report: _Report, bench: Bench, was_run: Callable[[str], bool]) -> _Report:
    """An earlier plan in the file is moved aside if a rollback may need it.

    The bench can't always tell: it may be another site, or a dump from before the run.
    `was_run` answers for a plan's id.
    """
    path = Path(report.output)
    try:
        earlier = read_plan(path)
    except QwsyncError:
        earlier = None
    is_other = earlier is not None and earlier.changes and earlier.id != report.plan.id
    if earlier and is_other and (was_run(earlier.id) or _may_be_applied(earlier, bench)):
        kept = path.with_name(f"{path.stem}.{earlier.id[:8]}{path.suffix}")
        with replacing(kept) as partial:
            partial.write_bytes(path.read_bytes())
        message = f"{path} held a plan that a rollback may need. It is kept as {kept}."
        findings = [*report.findings, rules.EARLIER_PLAN_KEPT.finding(message)]
        report = report.model_copy(update={"findings": findings})
    write_plan(report.plan, path)
    return report


def _may_be_applied(plan: Plan, bench: Bench) -> bool:
    if plan.home_url != bench.origin.home_url or SiteHistory(bench).events(plan.id):
        return True
    marks = (import_mark(post.guid) for post in filter(is_present, bench.posts))
    edited_by = (plan_id for _, plan_id in (bench.details.undo_marks if bench.details else ()))
    return plan.id in edited_by or any(mark and mark.plan_id == plan.id for mark in marks)
