"""`screen review`."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, read_for_screen, read_library
from qwsync.config import Config, JudgeChoice, JudgeSettings, load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.screens.models.cache import Cache
from qwsync.screens.review.checks import Benchmark, chosen_checks
from qwsync.screens.review.outcomes import items_of
from qwsync.screens.review.panel import Panel, ReviewOptions
from qwsync.screens.review.report import ReviewReport
from qwsync.screens.review.reviewer import Stage
from qwsync.screens.review.screen import Progress, ReviewRun

CACHE_NAME = "qwsync-review.sqlite"


def screen_review(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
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
    material = read_for_screen(paths, bench, settings, assume, results)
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
