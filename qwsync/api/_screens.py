"""The screens that need no language model."""

from pathlib import Path

from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    read_for_screen,
)
from qwsync.config import Target, load_config
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.screens.offline import FlawsReport, LeaksReport
from qwsync.screens.templates import screen
from qwsync.screens.templates.screen import TemplateOptions, prepare
from qwsync.screens.templates.texts import read_responses, texts_in
from qwsync.screens.templates.verdicts import TemplatesReport

__all__ = ["screen_flaws", "screen_leaks", "screen_templates"]


def screen_leaks(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    where: str | None = None,
    min_edge: float = 0.10,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> LeaksReport:
    """Test whether the keys of files, a bench or both can be found without knowing the subject."""
    from qwsync.screens.leaks import screen

    if not 0 <= min_edge <= 1:
        raise QwsyncError(f"--min-edge is {min_edge:g}. Give a share from 0 to 1, such as 0.1.")
    results, assume = Results(), Assume(assume_lang, assume_difficulty)
    questions = read_for_screen(
        paths, bench, where, load_config(config), assume, results
    ).questions()
    contrasts = screen.screen_leaks(questions, results, min_edge)
    return LeaksReport.of(results, contrasts=contrasts, min_edge=min_edge)


def screen_flaws(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    where: str | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> FlawsReport:
    """Find faults in the writing of single questions, in files, on a bench or both."""
    from qwsync.screens.flaws import screen

    settings, results = load_config(config), Results()
    assume = Assume(assume_lang, assume_difficulty)
    questions = read_for_screen(paths, bench, where, settings, assume, results).questions()
    screen.screen_flaws(questions, settings.flaws, load_decisions(settings.folder), results)
    return FlawsReport.of(results)


def screen_templates(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    where: str | None = None,
    responses: PathArg | None = None,
    templates: PathArg | None = None,
    mine: bool = True,
    suggest: PathArg | None = None,
    train: PathArg | None = None,
    forest: PathArg | None = None,
    min_precision: float = 0.98,
    evaluate: PathArg | None = None,
    history: PathArg | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> TemplatesReport:
    """Find stems, explanations and responses that are mostly stock wording.

    With no paths, bench or responses, it screens the labelled texts, or else the default bench.
    """
    options = TemplateOptions(
        templates=_path(templates),
        mine=mine,
        suggest=_path(suggest),
        train=_path(train),
        forest=_path(forest),
        min_precision=min_precision,
        evaluate=_path(evaluate),
        history=_path(history),
    )
    settings, results, files = load_config(config), Results(), as_paths(paths)
    setup = prepare(options, results)
    labelled = setup.evaluation or setup.training
    texts = [] if responses is None else read_responses(Path(responses), results)
    has_questions = files or as_target(bench) != Target() or where is not None
    if has_questions or (responses is None and not labelled):
        assume = Assume(assume_lang, assume_difficulty)
        material = read_for_screen(files, bench, where, settings, assume, results)
        texts += texts_in(material.questions())
    elif responses is None:
        texts = labelled
    results.findings = list(dict.fromkeys(results.findings))  # one table may be named twice
    with collector_paused():
        return screen.screen_templates(texts, setup, results)


def _path(given: PathArg | None) -> Path | None:
    return None if given is None else Path(given)
