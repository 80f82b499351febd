"""What the folder remembers from run to run."""

from datetime import date, datetime
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.audit.baseline import Baseline
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Value
from qwsync.core.versions import require_known_version
from qwsync.settings.toml import describe_problems
from qwsync.storage.json_file import read_json_object

FORMAT_VERSION = 1
_RESTORE = "Restore it from git or a backup, or start again with another --dir."


class Run(Value):
    """A run that got a dated page."""

    page: str = Field(pattern=r"^\d{4}-\d\d-\d\d(_\d+)?\.md$")
    at: datetime
    published: int
    playable: int
    news: str


class Tracked(Value):
    """One of qwsync's recommendations, as it was last seen."""

    id: str
    key: str
    text: str
    refs: tuple[str, ...]
    request: str
    verified_on: date | None = None


class Cited(Value):
    """A figure that an earlier run measured and this one did not."""

    value: Metric
    page: str


class History(Value):
    format_version: int = FORMAT_VERSION
    runs: list[Run] = Field(min_length=1)
    recommendations: list[Tracked]
    cited: dict[str, Cited]
    new_findings: list[Finding]  # those of the last page
    baseline: Baseline  # the last run, with the earlier findings that it did not look for

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def load_history(path: Path) -> History | None:
    if not path.exists():
        return None
    stored = read_json_object(path, _RESTORE)
    require_known_version(stored.get("format_version"), FORMAT_VERSION, str(path))
    try:
        return History.model_validate(stored)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged ({describe_problems(error)}). {_RESTORE}") from None
