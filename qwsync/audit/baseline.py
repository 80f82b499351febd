"""An earlier audit, as much of it as a comparison needs."""

from datetime import datetime
from pathlib import Path

from pydantic import Field, ValidationError

from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Value
from qwsync.core.versions import require_known_version
from qwsync.settings.toml import describe_problems
from qwsync.storage.json_file import read_json_object

_SCHEMA = 1
_MAKE_ONE = "Make one with: qwsync audit --format json > baseline.json"


class Circumstances(Value):
    source: str
    home_url: str | None
    request: Request


class Capacity(Value):
    slug: str
    capacity: int


class Baseline(Value):
    """Its keys are those of the audit's JSON report."""

    generated_at: datetime
    metrics: dict[str, Metric]
    not_evaluated: dict[str, str]
    findings: list[Finding]
    method: Circumstances
    subjects: list[Capacity]
    record_keys: dict[str, str] = Field(default_factory=dict)


def load_baseline(path: Path) -> Baseline:
    report = read_json_object(path, _MAKE_ONE)
    if report.get("command") not in ("audit", "status"):
        raise QwsyncError(f"{path} is not the JSON report of an audit. {_MAKE_ONE}")
    require_known_version(report.get("schema"), _SCHEMA, str(path))
    try:
        return Baseline.model_validate(report)
    except ValidationError as error:
        raise QwsyncError(f"{path} is damaged ({describe_problems(error)}). {_MAKE_ONE}") from None


def require_same_site(then: str | None, now: str | None, what: str, advice: str) -> None:
    """Post IDs mean nothing from one site to another. The arguments are home URLs."""
    if then and now and _address(then) != _address(now):
        raise QwsyncError(f"{what} is of the site {then}, but this bench is {now}. {advice}")


def _address(url: str) -> str:
    return url.lower().rpartition("://")[2].removeprefix("www.").rstrip("/")
