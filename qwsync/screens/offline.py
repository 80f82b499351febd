"""The reports of the leak and flaw screens, and both together as plans and audits show them."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import Field

from qwsync.config import FlawSettings
from qwsync.core.bench import Bench
from qwsync.core.question import Question
from qwsync.core.report import Finding, Report, Results, Value, all_refs
from qwsync.core.rules import all_rules
from qwsync.core.rules.flaws import FLAW_RULES
from qwsync.decisions import Decisions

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

    @property
    def faulty_posts(self) -> list[str]:
        faults = {rule.id for rule in FLAW_RULES if not rule.is_style}
        refs = all_refs(finding for finding in self.findings if finding.rule in faults)
        return list(filter(str.isdecimal, refs))


def screen_offline(
    questions: Sequence[Question], flaws: FlawSettings, decisions: Decisions, results: Results
) -> list[Contrast]:
    """Add the `leak.*` and `flaw.*` metrics and findings to `results`. Style is only counted."""
    # Every audit imports this module, and only some need numpy and the patterns.
    from qwsync.screens.flaws.screen import screen_flaws
    from qwsync.screens.leaks.screen import screen_leaks

    contrasts = screen_leaks(questions, results)
    screen_flaws(questions, flaws, decisions, results, list_style=False)
    return contrasts


def screen_bench(
    bench: Bench, flaws: FlawSettings, decisions: Decisions, results: Results
) -> list[Contrast]:
    """For an audit, in which what is wrong with drafts alone is a warning."""
    screened = Results(results.metrics, results.not_evaluated)
    contrasts = screen_offline(bench.questions, flaws, decisions, screened)
    published = {str(post.id) for post in bench.published}
    for finding in screened.findings:
        # A leak's refs are only examples, and it is a fault of the whole set.
        is_draft = not finding.rule.startswith("leak_") and published.isdisjoint(finding.refs)
        lowered = finding.model_copy(update={"severity": "warning"}) if is_draft else finding
        results.findings.append(lowered)
    return contrasts
