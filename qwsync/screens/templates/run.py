"""Screen texts: measure, decide, and keep the files that were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from qwsync.core.report import NotEvaluated, Results
from qwsync.core.words import counted, listed
from qwsync.screens.templates import training, verdicts
from qwsync.screens.templates.drift import check_drift
from qwsync.screens.templates.features import Measure, measure
from qwsync.screens.templates.forest import Forest, as_rows, mean_scores
from qwsync.screens.templates.lists import write_suggestions
from qwsync.screens.templates.mining import Phrase, mine
from qwsync.screens.templates.options import Setup
from qwsync.screens.templates.quality import Quality
from qwsync.screens.templates.report import TemplatesReport
from qwsync.screens.templates.texts import Text
from qwsync.screens.templates.verdicts import Verdict
from qwsync.screens.templates.windows import Matcher

_OF_JUDGED = [f"templates.{key}" for key in ("flagged", "rate", "echo", "authentic_share", "mined")]


@dataclass
class _Sample:
    """Texts that are mined together. Labelled ones stay apart from those that are screened."""

    given: Sequence[Text]
    texts: list[Text]  # those that can be judged
    mined: dict[str, list[Phrase]] | None
    measures: list[Measure]
    out_of_fold: list[float] | None = None  # if the forest was trained on this sample

    def verdicts(self, forest: Forest | None) -> list[Verdict]:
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
        """The same texts give the same sample, so none is scored by a forest that learnt it."""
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
    training.require_trainable(sample.texts, str(setup.options.train))
    features = [one.features for one in sample.measures]
    forest, sample.out_of_fold = training.train(
        sample.texts, features, setup.mine, setup.options.min_precision
    )
    return forest


def _record_screened(sample: _Sample, decided: Sequence[Verdict], results: Results) -> None:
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
