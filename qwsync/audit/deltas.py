"""What changed since an earlier audit."""

from datetime import datetime

from pydantic import Field

from qwsync.core.report import Finding, Metric, Value
from qwsync.core.words import counted


class Change(Value):
    key: str
    then: Metric | None  # None: absent or not evaluated
    now: Metric | None

    @property
    def difference(self) -> str:
        """Such as `+3`; empty unless both are numbers."""
        then, now = self.then, self.now
        if isinstance(then, int | float) and isinstance(now, int | float):
            return "" if isinstance(now, bool) else f"{round(now - then, 6):+,}"
        return ""


class CapacityChange(Value):
    slug: str
    then: int
    now: int


class Deltas(Value):
    since: datetime
    changes: list[Change]
    capacities: list[CapacityChange]
    new_findings: list[Finding]  # here and below, each has only the refs that are new, or gone
    gone_findings: list[Finding]
    caveats: list[str] = Field(default_factory=list)  # how the runs differ, beyond the bench
    unmeasured: frozenset[str] = Field(default=frozenset(), exclude=True)  # keys lost since
    first_measured: tuple[str, ...] = Field(default=(), exclude=True)  # and those gained

    @property
    def moves(self) -> list[Change]:
        """The changes, without figures that the earlier run did not measure."""
        first_measured = set(self.first_measured)
        return [change for change in self.changes if change.key not in first_measured]

    @property
    def anything(self) -> bool:
        return bool(self.changes or self.capacities or self.new_findings or self.gone_findings)

    @property
    def in_words(self) -> str:
        if not self.anything:
            return "nothing has changed"
        return (
            f"{counted(len(self.changes) + len(self.capacities), 'figure')} changed, "
            f"{counted(len(self.new_findings), 'new finding')}, {len(self.gone_findings):,} gone"
        )
