"""`plan` and `fix`."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target
from qwsync.apply.journal import Journal
from qwsync.bench.load import load_bench
from qwsync.config import load_config
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.plan.imports import Options
from qwsync.plan.intake import take_in
from qwsync.plan.output import require_replaceable, save
from qwsync.plan.report import PlanReport
from qwsync.plan.run import run_fix, run_plan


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
    require_replaceable(file)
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
    require_replaceable(file)
    decisions = load_decisions(settings.folder)
    assume = Assume(assume_lang, assume_difficulty)
    intake = take_in(as_paths(paths), settings.corpora, assume)
    site = load_bench(source, settings)
    report = run_fix(intake, site, settings, decisions, file)
    return save(report, file, site, Journal(file).has_run)
