"""The charts of the screens: the key against its wrong choices, and writing flaws."""

from dataclasses import dataclass

from qwsync.audit.report import AuditReport
from qwsync.core.rules import rules_by_area
from qwsync.pages.html.bars import Bar, Count, compared, counts
from qwsync.screens.offline import Contrast


@dataclass(frozen=True)
class ContrastRow:
    contrast: Contrast
    bars: list[Bar]  # the wrong choices, then the key


@dataclass(frozen=True)
class ScreenCharts:
    by_language: dict[str | None, list[ContrastRow]]
    flaws: list[Count]


def screen_charts(report: AuditReport) -> ScreenCharts | None:
    keys = [*report.metrics, *report.not_evaluated]
    if not report.contrasts and not any(key.startswith(("leak.", "flaw.")) for key in keys):
        return None
    by_language: dict[str | None, list[ContrastRow]] = {}
    for contrast in report.contrasts:
        row = ContrastRow(contrast, compared(contrast.wrong, contrast.key))
        by_language.setdefault(contrast.lang, []).append(row)
    return ScreenCharts(by_language, _flaws(report))


def _flaws(report: AuditReport) -> list[Count]:
    found = []
    for rule in rules_by_area()["flaws"].values():
        flagged = report.metrics.get(f"flaw.{rule.id}")
        if isinstance(flagged, int) and flagged and not rule.is_style:
            found.append((rule.what, flagged))
    return counts(sorted(found, key=lambda flaw: -flaw[1]))
