"""Screen texts: check the options, measure, decide, and keep the files that were asked for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.core.report import NotEvaluated, Results
from qwsync.core.words import counted, listed
from qwsync.files import is_vacant
from qwsync.screens.templates import verdicts
from qwsync.screens.templates.drift import DriftHistory, check_drift
from qwsync.screens.templates.features import TextCoverage, measure
from qwsync.screens.templates.forest import (
    Forest,
    Quality,
    as_rows,
    mean_scores,
    require_trainable,
    train,
)
from qwsync.screens.templates.lists import (
    Phrase,
    TemplateList,
    mine,
    read_list,
    require_no_edits_lost,
    write_suggestions,
)
from qwsync.screens.templates.texts import Text, read_labels
from qwsync.screens.templates.verdicts import TemplatesReport, TextVerdict
from qwsync.screens.templates.windows import Matcher


@dataclass(frozen=True)
class TemplateOptions:
    templates: Path | None = None
    mine: bool = True
    suggest: Path | None = None
    train: Path | None = None
    forest: Path | None = None
    min_precision: float = 0.98
    evaluate: Path | None = None
    history: Path | None = None


@dataclass(frozen=True)
class Setup:
    options: TemplateOptions
    templates: TemplateList
    mine: bool  # whether mined phrases count; a stored forest is applied as it was trained
    forest: Forest | None  # a stored one
    training: list[Text]
    evaluation: list[Text]
    history: DriftHistory | None


def prepare(options: TemplateOptions, results: Results) -> Setup:
    _check(options)
    forest = _stored_forest(options)
    return Setup(
        options,
        read_list(options.templates),
        mine=forest.matching.mine if forest else options.mine,
        forest=forest,
        training=read_labels(options.train, results) if options.train else [],
        evaluation=read_labels(options.evaluate, results) if options.evaluate else [],
        history=_history(options.history) if options.history else None,
    )


def _check(options: TemplateOptions) -> None:
    if not 0 <= options.min_precision <= 1:
        raise QwsyncError(
            f"--min-precision is {options.min_precision:g}. Give a share from 0 to 1, such as 0.98."
        )
    if options.train and not options.forest:
        raise QwsyncError("--train needs --forest FILE, the file to write the forest to.")
    files = {
        "--templates": options.templates,
        "--suggest": options.suggest,
        "--forest": options.forest,
        "--history": options.history,
    }
    places = {flag: os.path.realpath(path) for flag, path in files.items() if path}
    for one, other in combinations(places, 2):
        if places[one] == places[other]:
            raise QwsyncError(f"{one} and {other} both name {files[one]}. Give each its own file.")
    if options.suggest:
        require_no_edits_lost(options.suggest)
    if options.train and options.forest:
        Forest.require_replaceable(options.forest)


def _stored_forest(options: TemplateOptions) -> Forest | None:
    if options.train or not options.forest:
        return None
    forest = Forest.load(options.forest)
    if forest.matching.mine and not options.mine:
        raise QwsyncError(
            f"{options.forest} was trained with mining, and its threshold holds only with it. "
            "Drop --no-mine, or train again with --no-mine."
        )
    return forest


def _history(path: Path) -> DriftHistory:
    return DriftHistory(runs=[]) if is_vacant(path) else DriftHistory.load(path)


_OF_JUDGED = [f"templates.{key}" for key in ("flagged", "rate", "echo", "authentic_share", "mined")]


@dataclass
class _Sample:
    """Texts that are mined together. Labelled ones stay apart from those that are screened."""

    given: Sequence[Text]
    texts: list[Text]  # those that can be judged
    mined: dict[str, list[Phrase]] | None
    measures: list[TextCoverage]
    out_of_fold: list[float] | None = None  # if the forest was trained on this sample

    def verdicts(self, forest: Forest | None) -> list[TextVerdict]:
        if forest is None:
            return verdicts.by_rule(self.measures)
        rows = as_rows([one.features for one in self.measures])
        scores = self.out_of_fold or mean_scores(forest.trees, rows).tolist()
        return verdicts.by_score(self.measures, scores, forest.threshold)


class _Sampler:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._listed = Matcher(setup.templates.pieces)
        self._samples: list[_Sample] = []

    def sample(self, given: Sequence[Text]) -> _Sample:
        """Training texts that are also screened reuse their sample and its out-of-fold scores."""
        texts = [text for text in given if not text.why_not_judged]
        for known in self._samples:
            if _content(known.given) == _content(given):
                return _Sample(given, texts, known.mined, known.measures, known.out_of_fold)
        mined = mine(texts) if self._setup.mine or self._setup.options.suggest else None
        counting = mined if mined and self._setup.mine else {}
        self._samples.append(_Sample(given, texts, mined, measure(texts, self._listed, counting)))
        return self._samples[-1]


def _content(texts: Sequence[Text]) -> list[tuple[str, str, str]]:
    return [(text.kind, text.prompt, text.text) for text in texts]


def screen_templates(texts: Sequence[Text], setup: Setup, results: Results) -> TemplatesReport:
    """Files are written last, so that a run that fails changes none."""
    options, sampler = setup.options, _Sampler(setup)
    forest = _trained(sampler.sample(setup.training), setup) if options.train else setup.forest
    screened = sampler.sample(texts)
    decided = screened.verdicts(forest)
    _record_screened(screened, decided, results)
    notes = _method(setup, forest)
    if labelled := setup.evaluation or setup.training:
        notes.append(_record_quality(sampler.sample(labelled), forest, results))
    history = None
    if setup.history is None:
        results.measure("templates.drift_p", NotEvaluated("no --history was given"))
    else:
        history = check_drift(setup.history, screened.texts, screened.measures, results)
    if options.train and options.forest and forest:
        forest.save(options.forest)
        notes.append(f"The forest was written to {options.forest}.")
    if options.suggest:
        write_suggestions(options.suggest, screened.mined or {})
        notes.append(f"The mined phrases were written to {options.suggest}.")
    if options.history and history:
        history.save(options.history)
    return TemplatesReport.of(results, texts=list(verdicts.entries(texts, decided)), notes=notes)


def _trained(sample: _Sample, setup: Setup) -> Forest:
    require_trainable(sample.texts, str(setup.options.train))
    features = [one.features for one in sample.measures]
    forest, sample.out_of_fold = train(
        sample.texts, features, setup.mine, setup.options.min_precision
    )
    return forest


def _record_screened(sample: _Sample, decided: Sequence[TextVerdict], results: Results) -> None:
    results.measure("templates.texts", len(sample.texts))
    left_out = verdicts.record_left_out("templates.left_out", sample.given, results)
    if not sample.texts:
        results.skip(_OF_JUDGED, NotEvaluated(left_out or "there is no text to screen"))
        return
    verdicts.record_verdicts(sample.texts, decided, results)
    if sample.mined is None:
        results.measure("templates.mined", NotEvaluated("mining is off"))
    else:
        results.measure("templates.mined", sum(map(len, sample.mined.values())))


def _record_quality(sample: _Sample, forest: Forest | None, results: Results) -> str:
    flags = [verdict.flagged for verdict in sample.verdicts(forest)]
    Quality.of(flags, (bool(text.is_high) for text in sample.texts)).record(results)
    results.measure("templates.threshold", forest.threshold if forest else verdicts.RULE_THRESHOLD)
    verdicts.record_left_out("templates.labels_left_out", sample.given, results)
    how = ", out of fold" if sample.out_of_fold else ""
    return f"Precision and recall are of {counted(len(flags), 'labelled text')}{how}."


def _method(setup: Setup, forest: Forest | None) -> list[str]:
    notes = []
    if forest:
        notes.append(
            f"A forest decided: {counted(len(forest.trees), 'tree')} of depth {forest.depth}, "
            f"at a threshold of {forest.threshold:g}."
        )
    if setup.options.mine and not setup.mine:
        notes.append("It was trained with --no-mine, so mined phrases did not count.")
    if idle := setup.templates.idle_lines:
        notes.append(
            f"Lines of {setup.options.templates} that match nothing, having no four words in a "
            f"row: {listed(idle)}."
        )
    return notes
