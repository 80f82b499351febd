"""What `screen leaks` and `screen flaws` return."""

from collections import defaultdict

from pydantic import Field

from qwsync.core.report import Finding, Report
from qwsync.core.rules import all_rules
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
        prefixes = {name: f"leak.by_lang.{name}." for name in rows}
        return [
            (name, prefixes[name] if f"{prefixes[name]}chance" in self.metrics else "leak.", own)
            for name, own in rows.items()
        ]

    @property
    def advice(self) -> list[str]:
        """The fix for each kind of leak that was found, once."""
        ids = [finding.rule for finding in self.findings if finding.rule.startswith("leak_")]
        return list(dict.fromkeys(all_rules()[rule_id].fix for rule_id in ids))


class FlawsReport(Report):
    command: str = "screen flaws"

    @property
    def findings_by_rule(self) -> dict[str, list[Finding]]:
        """Errors first. Findings about unreadable records are among them."""
        groups = defaultdict(list)
        for finding in self.findings:
            groups[finding.rule].append(finding)
        return dict(groups)
