"""The report of `screen review`, and how well a judge found each kind of fault."""

import math
from datetime import datetime

from pydantic import Field, computed_field

from qwsync.core.report import Report, Value
from qwsync.screens.review.checks import CHECKS
from qwsync.screens.review.outcomes import STATUSES

LEAST_RECALL = 0.8
MOST_FALSE_ALARMS = 0.1
MOST_ERRORS = 0.1
_Z_95 = 1.959964


class Share(Value):
    hits: int
    of: int

    @property
    def rate(self) -> float:
        return self.hits / self.of

    @property
    def interval(self) -> list[float]:
        """Wilson's, at 95%."""
        spread = _Z_95**2 / self.of
        centre = self.rate + spread / 2
        reach = math.sqrt(spread * self.rate * (1 - self.rate) + spread**2 / 4)
        ends = ((centre + side * reach) / (1 + spread) for side in (-1, 1))
        return [round(min(max(0.0, end), 1.0), 4) for end in ends]

    def __str__(self) -> str:
        if not self.of:
            return "not evaluated"
        low, high = self.interval
        return f"{self.hits:,} of {self.of:,} ({low:.0%}–{high:.0%})"


class Detection(Value):
    """The cache stores these, so a change here needs a new format version there."""

    name: str  # of a planted fault or a label
    recall: Share
    false_alarms: Share
    errors: int  # questions that got no usable reply, and are in neither share
    measured_at: datetime

    @property
    def precision(self) -> Share:
        return Share(hits=self.recall.hits, of=self.recall.hits + self.false_alarms.hits)

    @property
    def weaknesses(self) -> list[str]:
        found = []
        if self.recall.of and self.recall.rate < LEAST_RECALL:
            found.append(f"it caught {self.recall.hits:,} of {self.recall.of:,}")
        alarms = self.false_alarms
        if alarms.of and alarms.rate > MOST_FALSE_ALARMS:
            found.append(f"it raised a false alarm on {alarms.hits:,} of {alarms.of:,}")
        asked = self.recall.of + alarms.of + self.errors
        if self.errors > MOST_ERRORS * asked:
            found.append(f"it gave no usable reply on {self.errors:,} of {asked:,}")
        return found

    @computed_field  # type: ignore[prop-decorator]
    @property
    def weak(self) -> bool:
        return bool(self.weaknesses)


class JudgeShown(Value):
    stages: list[str]
    provider: str
    model: str
    url: str
    calibration: list[Detection] | None  # the latest for each fault or label of its stages

    @property
    def standing(self) -> str:
        if not self.calibration:
            return "It has no calibration, so its accuracy is unknown: run --calibrate."
        day = max(measure.measured_at for measure in self.calibration).date()
        weak = sum(measure.weak for measure in self.calibration)
        verdict = (
            f"WEAK on {weak} of {len(self.calibration)}" if weak else "passed what was measured"
        )
        return f"Calibrated on {day}: {verdict}."


class ReviewReport(Report):
    command: str = "screen review"
    judges: list[JudgeShown]
    incomplete: str | None  # why the job counts as not done: a cap, say, or too many errors
    without_key: list[str] = Field(exclude=True)  # refs
    written: list[str] = Field(default_factory=list, exclude=True)

    def fails(self, fail_on: str = "error") -> bool:
        return self.incomplete is not None or super().fails(fail_on)

    @property
    def check_rows(self) -> list[tuple[str, list[object]]]:
        """Each check that met a question, with its count of each status."""
        rows: list[tuple[str, list[object]]] = [
            (name, [self.metrics.get(f"review.check.{name}.{status}") for status in STATUSES])
            for name in CHECKS
        ]
        return [(name, counts) for name, counts in rows if any(counts)]

    @property
    def unmeasured(self) -> dict[str, list[str]]:
        """The faults and labels that a calibration could not measure, by reason."""
        names: dict[str, list[str]] = {}
        for key, why in self.not_evaluated.items():
            if key.startswith("review.calibration.") and key.endswith(".recall"):
                names.setdefault(why, []).append(key.split(".")[2])
        return names

    def shown(self, key: str, form: str = ",") -> str:
        value = self.metrics.get(f"review.{key}")
        return "not evaluated" if value is None else format(value, form)
