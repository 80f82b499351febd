"""The charts of the screens: the key against its wrong choices, and writing flaws."""

from dataclasses import dataclass

from qwsync.audit.report import AuditReport
from qwsync.pages.html.bars import Bar, Count, compared, counts
from qwsync.screens.offline import Contrast

_FLAW_TOTALS = ("flaw.items", "flaw.flagged")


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
    flaws = [
        (key.removeprefix("flaw.").replace("_", " ").capitalize(), value)
        for key, value in report.metrics.items()
        if key.startswith("flaw.") and key not in _FLAW_TOTALS and isinstance(value, int) and value
    ]
    return ScreenCharts(by_language, counts(sorted(flaws, key=lambda flaw: -flaw[1])))
