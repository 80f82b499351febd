"""The options of a review, its judges, and their calibrations in the cache."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from qwsync.config import JudgeSettings
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding
from qwsync.core.rules import review as rules
from qwsync.core.words import listed
from qwsync.screens.material import require_within
from qwsync.screens.models.cache import Cache
from qwsync.screens.models.judge import Judge
from qwsync.screens.review.checks import LENGTH_BALANCE
from qwsync.screens.review.faults import FAULTS, SIGNALS
from qwsync.screens.review.report import Detection, JudgeShown
from qwsync.screens.review.reviewer import CHECKS_OF_STAGE, Stage

MAX_CONCURRENCY = 256


@dataclass(frozen=True)
class ReviewOptions:
    checks: frozenset[str]
    sample: int | None
    seed: int
    pass_score: float
    concurrency: int
    max_calls: int | None
    max_cost: float | None
    calibrate: bool
    dry_run: bool
    out: Path | None

    def __post_init__(self) -> None:
        require_within("--sample", self.sample, 1)
        require_within("--pass-score", self.pass_score, 0, 1)
        require_within("--concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        require_within("--max-calls", self.max_calls, 0)
        require_within("--max-cost", self.max_cost, 0)

    def make_out_folder(self) -> None:
        """Made at the start, so that a bad path is refused before any call is paid for."""
        if self.out and not self.dry_run:
            try:
                self.out.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise QwsyncError(f"Cannot make the folder {self.out}: {error.strerror}.") from None


_STAGE_OF = {
    signal.name: signal.stage for signal in (*(one.signal for one in FAULTS), *SIGNALS.values())
}


@dataclass(frozen=True)
class Panel:
    judges: Mapping[Stage, Judge]

    @classmethod
    def of(cls, given: Mapping[Stage, JudgeSettings | None], checks: frozenset[str]) -> "Panel":
        """With only the judges that the checks need."""
        judges: dict[Stage, Judge] = {}
        made: dict[JudgeSettings, Judge] = {}
        for stage, settings in given.items():
            if not checks & CHECKS_OF_STAGE[stage]:
                continue
            if settings is None:
                raise QwsyncError(
                    "No judge is given, and there is no default. Pass --provider anthropic|openai "
                    "with --model NAME, or --judge NAME for a [judges.NAME] of qwsync.toml. "
                    f"Only --checks {LENGTH_BALANCE.name} needs none."
                )
            judges[stage] = made.setdefault(settings, Judge(settings))
        return cls(judges)

    @property
    def is_priced(self) -> bool:
        return all(judge.is_priced for judge in self.judges.values())

    def require_ready(self, options: ReviewOptions) -> None:
        if options.max_cost is not None and not self.is_priced:
            raise QwsyncError("--max-cost needs prices. Give --price-in and --price-out.")
        if not options.dry_run:
            for judge in self.judges.values():
                judge.require_key()

    def remember(self, measures: Sequence[Detection], cache: Cache) -> None:
        for measure, judge in self._with_judges(measures):
            # False alarms alone would pass a judge that never finds anything.
            if measure.recall.of or measure.weak:
                stored = measure.model_dump_json(exclude={"weak"})
                cache.store_calibration(judge.url, judge.settings.model, measure.name, stored)

    def warnings(self, measures: Sequence[Detection]) -> Iterator[Finding]:
        for measure, judge in self._with_judges(measures):
            if measure.weak:
                yield rules.JUDGE_WEAK.finding(
                    f"{judge.settings.model} is weak on {measure.name}: "
                    f"{listed(measure.weaknesses)}."
                )

    def shown(self, cache: Cache) -> list[JudgeShown]:
        shown = []
        for judge in dict.fromkeys(self.judges.values()):
            stages = [stage for stage in self.judges if self.judges[stage] is judge]
            measures = [one for one in _stored(judge, cache) if _STAGE_OF.get(one.name) in stages]
            shown.append(
                JudgeShown(
                    stages=list(stages),
                    provider=judge.settings.provider,
                    model=judge.settings.model,
                    url=judge.url,
                    calibration=measures or None,
                )
            )
        return shown

    def _with_judges(self, measures: Sequence[Detection]) -> Iterator[tuple[Detection, Judge]]:
        for measure in measures:
            if stage := _STAGE_OF[measure.name]:
                yield measure, self.judges[stage]


def _stored(judge: Judge, cache: Cache) -> Iterator[Detection]:
    for text in cache.calibration(judge.url, judge.settings.model):
        try:
            yield Detection.model_validate_json(text)
        except ValidationError:
            continue  # a damaged entry is no calibration, and the report says there is none
