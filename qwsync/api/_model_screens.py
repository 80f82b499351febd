"""The screens that call a language model."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, read_for_screen, read_library
from qwsync.config import Config, JudgeChoice, JudgeSettings, load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.screens.contamination.examples import Renderer
from qwsync.screens.contamination.screen import (
    ContaminationReport,
    ContaminationRun,
    Scorers,
)
from qwsync.screens.contamination.trial import ContaminationOptions, scipy_stats
from qwsync.screens.models.cache import Cache
from qwsync.screens.review.checks import Benchmark, chosen_checks
from qwsync.screens.review.outcomes import items_of
from qwsync.screens.review.panel import Panel, ReviewOptions
from qwsync.screens.review.report import ReviewReport
from qwsync.screens.review.reviewer import Stage
from qwsync.screens.review.screen import Progress, ReviewRun

__all__ = ["screen_contamination", "screen_review"]

CACHE_NAME = "qwsync-review.sqlite"


def screen_review(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    where: str | None = None,
    provider: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    judge: str | None = None,
    rekey_judge: str | None = None,
    explanation_judge: str | None = None,
    checks: str | Iterable[str] | None = None,
    sample: int | None = None,
    seed: int = 0,
    benchmark: PathArg | None = None,
    pass_score: float = 0.7,
    calibrate: bool = False,
    out: PathArg | None = None,
    cache: PathArg | None = None,
    concurrency: int = 4,
    dry_run: bool = False,
    price_in: float | None = None,
    price_out: float | None = None,
    max_cost: float | None = None,
    max_calls: int | None = None,
    progress: Progress | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> ReviewReport:
    """Have a language model check each question and answer it blind.

    A run that stops part-way, or has too many errors, returns what is done with `incomplete` set.
    """
    settings = load_config(config)
    options = ReviewOptions(
        checks=chosen_checks(checks),
        sample=sample,
        seed=seed,
        pass_score=pass_score,
        concurrency=concurrency,
        max_calls=max_calls,
        max_cost=max_cost,
        calibrate=calibrate,
        dry_run=dry_run,
        out=None if out is None else Path(out),
    )
    judges = JudgeChoice(settings.judges, price_in, price_out)
    main = judges.main(judge, provider, model, base_url)
    by_stage: dict[Stage, JudgeSettings | None] = {
        "question": main,
        "rekey": judges.named(rekey_judge) or main,
        "explanation": judges.named(explanation_judge) or main,
    }
    panel = Panel.of(by_stage, options.checks)
    panel.require_ready(options)
    results = Results()
    assume = Assume(assume_lang, assume_difficulty)
    material = read_for_screen(paths, bench, where, settings, assume, results)
    items = items_of(material, options.checks, results)
    examples = _benchmark(benchmark, settings, results)
    options.make_out_folder()
    cache_path = settings.folder / CACHE_NAME if cache is None else Path(cache)
    with closing(Cache(cache_path, create=bool(panel.judges) and not dry_run)) as replies:
        return ReviewRun(panel, options, replies, examples, results).review(items, progress)


def _benchmark(path: PathArg | None, config: Config, results: Results) -> Benchmark:
    if path is None:
        return Benchmark()
    library = read_library(path, config, Assume())
    results.findings += library.findings
    benchmark = Benchmark(one for corpus in library.originals for one in corpus.questions)
    if not benchmark:
        raise QwsyncError(f"No question in --benchmark {path} has a grade. Add a grade column.")
    return benchmark


def screen_contamination(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    where: str | None = None,
    model: PathArg,
    control: PathArg | None = None,
    base_url: str | None = None,
    bos: str | None = None,
    test: str = "sharded",
    shards: int = 50,
    permutations: int | None = None,
    alpha: float = 0.05,
    max_examples: int = 5000,
    render: str | None = None,
    context: int | None = None,
    stride: int | None = None,
    seed: int = 0,
    dry_run: bool = False,
    progress: Progress | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> ContaminationReport:
    """Test whether a model prefers each file's order to shuffles, as it would after training."""
    settings = load_config(config)
    options = ContaminationOptions(test, shards, permutations, alpha, max_examples, seed)
    control_name = None if control is None else str(control)
    scorers = Scorers(str(model), control_name, base_url, bos, context, stride, settings.judges)
    renderer = Renderer(render, max_examples)
    results, assume = Results(), Assume(assume_lang, assume_difficulty)
    packs = renderer.packs(read_for_screen(paths, bench, where, settings, assume, results), results)
    run = ContaminationRun(*scorers.open(probe=not dry_run), options.for_files(len(packs)), results)
    if dry_run:
        return run.estimate(packs)
    scipy_stats()  # better missed now than after hours of scoring
    return run.test(packs, progress)
