"""The three stages of a question's review: its checks, the blind answer, and its explanations."""

import json
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from qwsync.core.question import Question
from qwsync.screens.flaws.references import order_dependent
from qwsync.screens.models.chat import Prompt
from qwsync.screens.models.http import Json
from qwsync.screens.models.judge import Calls, Judge, NoReply
from qwsync.screens.review.checks import (
    EXPLANATION_CHECKS,
    LENGTH_BALANCE,
    QUESTION_CHECKS,
    REKEY,
    Benchmark,
    Check,
    length_balance,
)
from qwsync.screens.review.outcomes import (
    Answer,
    CheckVerdict,
    Rekey,
    Review,
    ReviewItem,
    Scorecard,
)
from qwsync.screens.review.prompts import explanation_prompt, label, question_prompt, rekey_prompt

Ask = Callable[[Prompt], Json | NoReply]
Reading = tuple[Answer, str]  # with the judge's reason


def rekey(item: ReviewItem, ask: Ask) -> Rekey:
    first = _reading(item, 0, ask)
    if isinstance(first, NoReply):
        return Rekey("error", first.reason)
    answer, reason = first
    if answer == item.question.correct_idx:
        return Rekey("agreed", reason, (answer,))
    answers = [answer]
    for later in [_reading(item, attempt, ask) for attempt in (1, 2)]:
        if isinstance(later, NoReply):
            return Rekey("error", later.reason, tuple(answers))
        answers.append(later[0])
    return Rekey("disputed" if len(set(answers)) == 1 else "unsure", reason, tuple(answers))


def shown_choices(question: Question, attempt: int) -> list[str]:
    """Shuffled by the question's words alone: the same on every run, and blind to the key."""
    if order_dependent(question):
        return list(question.choices)
    choices = sorted(question.choices)
    random.Random(json.dumps([question.stem, choices])).shuffle(choices)
    turn = attempt % len(choices)
    return choices[turn:] + choices[:turn]


def _reading(item: ReviewItem, attempt: int, ask: Ask) -> Reading | NoReply:
    question = item.question
    shown = shown_choices(question, attempt)
    reply = ask(rekey_prompt(question.stem, item.context.passage, shown, attempt))
    if isinstance(reply, NoReply):
        return reply
    picked = {label(at): choice for at, choice in enumerate(shown)}.get(reply["answer"])
    if picked is None:
        return reply["answer"], reply["reason"]
    # Of two equal choices, either is the key.
    if picked == question.answer and question.correct_idx is not None:
        return question.correct_idx, reply["reason"]
    return question.choices.index(picked), reply["reason"]


Stage = Literal["question", "rekey", "explanation"]
CHECKS_OF_STAGE: dict[Stage, frozenset[str]] = {
    "question": frozenset(check.name for check in QUESTION_CHECKS if check is not LENGTH_BALANCE),
    "rekey": frozenset([REKEY]),
    "explanation": frozenset(check.name for check in EXPLANATION_CHECKS),
}  # those that take a judge
NO_KEY = "The question has no usable key and choices."
_LACKING = {
    "passage": "The question has no passage.",
    "standard": "The question has no standard.",
    "grade": "The question has no grade.",
    "benchmark": "No --benchmark question has its grade.",
}


@dataclass(frozen=True)
class Reviewer:
    judges: Mapping[Stage, Judge]
    calls: Calls
    benchmark: Benchmark

    @property
    def steps(self) -> list[Callable[[Review], None]]:
        """Each fills in its own part of a review, so they can run side by side."""
        return [self._check_question, self._answer_blind, self._check_explanations]

    def _check_question(self, review: Review) -> None:
        item = review.item
        checks = [check for check in QUESTION_CHECKS if check.name in item.checks]
        settled = self._settled_without_a_judge(item, checks)
        reply: Json | NoReply = {}
        if to_ask := [check for check in checks if check not in settled]:
            prompt = question_prompt(item, to_ask, self.benchmark.examples_for(item.question))
            reply = self.calls.ask(self.judges["question"], prompt)
        review.sheet = _sheet(checks, settled, reply)

    def _answer_blind(self, review: Review) -> None:
        if REKEY not in review.item.checks:
            return
        if review.item.is_answerable:
            review.rekey = rekey(review.item, partial(self.calls.ask, self.judges["rekey"]))
        else:
            review.rekey = Rekey("not_applicable", NO_KEY)

    def _check_explanations(self, review: Review) -> None:
        item = review.item
        checks = {at: found for at in item.explanations if (found := _checks_on(item, at))}
        settled = self._settled_without_a_judge(item, EXPLANATION_CHECKS)
        to_ask = {
            at: open_checks
            for at in checks
            if (open_checks := [check for check in checks[at] if check not in settled])
        }
        replies = self._explanation_replies(item, to_ask) if to_ask else {}
        review.explanations = {
            at: _sheet(checks[at], settled, replies.get(at, {})) for at in checks
        }

    def _explanation_replies(
        self, item: ReviewItem, to_ask: Mapping[int, list[Check]]
    ) -> dict[int, Json | NoReply]:
        """A call for each, because Anthropic has been seen to refuse a schema of only 3.6 KB."""
        judge = self.judges["explanation"]
        # Stored caches may hold one reply on all of a question's explanations.
        together = self.calls.stored(judge, explanation_prompt(item, to_ask))
        replies: dict[int, Json | NoReply] = {}
        for at, checks in to_ask.items():
            reply = together or self.calls.ask(judge, explanation_prompt(item, {at: checks}))
            replies[at] = reply if isinstance(reply, NoReply) else reply[label(at)]
        return replies

    def _settled_without_a_judge(
        self, item: ReviewItem, checks: Iterable[Check]
    ) -> dict[Check, CheckVerdict]:
        settled = {}
        for check in checks:
            if reason := self._why_not_applicable(item, check):
                settled[check] = CheckVerdict("not_applicable", reason)
            elif check is LENGTH_BALANCE:
                passes, reason = length_balance(item.question)
                settled[check] = CheckVerdict("pass" if passes else "fail", reason)
        return settled

    def _why_not_applicable(self, item: ReviewItem, check: Check) -> str | None:
        if not item.is_answerable:
            return NO_KEY
        if check.on == "choices" and item.question.type == "boolean":
            return "It is a true/false question."
        if check is LENGTH_BALANCE and item.is_matching:
            return "It is part of a matching item."
        at_hand = {
            "passage": item.context.passage,
            "standard": item.context.standard,
            "grade": item.context.grade,
            "benchmark": "benchmark" in check.needs and self.benchmark.examples_for(item.question),
        }
        return next((_LACKING[need] for need in check.needs if not at_hand[need]), None)


def _checks_on(item: ReviewItem, place: int) -> list[Check]:
    kind = "key_explanation" if place == item.question.correct_idx else "wrong_explanation"
    chosen = [check for check in EXPLANATION_CHECKS if check.name in item.checks]
    return [check for check in chosen if check.on in (kind, "explanation")]


def _sheet(
    checks: list[Check], settled: Mapping[Check, CheckVerdict], reply: Json | NoReply
) -> Scorecard:
    verdicts = {}
    for check in checks:
        if check in settled:
            verdicts[check.name] = settled[check]
        elif isinstance(reply, NoReply):
            verdicts[check.name] = CheckVerdict("error", reply.reason)
        else:
            given = reply[check.name]
            verdicts[check.name] = CheckVerdict(given["verdict"], given["reason"])
    return Scorecard(verdicts)
