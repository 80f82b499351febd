"""The leak and flaw screens together, as a plan's page and `audit --screens` show them."""

from collections.abc import Sequence

from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.screens.contrast import Contrast
from qwsync.settings.screens import FlawSettings

__all__ = ["Contrast", "screen_offline"]


def screen_offline(
    questions: Sequence[Question], flaws: FlawSettings, results: Results
) -> list[Contrast]:
    """Add the `leak.*` and `flaw.*` metrics and their findings to `results`."""
    # Every audit imports this module, and only some need numpy and the patterns.
    from qwsync.screens.flaws.run import screen_flaws
    from qwsync.screens.leaks.run import screen_leaks

    contrasts = screen_leaks(questions, results)
    screen_flaws(questions, flaws, results)
    return contrasts
