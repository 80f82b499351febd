"""`screen contamination`."""

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, read_for_screen
from qwsync.config import load_config
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.screens.contamination.examples import Renderer
from qwsync.screens.contamination.screen import (
    ContaminationReport,
    ContaminationRun,
    Progress,
    Scorers,
)
from qwsync.screens.contamination.trial import ContaminationOptions, scipy_stats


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
    options = ContaminationOptions(test, shards, permutations, alpha, max_examples, seed)
    control_name = None if control is None else str(control)
    scorers = Scorers(str(model), control_name, base_url, bos, context, stride, settings.judges)
    renderer = Renderer(render, max_examples)
    results, assume = Results(), Assume(assume_lang, assume_difficulty)
    packs = renderer.packs(read_for_screen(paths, bench, settings, assume, results), results)
    run = ContaminationRun(*scorers.open(probe=not dry_run), options, results)
    if dry_run:
        return run.estimate(packs)
    scipy_stats()  # better missed now than after hours of scoring
    return run.test(packs, progress)
