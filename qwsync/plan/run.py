"""Make a plan and its report."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from qwsync.config import Config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.fields import question_of
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results, all_refs
from qwsync.core.rules import plans as rules
from qwsync.core.words import counted, listed
from qwsync.decisions import Decisions
from qwsync.plan.forecast import Forecast, make_forecast
from qwsync.plan.imports import Options, Proposal, plan_import
from qwsync.plan.intake import Intake
from qwsync.plan.keys import short_hash
from qwsync.plan.model import Action, Plan, Step
from qwsync.plan.repairs import Repairs
from qwsync.plan.report import ActionRow, FileTally, Gap, PlanReport
from qwsync.plan.site import home_url_of
from qwsync.plan.storable import Storage
from qwsync.plan.subjects import Unresolved
from qwsync.screens.offline import Contrast, screen_offline

ACTIONS: tuple[Action, ...] = get_args(Action)


def run_plan(
    intake: Intake,
    bench: Bench,
    options: Options,
    config: Config,
    decisions: Decisions,
    output: Path,
) -> PlanReport:
    proposal = plan_import(intake, bench, options, config, decisions)
    forecast = make_forecast(bench, proposal, options.request, config.plugin)
    plan = _plan("import", bench, proposal, options.request, forecast)
    results = _results(plan, bench, forecast, intake)
    results.findings += _left_out(proposal.steps)
    outcomes = proposal.subjects.items()
    return _report(
        results,
        plan,
        forecast,
        output,
        files=_tallies(intake, proposal.steps),
        gaps=_gaps(proposal),
        renamed={text: slug for text, slug in outcomes if isinstance(slug, str) and slug != text},
        unresolved=[outcome for _, outcome in outcomes if isinstance(outcome, Unresolved)],
        contrasts=_screen(proposal, config, results),
    )


def run_fix(
    intake: Intake, bench: Bench, config: Config, decisions: Decisions, output: Path
) -> PlanReport:
    local = [one for pack in intake.packs for one in pack.entries if isinstance(one, Question)]
    repairs = Repairs(bench, local, config.plugin, decisions)
    proposal = Proposal(repairs.steps())
    request = config.request(None, None, "prog", "mixed")
    forecast = make_forecast(bench, proposal, request, config.plugin)
    plan = _plan("fix", bench, proposal, request, forecast)
    results = _results(plan, bench, forecast, intake)
    results.findings += repairs.findings()
    return _report(results, plan, forecast, output, command="fix")


def _plan(
    kind: Literal["import", "fix"],
    bench: Bench,
    proposal: Proposal,
    request: Request,
    forecast: Forecast,
) -> Plan:
    home_url = home_url_of(bench)
    writes = [
        [step.action, step.key, step.post_id]
        + [f"{state.status} {state.digest}" for state in (step.before, step.after) if state]
        for step in proposal.writes
    ]
    return Plan(
        id=short_hash(kind, home_url, writes),
        kind=kind,
        home_url=home_url,
        request=request,
        new_subjects=proposal.new_subjects,
        steps=proposal.steps,
        forecast=forecast.after.metrics,
    )


def _results(plan: Plan, bench: Bench, forecast: Forecast, intake: Intake) -> Results:
    results = Results(findings=[*bench.origin.findings, *intake.findings])
    counts = Counter(step.action for step in plan.steps)
    for action in ACTIONS:
        results.measure(f"plan.{action}", counts[action])
    for key, value in forecast.after.metrics.items():
        results.measure(f"forecast.{key}", value)
    for key, reason in forecast.after.not_evaluated.items():
        results.measure(f"forecast.{key}", NotEvaluated(reason))
    if plan.writes and not Storage(bench).is_known:
        results.findings.append(rules.CHARSET_UNKNOWN.finding(rules.CHARSET_UNKNOWN.what))
    return results


def _report(
    results: Results, plan: Plan, forecast: Forecast, output: Path, **parts: Any
) -> PlanReport:
    actions = [ActionRow(ref=one.ref, action=one.action, reason=one.reason) for one in plan.steps]
    return PlanReport.of(
        results,
        actions=actions,
        subjects=forecast.changed_subjects(),
        plan=plan,
        output=str(output),
        forecast=forecast,
        **parts,
    )


def _left_out(steps: list[Step]) -> list[Finding]:
    """Records that could not be read have their findings from the reading."""
    rejects: dict[str, list[str]] = defaultdict(list)
    for step in steps:
        if step.action == "reject" and step.record:
            rejects[step.reason].append(step.ref)
    findings = [
        rules.RECORD_REJECTED.finding(
            f"{counted(len(refs), 'record')} ({listed(refs, 2)}): {reason}.", refs
        )
        for reason, refs in rejects.items()
    ]
    if held := [step.ref for step in steps if step.action == "review"]:
        message = f"{counted(len(held), 'record waits', 'records wait')} for a verdict."
        findings.append(rules.RECORD_HELD.finding(message, held))
    return findings


def _tallies(intake: Intake, steps: list[Step]) -> list[FileTally]:
    counts = Counter((step.file, step.action) for step in steps)
    planned = [
        FileTally(
            path=pack.path,
            actions={action: counts[pack.path, action] for action in ACTIONS},
            empty=pack.empty,
            note=pack.copy_of and f"a copy of {pack.copy_of}",
        )
        for pack in intake.packs
    ]
    nothing = dict.fromkeys(ACTIONS, 0)
    return planned + [
        FileTally(path=file.path, actions=nothing, note=file.reason, left_out=file.records)
        for file in intake.left_out
    ]


def _gaps(proposal: Proposal) -> list[Gap] | None:
    if proposal.lacking is None:
        return None
    nearest_first = sorted(proposal.lacking.items(), key=lambda entry: entry[1].total)
    return [
        Gap(slug=slug, needs_easy=lack.easy, needs_harder=lack.harder)
        for slug, lack in nearest_first
    ]


def _screen(proposal: Proposal, config: Config, results: Results) -> list[Contrast]:
    """The screens advise. An error stays reserved for a record that the plan can't take."""
    questions = [
        replace(question_of(step.ref, step.after.fields), source=step.source)
        for step in proposal.steps
        if step.action == "create" and step.after
    ]
    if not questions:
        return []
    screened = Results(results.metrics, results.not_evaluated)
    contrasts = screen_offline(questions, config.flaws, screened)
    results.findings += _one_warning_per_rule(screened.findings)
    return contrasts


def _one_warning_per_rule(findings: list[Finding]) -> list[Finding]:
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_rule[finding.rule].append(finding)
    warnings = []
    for rule, (first, *others) in by_rule.items():
        more = f" (and {len(others):,} more like it)" if others else ""
        refs = all_refs([first, *others])
        message = first.message + more
        warnings.append(Finding(rule=rule, severity="warning", message=message, refs=refs))
    return warnings
