"""The report of `screen review`."""

from pydantic import Field

from qwsync.core.report import Report, Value
from qwsync.screens.review.checks import CHECKS
from qwsync.screens.review.measures import Measure
from qwsync.screens.review.outcomes import STATUSES


class JudgeShown(Value):
    stages: list[str]
    provider: str
    model: str
    url: str
    calibration: list[Measure] | None  # the latest for each fault or label of its stages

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
