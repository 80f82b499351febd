"""How well a judge found one kind of fault."""

import math
from datetime import datetime

from pydantic import computed_field

from qwsync.core.report import Value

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


class Measure(Value):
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
