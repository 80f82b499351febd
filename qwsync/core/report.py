"""What every reporting command returns: metrics, and findings under a rule."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from qwsync.core.errors import QwsyncError


def utc_now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


Severity = Literal["error", "warning"]
Metric = bool | int | float | str | list[Any]
_FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}


class Value(BaseModel):
    """A part of a report. Its fields are JSON keys, unless they are marked `exclude`."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, serialize_by_alias=True, validate_by_name=True
    )


class Finding(Value):
    rule: str
    severity: Severity
    message: str
    refs: tuple[str, ...] = ()


def all_refs(findings: Iterable[Finding]) -> tuple[str, ...]:
    """Each ref once: post IDs in ascending order, then places in files as they come."""
    refs = dict.fromkeys(ref for finding in findings for ref in finding.refs)
    post_ids = sorted(filter(str.isdecimal, refs), key=int)
    return (*post_ids, *(ref for ref in refs if not ref.isdecimal()))


@dataclass(frozen=True)
class NotEvaluated:
    reason: str


@dataclass
class Results:
    """Collects a report's metrics and findings."""

    metrics: dict[str, Metric] = field(default_factory=dict)
    not_evaluated: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def measure(self, key: str, value: Metric | NotEvaluated) -> None:
        """Record a figure or why there is none. A key is never in both places."""
        if isinstance(value, NotEvaluated):
            self.metrics.pop(key, None)
            self.not_evaluated[key] = value.reason
        else:
            self.not_evaluated.pop(key, None)
            self.metrics[key] = value

    def extend(self, other: "Results") -> None:
        """Add what was collected apart, under other keys."""
        self.metrics |= other.metrics
        self.not_evaluated |= other.not_evaluated
        self.findings += other.findings

    def count(self, key: str) -> int:
        """A whole number that was measured earlier."""
        value = self.metrics[key]
        assert isinstance(value, int), key
        return value

    def skip(self, keys: Iterable[str], why: NotEvaluated) -> None:
        for key in keys:
            self.measure(key, why)


class Report(Value):
    """Each command has a subclass, which sets `command` and adds its own keys."""

    schema_version: int = Field(default=1, alias="schema")
    command: str
    generated_at: datetime = Field(default_factory=utc_now)
    metrics: dict[str, Metric]
    not_evaluated: dict[str, str]
    findings: list[Finding]

    @property
    def template(self) -> str:
        """The name of its page in pages/templates."""
        return self.command.replace(" ", "_")

    @classmethod
    def of(cls, results: Results, **own_fields: Any) -> Self:
        errors_first = sorted(results.findings, key=lambda finding: finding.severity != "error")
        return cls(
            metrics=results.metrics,
            not_evaluated=results.not_evaluated,
            findings=errors_first,
            **own_fields,
        )

    def fails(self, fail_on: str = "error") -> bool:
        """Whether a finding is at or above `error` or `warning`. Nothing is, for `never`."""
        if fail_on not in _FAILING:
            raise QwsyncError(f"fail_on must be error, warning or never, not {fail_on!r}.")
        return any(finding.severity in _FAILING[fail_on] for finding in self.findings)


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity  # the usual one; a finding about drafts lowers it
    what: str
    why: str
    fix: str
    is_style: bool = False  # it makes a question harder to read, and changes nobody's score

    def finding(
        self, message: str, refs: Iterable[object] = (), severity: Severity | None = None
    ) -> Finding:
        return Finding(
            rule=self.id,
            severity=severity or self.severity,
            message=message,
            refs=tuple(map(str, refs)),
        )
