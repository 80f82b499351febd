"""`screen contamination`."""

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
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.screens.contamination.examples import Pack, Renderer
from qwsync.screens.contamination.options import Options
from qwsync.screens.contamination.pvalues import scipy_stats
from qwsync.screens.contamination.report import ContaminationReport
from qwsync.screens.contamination.run import Progress, Run
from qwsync.screens.contamination.scorers import Scorers
from qwsync.settings.config import Config, Target, load_config

BENCH_PATH = "(bench)"


def screen_contamination(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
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
    options = Options(test, shards, permutations, alpha, max_examples, seed)
    control_name = None if control is None else str(control)
    scorers = Scorers(str(model), control_name, base_url, bos, context, stride, settings.judges)
    renderer = Renderer(render, max_examples)
    results, assume = Results(), Assume(assume_lang, assume_difficulty)
    packs = _packs(paths, as_target(bench), settings, assume, renderer, results)
    run = Run(*scorers.open(probe=not dry_run), options, results)
    if dry_run:
        return run.estimate(packs)
    scipy_stats()  # better missed now than after hours of scoring
    return run.test(packs, progress)


def _packs(
    paths: PathsArg,
    target: Target,
    config: Config,
    assume: Assume,
    renderer: Renderer,
    results: Results,
) -> list[Pack]:
    files = as_paths(paths)
    packs: list[Pack] = []
    if files:
        library = read_library(files, config, assume)
        results.findings += library.findings
        packs += map(renderer.of_file, library.corpora)
    if not files or target != Target():
        questions = questions_to_screen((), target, config, assume, results)
        questions.sort(key=lambda question: int(question.ref))
        packs.append(renderer.of_questions(BENCH_PATH, questions))
    if not any(pack.examples for pack in packs):
        causes = [finding.message for finding in results.findings[:5]]
        raise QwsyncError("\n".join(["There is no question to test.", *causes]))
    return packs
