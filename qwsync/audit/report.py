"""The audit's report, and what changed since an earlier one."""

from datetime import datetime

from pydantic import Field, SkipValidation

from qwsync.audit.duplicates import PairRow
from qwsync.audit.inventory import FileRow, Relation
from qwsync.audit.languages import LanguageStanding
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.state import Pools
from qwsync.audit.sufficiency import SubjectStanding
from qwsync.core.assumptions import Assumption
from qwsync.core.bench import Recount
from qwsync.core.capacity import Request
from qwsync.core.report import Finding, Metric, Report, Value
from qwsync.core.words import counted
from qwsync.corpus.model import Skipped
from qwsync.screens.offline import Contrast


class MetricChange(Value):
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
    changes: list[MetricChange]
    capacities: list[CapacityChange]
    new_findings: list[Finding]  # each with only the refs that are new
    gone_findings: list[Finding]  # each with only the refs that are gone
    caveats: list[str] = Field(default_factory=list)  # how the runs differ, beyond the bench
    unmeasured: frozenset[str] = Field(default=frozenset(), exclude=True)  # keys only then
    first_measured: tuple[str, ...] = Field(default=(), exclude=True)  # keys only now

    @property
    def moves(self) -> list[MetricChange]:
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


class Method(Value):
    """How the figures were obtained. Nothing here holds a secret."""

    source: str
    bench: str
    home_url: str | None
    prefix: str | None
    version: str
    command_line: str
    request: Request
    fingerprint: str
    recount: Recount | None
    detected: list[str]
    assumptions: list[Assumption]


class AuditReport(Report):
    command: str = "audit"
    summary: str
    method: Method
    subjects: list[SubjectStanding]
    languages: list[LanguageStanding]
    files: list[FileRow]
    skipped: list[Skipped]
    relations: list[Relation]
    recommendations: list[Recommendation]
    pairs: list[PairRow]
    deltas: Deltas | None = None  # with a baseline
    contrasts: list[Contrast] = Field(exclude=True)  # with the screens
    record_keys: dict[str, str] = Field(default_factory=dict)  # by ref: see baseline.record_keys
    pools: SkipValidation[Pools] = Field(exclude=True)
    post_statuses: SkipValidation[dict[int, str]] = Field(exclude=True)  # of every question

    @property
    def to_do(self) -> list[Recommendation]:
        return [one for one in self.recommendations if not one.is_settled]

    def fails(self, fail_on: str = "error") -> bool:
        """With a baseline, only new findings count."""
        if self.deltas is None:
            return super().fails(fail_on)
        only_new = self.model_copy(update={"findings": self.deltas.new_findings, "deltas": None})
        return only_new.fails(fail_on)
