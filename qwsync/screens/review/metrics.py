"""Reviews and their cost as metrics."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from qwsync.core.report import NotEvaluated, Results
from qwsync.core.words import counted
from qwsync.screens.models.budget import Spending
from qwsync.screens.models.judge import Calls
from qwsync.screens.review.checks import CHECKS, REKEY
from qwsync.screens.review.outcomes import STATUSES, Review

_REKEY_ENDS = ("agreed", "disputed", "unsure")
_NOT_CHOSEN = NotEvaluated("--checks leaves it out.")
_NO_PRICES = NotEvaluated("A judge has no prices. Give --price-in and --price-out.")


@dataclass(frozen=True)
class Rates:
    pass_rate: float | None
    mean_score: float | None

    @classmethod
    def of(cls, passes: Iterable[bool | None], scores: Iterable[float | None]) -> "Rates":
        return cls(_mean(passes), _mean(scores))


def stage_rates(reviews: Sequence[Review], pass_score: float) -> dict[str, Rates]:
    explanations = [sheet for review in reviews for sheet in review.explanations.values()]
    return {
        "question": Rates.of(
            (review.passes(pass_score) for review in reviews),
            (review.sheet.score for review in reviews),
        ),
        "explanation": Rates.of(
            (sheet.passes(pass_score) for sheet in explanations),
            (sheet.score for sheet in explanations),
        ),
    }


def check_counts(reviews: Sequence[Review]) -> Counter[tuple[str, str]]:
    """By check and status."""
    return Counter(
        (name, verdict.status)
        for review in reviews
        for sheet in (review.sheet, *review.explanations.values())
        for name, verdict in sheet.verdicts.items()
    )


def add_sizes(reviews: Sequence[Review], results: Results) -> None:
    results.measure("review.questions", len(reviews))
    results.measure("review.explanations", sum(len(review.explanations) for review in reviews))


def add_verdicts(
    reviews: Sequence[Review], checks: frozenset[str], pass_score: float, results: Results
) -> None:
    for stage, rates in stage_rates(reviews, pass_score).items():
        for name, rate in vars(rates).items():
            no_score = NotEvaluated(f"No {stage} got a score.")
            results.measure(f"review.{stage}.{name}", no_score if rate is None else rate)
    counts = check_counts(reviews)
    for name in CHECKS:
        for status in STATUSES:
            count = counts[name, status] if name in checks else _NOT_CHOSEN
            results.measure(f"review.check.{name}.{status}", count)
    rekeys = Counter(review.rekey_status for review in reviews)
    results.skip((f"review.rekey.{end}" for end in _REKEY_ENDS), _NOT_CHOSEN)
    if REKEY in checks:
        is_answered = any(rekeys[end] for end in _REKEY_ENDS)
        for end in _REKEY_ENDS:
            count = rekeys[end] if is_answered else NotEvaluated("No question was re-keyed.")
            results.measure(f"review.rekey.{end}", count)


def skip_verdicts(why: NotEvaluated, results: Results) -> None:
    blank = Results()
    add_verdicts([], frozenset(), 0, blank)
    results.skip(blank.not_evaluated, why)


def add_spending(calls: Calls, is_priced: bool, results: Results) -> None:
    spent = calls.budget.spent
    results.measure("review.calls", spent.calls)
    results.measure("review.cached", calls.cached)
    results.measure("review.errors", calls.errors)
    results.measure("review.tokens_in", spent.tokens_in)
    results.measure("review.tokens_out", spent.tokens_out)
    results.measure("review.cost", round(spent.cost, 6) if is_priced else _NO_PRICES)
    if spent.without_usage:
        replies = counted(spent.without_usage, "reply", "replies")
        why = NotEvaluated(f"The server gave no token counts for {replies}.")
        results.skip(["review.tokens_in", "review.tokens_out", "review.cost"], why)


def add_estimate(estimate: Spending, is_priced: bool, results: Results) -> None:
    results.measure("review.estimate.calls", estimate.calls)
    results.measure("review.estimate.tokens", estimate.tokens_in + estimate.tokens_out)
    results.measure("review.estimate.cost", round(estimate.cost, 6) if is_priced else _NO_PRICES)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
