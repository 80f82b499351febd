"""Test each pack with the model and its control, and give the verdicts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qwsync.core.report import NotEvaluated, Results
from qwsync.core.rules import contamination as rules
from qwsync.core.words import counted
from qwsync.screens.contamination.examples import Pack
from qwsync.screens.contamination.options import Options
from qwsync.screens.contamination.pvalues import fisher, holm
from qwsync.screens.contamination.report import (
    NO_EVIDENCE,
    ContaminationReport,
    FileResult,
    file_key,
)
from qwsync.screens.contamination.trial import Trial
from qwsync.screens.models.causal_scoring import Scorer

Progress = Callable[[int, int], None]  # done, and in all
_VERDICT_KEYS = ("contamination.p_value", "contamination.p_combined", "contamination.flagged")
_DRY_RUN = NotEvaluated("this is a dry run")


@dataclass(frozen=True)
class _Outcome:
    trial: Trial
    p: float | NotEvaluated
    control_p: float | NotEvaluated | None = None


@dataclass(frozen=True)
class Run:
    model: Scorer
    control: Scorer | None
    options: Options
    results: Results

    @property
    def _scorers(self) -> list[Scorer]:
        return [self.model, self.control] if self.control else [self.model]

    def estimate(self, packs: Sequence[Pack]) -> ContaminationReport:
        trials = [Trial(pack, self.options) for pack in packs]
        ready = [trial for trial in trials if trial.obstacle is None]
        groups = [group for trial in ready for group in trial.workload()]
        estimates = [scorer.estimate(groups) for scorer in self._scorers]
        seconds = [one.seconds for one in estimates if one.seconds is not None]
        self.results.measure("contamination.estimate.tokens", sum(one.tokens for one in estimates))
        self.results.measure(
            "contamination.estimate.seconds",
            round(math.fsum(seconds), 1)
            if len(seconds) == len(estimates)
            else NotEvaluated("a dry run sends nothing to the server, so its speed is unknown"),
        )
        self.results.skip(_VERDICT_KEYS, _DRY_RUN)
        self._warn_of_few_shuffles(len(ready))
        outcomes = [_Outcome(trial, trial.obstacle or _DRY_RUN) for trial in trials]
        return self._report([self._file(outcome, None) for outcome in outcomes])

    def test(self, packs: Sequence[Pack], progress: Progress | None = None) -> ContaminationReport:
        trials = [Trial(pack, self.options) for pack in packs]
        advance = self._advancing(trials, progress)
        outcomes = [self._outcome(trial, advance) for trial in trials]
        ps = {at: one.p for at, one in enumerate(outcomes) if isinstance(one.p, float)}
        adjusted = dict(zip(ps, holm(list(ps.values())), strict=True))
        files = [self._file(outcome, adjusted.get(at)) for at, outcome in enumerate(outcomes)]
        self._warn_of_few_shuffles(len(ps))
        if adjusted:
            flagged = sum(p < self.options.alpha for p in adjusted.values())
            self.results.measure("contamination.p_value", min(adjusted.values()))
            self.results.measure("contamination.p_combined", self._combined(files))
            self.results.measure("contamination.flagged", flagged)
        else:
            reasons = {one.p.reason for one in outcomes if isinstance(one.p, NotEvaluated)}
            why = ": ".join(["no file could be tested", *(reasons if len(reasons) == 1 else ())])
            self.results.skip(_VERDICT_KEYS, NotEvaluated(why))
        return self._report(files)

    def _advancing(self, trials: list[Trial], progress: Progress | None) -> Callable[[int], None]:
        if progress is None:
            return lambda _: None
        groups = (group for trial in trials if not trial.obstacle for group in trial.workload())
        total = len(self._scorers) * sum(len(shard) * orders for shard, orders in groups)
        done = 0

        def advance(examples: int) -> None:
            nonlocal done
            done += examples
            progress(done, total)

        return advance

    def _outcome(self, trial: Trial, advance: Callable[[int], None]) -> _Outcome:
        if trial.obstacle:
            return _Outcome(trial, trial.obstacle)
        return _Outcome(trial, *(trial.p(scorer, advance) for scorer in self._scorers))

    def _file(self, outcome: _Outcome, adjusted: float | None) -> FileResult:
        pack = outcome.trial.pack
        file = FileResult(
            path=pack.path,
            examples=len(pack.examples),
            questions=pack.questions,
            shards=outcome.trial.shards if self.options.is_sharded else None,
            p=self._figure(pack, "p", outcome.p),
            p_adjusted=adjusted,
            control_p=self._figure(pack, "control_p", outcome.control_p),
        )
        if adjusted is None:
            return file
        verdict = self._flag(file) if adjusted < self.options.alpha else NO_EVIDENCE
        return file.model_copy(update={"verdict": verdict})

    def _figure(self, pack: Pack, name: str, value: float | NotEvaluated | None) -> float | None:
        if isinstance(value, NotEvaluated):
            self.results.measure(file_key(pack.path, name), value)
            return None
        return value

    def _flag(self, file: FileResult) -> str:
        if file.control_p is None:
            rule, control = rules.SUSPECTED, "no control was measured"
        elif file.control_p < self.options.alpha:
            rule, control = rules.INCONCLUSIVE, f"so does the control (p = {file.control_p:.2g})"
        else:
            rule, control = rules.DETECTED, f"the control does not (p = {file.control_p:.2g})"
        message = (
            f"{file.path}: {self.model.name} prefers its order to shuffles "
            f"(adjusted p = {file.p_adjusted:.2g}); {control}."
        )
        self.results.findings.append(rule.finding(message, [file.path]))
        return rule.id

    def _combined(self, files: list[FileResult]) -> float | NotEvaluated:
        if self.control:
            files = [file for file in files if (file.control_p or 0) >= self.options.alpha]
        ps = [file.p for file in files if file.p is not None]
        return fisher(ps) if ps else NotEvaluated("the control passes no file")

    def _warn_of_few_shuffles(self, files: int) -> None:
        shuffles, alpha = self.options.shuffles, self.options.alpha
        least = min(files / (shuffles + 1), 1)
        if self.options.is_sharded or least < alpha:
            return
        message = (
            f"With {counted(shuffles, 'shuffle')} and {counted(files, 'file')}, no adjusted p can "
            f"be less than {least:.2g}, and so none under --alpha {alpha:g}. "
            f"Give --permutations {math.ceil(files / alpha)} or more."
        )
        self.results.findings.append(rules.TOO_FEW_PERMUTATIONS.finding(message))

    def _report(self, files: list[FileResult]) -> ContaminationReport:
        tokens = sum(scorer.tokens_scored for scorer in self._scorers)
        self.results.measure("contamination.files", len(files))
        self.results.measure("contamination.examples", sum(file.examples for file in files))
        self.results.measure("contamination.tokens_scored", tokens)
        return ContaminationReport.of(
            self.results,
            files=files,
            model=self.model.name,
            control=self.control.name if self.control else None,
            options=self.options,
        )
