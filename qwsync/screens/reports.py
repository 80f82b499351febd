"""What `screen leaks` and `screen flaws` return."""

from collections import defaultdict

from pydantic import Field

from qwsync.core.report import Finding, Report, Value
from qwsync.core.rules import all_rules

_BAR_WIDTH = 24


class Contrast(Value):
    """One feature of the key beside that of its wrong choices: a row of the chart."""

    lang: str | None
    feature: str
    label: str  # for people, such as "Characters"
    key: float  # the mean over keys
    wrong: float  # the mean over wrong choices
    verdict: str | None  # ok, slight or leak; None where it is not evaluated

    @property
    def chart_lines(self) -> tuple[str, str]:
        """Two bars of text, scaled to the longer one."""
        key = f"{self.label:<19}key   {self._bar(self.key, '█')}  {self.verdict or ''}"
        return key.rstrip(), f"{'':<19}wrong {self._bar(self.wrong, '░')}"

    def _bar(self, mean: float, block: str) -> str:
        longer = max(self.key, self.wrong)
        blocks = round(_BAR_WIDTH * mean / longer) if longer else 0
        return f"{block * blocks:<{_BAR_WIDTH}} {mean:7.2f}"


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
