"""How a review shows a given fault."""

from dataclasses import dataclass
from typing import Literal

from qwsync.screens.review.checks import REKEY
from qwsync.screens.review.outcomes import Review
from qwsync.screens.review.reviewer import CHECKS_OF_STAGE, Stage

Seen = Literal["flagged", "clear", "error", "not_applicable"]


@dataclass(frozen=True)
class Signal:
    """Either a failure of any of some checks, or a dispute over the key."""

    name: str
    fails: tuple[str, ...] = ()
    disputes: tuple[Literal["choice", "none", "several"], ...] = ()  # what the judge answers

    @property
    def checks(self) -> frozenset[str]:
        return frozenset(self.fails or [REKEY])

    @property
    def stage(self) -> Stage | None:
        """Whose judge it measures. None for a check that takes no model."""
        stages = (stage for stage, checks in CHECKS_OF_STAGE.items() if checks & self.checks)
        return next(stages, None)

    def seen_in(self, review: Review) -> Seen:
        return self._in_verdicts(review) if self.fails else self._in_rekey(review)

    def _in_verdicts(self, review: Review) -> Seen:
        key = review.item.question.correct_idx
        sheets = [review.sheet, *(sheet for at, sheet in review.explanations.items() if at == key)]
        statuses = {sheet.status(check) for sheet in sheets for check in self.fails}
        if "error" in statuses:
            return "error"
        if "fail" in statuses:
            return "flagged"
        return "clear" if "pass" in statuses else "not_applicable"

    def _in_rekey(self, review: Review) -> Seen:
        rekey = review.rekey
        if rekey is None or rekey.status == "not_applicable":
            return "not_applicable"
        if rekey.status == "error":
            return "error"
        kind = "choice" if isinstance(rekey.answers[0], int) else rekey.answers[0]
        return "flagged" if rekey.status == "disputed" and kind in self.disputes else "clear"
