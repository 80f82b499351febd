"""Planning a change to a site, and reviewing it."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target
from qwsync.apply.journal import Journal
from qwsync.bench.load import load_bench
from qwsync.config import Target, load_config
from qwsync.core.errors import QwsyncError
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.export.decisions import store
from qwsync.export.earlier import keeping_earlier
from qwsync.export.report import DecideReport, ExportReport
from qwsync.export.run import export_bench, export_plan
from qwsync.export.target import form_of, may_be_export
from qwsync.export.verdicts import read_verdicts
from qwsync.files import require_replaceable
from qwsync.plan.file import read_plan
from qwsync.plan.imports import Options
from qwsync.plan.intake import take_in
from qwsync.plan.output import require_plan_replaceable, save
from qwsync.plan.report import PlanReport
from qwsync.plan.run import run_fix, run_plan

__all__ = ["decide", "export", "fix", "plan"]


def plan(
    paths: PathsArg,
    *,
    output: PathArg,
    bench: BenchArg = None,
    publish: bool = False,
    fill_gaps: bool = False,
    create_subjects: bool = False,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> PlanReport:
    """Write to `output` what importing the files under `paths` would do. The bench is only read."""
    settings, file = load_config(config), Path(output)
    request = settings.request(lang, count, difficulty, type)
    source = settings.bench(as_target(bench))
    require_plan_replaceable(file)
    decisions = load_decisions(settings.folder)
    assume = Assume(assume_lang, assume_difficulty)
    intake = take_in(as_paths(paths), settings.corpora, assume)
    site = load_bench(source, settings)
    options = Options(request, publish, fill_gaps, create_subjects)
    report = run_plan(intake, site, options, settings, decisions, file)
    return save(report, file, site, Journal(file).has_run)


def fix(
    paths: PathsArg = (),
    *,
    output: PathArg,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> PlanReport:
    """Write to `output` the repairs that have one safe answer. `paths` supply explanations."""
    settings, file = load_config(config), Path(output)
    source = settings.bench(as_target(bench))
    require_plan_replaceable(file)
    decisions = load_decisions(settings.folder)
    assume = Assume(assume_lang, assume_difficulty)
    intake = take_in(as_paths(paths), settings.corpora, assume)
    site = load_bench(source, settings)
    report = run_fix(intake, site, settings, decisions, file)
    return save(report, file, site, Journal(file).has_run)


def export(
    plan: PathArg | None = None,
    *,
    output: PathArg,
    bench: BenchArg = None,
    as_: str | None = None,
    config: PathArg | None = None,
) -> ExportReport:
    """Write a plan's review sheet or its new questions, or else a bench, to `output`.

    `as_` names the format, where the ending of `output` does not.
    """
    settings, file, target = load_config(config), Path(output), as_target(bench)
    form = form_of(file, as_, of_plan=plan is not None)
    if plan is None:
        source = settings.bench(target)
        require_replaceable(file, "an export", may_be_export, source.file)
        site = load_bench(source, settings)
        return keeping_earlier(file, lambda: export_bench(site, form, file, settings.plugin))
    if target != Target():
        raise QwsyncError("Give either a plan or a bench to export, not both.")
    require_replaceable(file, "an export", may_be_export, Path(plan))
    planned = read_plan(Path(plan))
    return keeping_earlier(file, lambda: export_plan(planned, form, file, settings.plugin))


def decide(sheet: PathArg, *, config: PathArg | None = None) -> DecideReport:
    """Store a review sheet's verdicts in decisions.toml: all of them, or none."""
    settings = load_config(config)
    return store(read_verdicts(Path(sheet)), settings.folder)
