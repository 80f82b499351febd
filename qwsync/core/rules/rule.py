"""A rule: the stable id of a kind of finding, with its explanation."""

from collections.abc import Iterable
from dataclasses import dataclass

from qwsync.core.report import Finding, Severity


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity  # the usual one; a finding about drafts lowers it
    what: str
    why: str
    fix: str

    def finding(
        self, message: str, refs: Iterable[object] = (), severity: Severity | None = None
    ) -> Finding:
        return Finding(
            rule=self.id,
            severity=severity or self.severity,
            message=message,
            refs=tuple(map(str, refs)),
        )
