"""What `screen leaks` and `screen flaws` return."""

from collections import defaultdict

from pydantic import Field

from qwsync.core.report import Finding, Report
from qwsync.screens.contrast import Contrast


class LeaksReport(Report):
    command: str = "screen leaks"
    contrasts: list[Contrast] = Field(exclude=True)
    min_edge: float = Field(exclude=True)

    @property
    def languages(self) -> list[tuple[str, str, list[Contrast]]]:
        """Each language's name, the prefix of its keys, and its rows of the chart."""
        rows = defaultdict(list)
        for contrast in self.contrasts:
            rows[contrast.lang or "unknown"].append(contrast)
        return [
            (name, f"leak.by_lang.{name}." if len(rows) > 1 else "leak.", own)
            for name, own in rows.items()
        ]


class FlawsReport(Report):
    command: str = "screen flaws"

    @property
    def findings_by_rule(self) -> dict[str, list[Finding]]:
        """Errors first. Findings about unreadable records are among them."""
        groups = defaultdict(list)
        for finding in self.findings:
            groups[finding.rule].append(finding)
        return dict(groups)
