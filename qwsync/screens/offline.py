"""The leak and flaw screens together, as a plan's page and `audit --screens` show them."""

from collections.abc import Sequence

from qwsync.core.question import Question
from qwsync.core.report import Results, Value
from qwsync.settings.screens import FlawSettings


class Contrast(Value):
    """One feature of the key beside that of its wrong choices: a row of the chart."""

    lang: str | None
    feature: str
    label: str  # for people, such as "Characters"
    key: float  # the mean over keys
    wrong: float  # the mean over wrong choices
    verdict: str | None  # ok, slight or leak; None where it is not evaluated


def screen_offline(
    questions: Sequence[Question], flaws: FlawSettings, results: Results
) -> list[Contrast]:
    """Add the `leak.*` and `flaw.*` metrics and their findings to `results`."""
    return []
