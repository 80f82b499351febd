"""`screen review`."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    questions_to_screen,
    read_library,
)
from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.core.rules.reading import RECORD_UNSUPPORTED
from qwsync.corpus.model import Assume, Library
from qwsync.models.cache import Cache
from qwsync.screens.review.benchmark import Benchmark
from qwsync.screens.review.checks import chosen_checks
from qwsync.screens.review.options import Options
from qwsync.screens.review.outcomes import Item
from qwsync.screens.review.panel import Panel
from qwsync.screens.review.report import ReviewReport
from qwsync.screens.review.reviewer import Stage
from qwsync.screens.review.run import Run
from qwsync.screens.review.workers import Progress
from qwsync.settings.config import Config, Target, load_config
from qwsync.settings.judges import JudgeChoice, JudgeSettings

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
    options = Options(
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
    items = _items(as_paths(paths), as_target(bench), settings, assume, options, results)
    examples = _benchmark(benchmark, settings, results)
    options.make_out_folder()
    cache_path = settings.folder / CACHE_NAME if cache is None else Path(cache)
    with closing(Cache(cache_path, create=bool(panel.judges) and not dry_run)) as replies:
        return Run(panel, options, replies, examples, results).review(items, progress)


def _items(
    files: list[Path],
    target: Target,
    config: Config,
    assume: Assume,
    options: Options,
    results: Results,
) -> list[Item]:
    """As for the other screens, but with matching items too."""
    items = _of_files(read_library(files, config, assume), options, results) if files else []
    if not files or target != Target():
        on_bench = questions_to_screen((), target, config, assume, results)
        items += [Item(question, options.checks) for question in on_bench]
    if not any(item.is_answerable for item in items):
        causes = [finding.message for finding in results.findings[:5]]
        raise QwsyncError("\n".join(["There is no question with a key to review.", *causes]))
    return items


def _of_files(library: Library, options: Options, results: Results) -> list[Item]:
    items, matching_refs = [], set()
    entries = [entry for corpus in library.originals for entry in corpus.entries]
    for entry in (*entries, *library.skipped_records):
        if isinstance(entry, Question):
            items.append(Item(entry, options.checks))
        elif entry.as_questions:
            matching_refs.add(entry.ref)
            items += [Item(part, options.checks, is_matching=True) for part in entry.as_questions]
    for finding in library.findings:
        if finding.rule != RECORD_UNSUPPORTED.id or not matching_refs.issuperset(finding.refs):
            results.findings.append(finding)
    return items


def _benchmark(path: PathArg | None, config: Config, results: Results) -> Benchmark:
    if path is None:
        return Benchmark()
    library = read_library(path, config, Assume())
    results.findings += library.findings
    benchmark = Benchmark(one for corpus in library.originals for one in corpus.questions)
    if not benchmark:
        raise QwsyncError(f"No question in --benchmark {path} has a grade. Add a grade column.")
    return benchmark
