"""Have a judge answer a question blind, and compare its answer with the key."""

import json
import random
from collections.abc import Callable

from qwsync.core.question import Question
from qwsync.screens.flaws.references import order_dependent
from qwsync.screens.models.chat import Prompt
from qwsync.screens.models.http import Json
from qwsync.screens.models.judge import NoReply
from qwsync.screens.review.outcomes import Answer, Item, Rekey
from qwsync.screens.review.prompts import label, rekey_prompt

Ask = Callable[[Prompt], Json | NoReply]
Reading = tuple[Answer, str]  # with the judge's reason


def rekey(item: Item, ask: Ask) -> Rekey:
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


def _reading(item: Item, attempt: int, ask: Ask) -> Reading | NoReply:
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
