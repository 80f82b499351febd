"""What changed since an earlier audit."""

from datetime import datetime

from qwsync.core.report import Finding, Metric, Value


class Change(Value):
    key: str
    then: Metric | None  # None: absent or not evaluated
    now: Metric | None


class CapacityChange(Value):
    slug: str
    then: int
    now: int


class Deltas(Value):
    since: datetime
    changes: list[Change]
    capacities: list[CapacityChange]
    new_findings: list[Finding]
    gone_findings: list[Finding]
