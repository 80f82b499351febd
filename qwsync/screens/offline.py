"""The leak and flaw screens together, as a plan's page and `audit --screens` show them."""

from collections.abc import Sequence

from qwsync.config import FlawSettings
from qwsync.core.bench import Bench
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.screens.reports import Contrast

__all__ = ["Contrast", "screen_bench", "screen_offline"]


def screen_offline(
    questions: Sequence[Question], flaws: FlawSettings, results: Results
) -> list[Contrast]:
    """Add the `leak.*` and `flaw.*` metrics and their findings to `results`."""
    # Every audit imports this module, and only some need numpy and the patterns.
    from qwsync.screens.flaws.screen import screen_flaws
    from qwsync.screens.leaks.screen import screen_leaks

    contrasts = screen_leaks(questions, results)
    screen_flaws(questions, flaws, results)
    return contrasts


def screen_bench(bench: Bench, flaws: FlawSettings, results: Results) -> list[Contrast]:
    """For an audit, in which what is wrong with drafts alone is a warning."""
    screened = Results(results.metrics, results.not_evaluated)
    contrasts = screen_offline(list(map(bench.question, bench.scanned)), flaws, screened)
    published = {str(post.id) for post in bench.published}
    for finding in screened.findings:
        # A leak's refs are only examples, and it is a fault of the whole set.
        is_draft = not finding.rule.startswith("leak_") and published.isdisjoint(finding.refs)
        lowered = finding.model_copy(update={"severity": "warning"}) if is_draft else finding
        results.findings.append(lowered)
    return contrasts
