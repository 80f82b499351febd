"""Reviews as findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.core.rules import review as rules
from qwsync.core.words import counted, excerpt, listed
from qwsync.screens.review.checks import CHECKS
from qwsync.screens.review.outcomes import Answer, Review, Sheet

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


def _failed(sheet: Sheet, what: str, ref: str) -> Iterator[Finding]:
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
