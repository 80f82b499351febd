"""Reviews as metrics, as findings and as the files of `--out`."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean

from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results
from qwsync.core.rules import review as rules
from qwsync.core.words import counted, excerpt, listed
from qwsync.files import write_text
from qwsync.screens.models.http import Json
from qwsync.screens.models.judge import Calls, Spending
from qwsync.screens.review.checks import CHECKS, REKEY
from qwsync.screens.review.outcomes import STATUSES, Answer, Rekey, Review, Scorecard
from qwsync.screens.review.report import ReviewReport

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


_REASON_LENGTH = 300


def disputes(reviews: Sequence[Review]) -> Iterator[Finding]:
    for review in reviews:
        if review.rekey and review.rekey.status == "disputed":
            question = review.item.question
            yield rules.KEY_DISPUTED.finding(
                f"{_named(question)} has the key “{excerpt(question.answer or '')}”, but three "
                f"times the judge answered {_in_words(review.rekey.answers[0], question)}. "
                f"Its reason: {excerpt(review.rekey.reason, _REASON_LENGTH)}",
                [question.ref],
            )


def errors(reviews: Sequence[Review]) -> Iterator[Finding]:
    """One for each cause, which mostly strikes many questions."""
    refs_by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    for review in reviews:
        sheets = [review.sheet, *review.explanations.values()]
        outcomes = [verdict for sheet in sheets for verdict in sheet.verdicts.values()]
        for outcome in (*outcomes, review.rekey):
            if outcome and outcome.status == "error":
                refs_by_reason[outcome.reason][review.item.question.ref] = None
    for reason, refs in refs_by_reason.items():
        where = f"{counted(len(refs), 'question')} ({listed(list(refs), 3)})"
        yield rules.ERROR.finding(f"No full review of {where}. {reason}", refs)


def failures(reviews: Sequence[Review]) -> Iterator[Finding]:
    for review in reviews:
        question = review.item.question
        yield from _failed(review.sheet, _named(question), question.ref)
        for at, sheet in review.explanations.items():
            what = f"{_named(question)}, the explanation of “{excerpt(question.choices[at], 40)}”"
            yield from _failed(sheet, what, question.ref)


def _failed(sheet: Scorecard, what: str, ref: str) -> Iterator[Finding]:
    for name, verdict in sheet.verdicts.items():
        if verdict.status == "fail":
            message = f"{what}: {excerpt(verdict.reason, _REASON_LENGTH)}"
            yield CHECKS[name].rule.finding(message, [ref])


def _named(question: Question) -> str:
    return f"{question.ref} “{excerpt(question.stem, 60)}”"


def _in_words(answer: Answer, question: Question) -> str:
    if isinstance(answer, int):
        return f"“{excerpt(question.choices[answer])}”"
    return "that none is right" if answer == "none" else "that several are right"


FORMAT_VERSION = 1


def write_files(
    folder: Path, reviews: Sequence[Review], report: ReviewReport, pass_score: float
) -> list[str]:
    stamp = _unused_stamp(folder, report.generated_at)
    contents = {
        f"question_qc_{stamp}.json": [_question(review, pass_score) for review in reviews],
        f"explanation_qc_{stamp}.json": list(_explanations(reviews, pass_score)),
        "summary_report.json": _summary(reviews, report, pass_score),
    }
    for name, content in contents.items():
        text = json.dumps(content, indent=1, ensure_ascii=False)
        # Half a surrogate pair becomes its JSON escape.
        write_text(folder / name, text.encode(errors="backslashreplace").decode() + "\n")
    return [str(folder / name) for name in contents]


def _unused_stamp(folder: Path, time: datetime) -> str:
    while (folder / f"question_qc_{time:%Y%m%d_%H%M%S}.json").exists():
        time += timedelta(seconds=1)
    return f"{time:%Y%m%d_%H%M%S}"


def _identity(review: Review) -> Json:
    question = review.item.question
    return {
        "format_version": FORMAT_VERSION,
        "question_id": question.source_id or question.ref,
        "ref": question.ref,
        "stem": question.stem,
    }


def _scores(sheet: Scorecard, passed: bool | None) -> Json:
    return {
        "checks": {name: asdict(verdict) for name, verdict in sheet.verdicts.items()},
        "overall_score": sheet.score,
        "total_checks_passed": sheet.count("pass"),
        "total_checks_run": sheet.count("pass", "fail"),
        "passed": passed,
    }


def _question(review: Review, pass_score: float) -> Json:
    question = review.item.question
    return {
        **_identity(review),
        "choices": question.choices,
        "correct_idx": question.correct_idx,
        **_scores(review.sheet, review.passes(pass_score)),
        "rekey": asdict(review.rekey or Rekey("not_applicable", "--checks leaves it out.")),
    }


def _explanations(reviews: Sequence[Review], pass_score: float) -> Iterator[Json]:
    for review in reviews:
        question = review.item.question
        for at, sheet in review.explanations.items():
            yield {
                **_identity(review),
                "choice_idx": at,
                "is_key": at == question.correct_idx,
                **_scores(sheet, sheet.passes(pass_score)),
            }


def _summary(reviews: Sequence[Review], report: ReviewReport, pass_score: float) -> Json:
    counts = check_counts(reviews)
    checks = {}
    for name in CHECKS:
        by_status: dict[str, int] = {status: counts[name, status] for status in STATUSES}
        if any(by_status.values()):
            decided = by_status["pass"] + by_status["fail"]
            # A check scores 1 or 0, so its mean score is its pass rate.
            rate = round(by_status["pass"] / decided, 4) if decided else None
            checks[name] = {**by_status, "pass_rate": rate, "mean_score": rate}
    shared = {"generated_at", "judges", "incomplete", "metrics", "not_evaluated"}
    return {
        "format_version": FORMAT_VERSION,
        "pass_score": pass_score,
        "stages": {name: asdict(rates) for name, rates in stage_rates(reviews, pass_score).items()},
        "checks": checks,
        **report.model_dump(mode="json", include=shared),
    }
