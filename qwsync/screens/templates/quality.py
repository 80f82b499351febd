"""Decisions against labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from qwsync.core.report import NotEvaluated, Results


@dataclass(frozen=True)
class Quality:
    hits: int
    false_alarms: int
    misses: int

    @classmethod
    def of(cls, flagged: Iterable[bool], high: Iterable[bool]) -> Self:
        pairs = Counter(zip(flagged, high, strict=True))
        return cls(pairs[True, True], pairs[True, False], pairs[False, True])

    @property
    def precision(self) -> float:
        return self.hits / max(1, self.hits + self.false_alarms)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.hits + self.misses)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(1, 2 * self.hits + self.false_alarms + self.misses)

    def record(self, results: Results) -> None:
        results.measure("templates.precision", round(self.precision, 4))
        results.measure("templates.recall", round(self.recall, 4))
        results.measure("templates.f1", round(self.f1, 4))
        if not self.hits + self.false_alarms:
            results.measure("templates.precision", NotEvaluated("no labelled text was flagged"))
        if not self.hits + self.misses:
            why = NotEvaluated("no text that could be judged is labelled high")
            results.skip(["templates.recall", "templates.f1"], why)
