"""Test each pack with the model and its control, and give the verdicts."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import Field

from qwsync.config import JudgeChoice, JudgeSettings
from qwsync.core.errors import QwsyncError
from qwsync.core.report import NotEvaluated, Report, Results, Value
from qwsync.core.rules import all_rules
from qwsync.core.rules import contamination as rules
from qwsync.core.words import counted
from qwsync.screens.contamination.examples import ExampleFile
from qwsync.screens.contamination.trial import ContaminationOptions, OrderTest, fisher, holm
from qwsync.screens.material import require_within
from qwsync.screens.models.causal import CausalModel
from qwsync.screens.models.scoring import CompletionsModel, Scorer

NO_EVIDENCE = "no_evidence"
NOT_EVALUATED = "not_evaluated"


class FileResult(Value):
    path: str
    examples: int
    shards: int | None
    p: float | None = None
    p_adjusted: float | None = None
    control_p: float | None = None
    verdict: str = NOT_EVALUATED
    questions: int = Field(exclude=True)

    @property
    def size(self) -> str:
        if 0 < self.examples < self.questions:
            return f"the first {self.examples:,} of {self.questions:,} examples"
        return counted(self.questions, "example")


class ContaminationReport(Report):
    command: str = "screen contamination"
    files: list[FileResult]
    model: str = Field(exclude=True)
    control: str | None = Field(exclude=True)
    options: ContaminationOptions = Field(exclude=True)

    def why_not(self, file: FileResult, figure: str) -> str | None:
        return self.not_evaluated.get(file_key(file.path, figure))

    @property
    def method(self) -> str:
        options = self.options
        shuffled = "a shard" if options.is_sharded else "a file"
        return (
            f"The {options.test} test with {counted(options.shuffles, 'shuffle')} {shuffled}, "
            f"seed {options.seed} and alpha {options.alpha:g}"
        )

    @property
    def duration(self) -> str | None:
        """What a dry run expects."""
        seconds = self.metrics.get("contamination.estimate.seconds")
        if not isinstance(seconds, float):
            return None
        if seconds < 120:
            return counted(round(seconds), "second")
        return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"

    @property
    def advice(self) -> list[str]:
        ids = [one.rule for one in self.findings if one.rule.startswith("contamination_")]
        advice = [all_rules()[rule_id].fix for rule_id in dict.fromkeys(ids)]
        if any(file.verdict == NO_EVIDENCE for file in self.files):
            advice.append(
                "No evidence is no proof that a file was unseen: the test misses single "
                "exposures, reordered copies and rewordings. It needs the order that was "
                "published, so shuffle a pack once before you publish it, and keep that copy."
            )
        return advice


def file_key(path: str, figure: str) -> str:
    return f"contamination.by_file.{path}.{figure}"


@dataclass(frozen=True)
class Scorers:
    model: str
    control: str | None
    base_url: str | None = field(repr=False)
    bos: str | None
    context: int | None
    stride: int | None
    judges: Mapping[str, JudgeSettings]

    def __post_init__(self) -> None:
        if not self.model.strip() or self.control == "":
            raise QwsyncError("--model and --control each need a model's name or folder.")
        if self.control == self.model:
            raise QwsyncError("--control must be another model, which cannot have seen the files.")
        require_within("--context", self.context, 4)
        require_within("--stride", self.stride, 1)
        if self.bos is not None and self.base_url is None:
            raise QwsyncError("--bos is for a server: give --base-url too, or leave it out.")
        has_local_model = self.base_url is None or self._control_is_a_folder
        if (self.context or self.stride) and not has_local_model:
            raise QwsyncError(
                "--context and --stride are for a local model. A server gets each shard whole: "
                "to shorten them, raise --shards."
            )

    @property
    def _control_is_a_folder(self) -> bool:
        return os.path.isdir(self.control or "")  # noqa: PTH112 - Path.is_dir raises on odd names

    def open(self, probe: bool) -> tuple[Scorer, Scorer | None]:
        """Both are loaded before any scoring, so that a bad control is refused at once."""
        is_served = self.base_url is not None
        model = self._open(self.model, is_served, probe)
        if self.control is None:
            return model, None
        return model, self._open(self.control, is_served and not self._control_is_a_folder, probe)

    def _open(self, name: str, is_served: bool, probe: bool) -> Scorer:
        if not is_served:
            return CausalModel(name, self.context, self.stride)
        served = CompletionsModel(self._server(name), self.bos or "")
        if probe:
            served.probe()
        return served

    def _server(self, name: str) -> JudgeSettings:
        """The key and timeout are those of a judge in qwsync.toml with this URL, if any."""
        plain = JudgeChoice({}).main(None, "openai", name, self.base_url)
        assert plain is not None
        at_url = [
            judge
            for judge in self.judges.values()
            if (judge.provider, judge.base_url) == ("openai", plain.base_url)
        ]
        best = min(at_url, key=lambda judge: judge.model != name, default=plain)
        return best.model_copy(update={"model": name})


Progress = Callable[[int, int], None]  # done, and in all
_VERDICT_KEYS = ("contamination.p_value", "contamination.p_combined", "contamination.flagged")
_DRY_RUN = NotEvaluated("this is a dry run")


@dataclass(frozen=True)
class _Outcome:
    trial: OrderTest
    p: float | NotEvaluated
    control_p: float | NotEvaluated | None = None


@dataclass(frozen=True)
class ContaminationRun:
    model: Scorer
    control: Scorer | None
    options: ContaminationOptions
    results: Results

    @property
    def _scorers(self) -> list[Scorer]:
        return [self.model, self.control] if self.control else [self.model]

    def estimate(self, packs: Sequence[ExampleFile]) -> ContaminationReport:
        trials = [OrderTest(pack, self.options) for pack in packs]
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

    def test(
        self, packs: Sequence[ExampleFile], progress: Progress | None = None
    ) -> ContaminationReport:
        trials = [OrderTest(pack, self.options) for pack in packs]
        advance = self._advancing(trials, progress)
        outcomes = [self._outcome(trial, advance) for trial in trials]
        ps = {at: one.p for at, one in enumerate(outcomes) if isinstance(one.p, float)}
        adjusted = dict(zip(ps, holm(list(ps.values())), strict=True))
        is_futile = self._warn_of_few_shuffles(len(ps))
        files = [
            self._file(outcome, None if is_futile else adjusted.get(at))
            for at, outcome in enumerate(outcomes)
        ]
        if is_futile:
            self.results.skip(_VERDICT_KEYS, NotEvaluated("there are too few permutations"))
        elif adjusted:
            flagged = sum(p < self.options.alpha for p in adjusted.values())
            self.results.measure("contamination.p_value", min(adjusted.values()))
            self.results.measure("contamination.p_combined", self._combined(files))
            self.results.measure("contamination.flagged", flagged)
        else:
            reasons = {one.p.reason for one in outcomes if isinstance(one.p, NotEvaluated)}
            why = ": ".join(["no file could be tested", *(reasons if len(reasons) == 1 else ())])
            self.results.skip(_VERDICT_KEYS, NotEvaluated(why))
        return self._report(files)

    def _advancing(
        self, trials: list[OrderTest], progress: Progress | None
    ) -> Callable[[int], None]:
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

    def _outcome(self, trial: OrderTest, advance: Callable[[int], None]) -> _Outcome:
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

    def _figure(
        self, pack: ExampleFile, name: str, value: float | NotEvaluated | None
    ) -> float | None:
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

    def _warn_of_few_shuffles(self, files: int) -> bool:
        """Whether no file can be flagged, whatever the model has seen."""
        shuffles, alpha = self.options.shuffles, self.options.alpha
        least = min(files / (shuffles + 1), 1)
        if self.options.is_sharded or least < alpha:
            return False
        message = (
            f"With {counted(shuffles, 'shuffle')} and {counted(files, 'file')}, no adjusted p can "
            f"be less than {least:.2g}, and so none under --alpha {alpha:g}. "
            f"Give --permutations {math.ceil(files / alpha)} or more."
        )
        self.results.findings.append(rules.TOO_FEW_PERMUTATIONS.finding(message))
        return True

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
