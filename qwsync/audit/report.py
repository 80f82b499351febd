"""The audit's report."""

from pydantic import Field

from qwsync.audit.deltas import Deltas
from qwsync.audit.inventory import FileRow
from qwsync.audit.pairs import PairRow
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.relations import Relation
from qwsync.audit.sufficiency import SubjectStanding
from qwsync.core.assumptions import Assumption
from qwsync.core.bench import Recount
from qwsync.core.capacity import Request
from qwsync.core.report import Report, Value
from qwsync.corpus.model import Skipped
from qwsync.screens.offline import Contrast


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
    files: list[FileRow]
    skipped: list[Skipped]
    relations: list[Relation]
    recommendations: list[Recommendation]
    pairs: list[PairRow]
    deltas: Deltas | None = None  # with a baseline
    contrasts: list[Contrast] = Field(exclude=True)  # with the screens
    record_keys: dict[str, str] = Field(default_factory=dict)  # by ref: see novelty.py

    def fails(self, fail_on: str = "error") -> bool:
        """With a baseline, only new findings count."""
        if self.deltas is None:
            return super().fails(fail_on)
        only_new = self.model_copy(update={"findings": self.deltas.new_findings, "deltas": None})
        return only_new.fails(fail_on)
