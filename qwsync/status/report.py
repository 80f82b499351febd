"""The report of `status`: an audit whose recommendations have a past."""

from datetime import date

from pydantic import Field

from qwsync.audit.recommendations import Recommendation
from qwsync.audit.report import AuditReport
from qwsync.status.history import Cited


class Standing(Recommendation):
    cited: bool = False  # this run did not look for its finding
    still_found: bool = False  # marked done, though its finding is there
    verified_on: date | None = None

    @property
    def is_settled(self) -> bool:
        return self.status in ("verified", "retracted", "done") and not self.still_found


class StatusReport(AuditReport):
    command: str = "status"
    recommendations: list[Standing]  # type: ignore[assignment]
    cited: dict[str, Cited]
    page: str | None  # the dated page that this run wrote
    now_page: str = Field(default="", exclude=True)
    warnings: list[str] = Field(default_factory=list, exclude=True)  # for stderr
