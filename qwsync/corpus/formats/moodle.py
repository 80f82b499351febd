"""What GIFT and Moodle XML share: weighted answers, matching items and categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from qwsync.corpus.records import NO_KEY, SEVERAL, RecordError

MOST_PAIRS = 200
_NO_SUBJECT = re.compile(r"\$\w+\$|top|Default for .*|", re.S)


class Answer(NamedTuple):
    text: str
    percent: float
    feedback: str = ""


def single_choice(answers: Sequence[Answer]) -> list[object]:
    """The choices with the one that earns full marks flagged. Part marks count as wrong."""
    full = sum(answer.percent >= 100 for answer in answers)
    if full > 1 or (not full and sum(answer.percent > 0 for answer in answers) > 1):
        raise RecordError(SEVERAL, "unsupported")
    if not full:
        raise RecordError(NO_KEY)
    return [
        {"text": answer.text, "correct": answer.percent >= 100, "feedback": answer.feedback}
        for answer in answers
    ]


def matching(stem: str, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, list[object]]]:
    """A stem and choices for each prompt. A pair without a prompt only adds a wrong choice."""
    if len(pairs) > MOST_PAIRS:
        return []
    answers = dict.fromkeys(answer for _, answer in pairs)
    return [
        (f"{stem}\n{prompt}", [{"text": text, "correct": text == right} for text in answers])
        for prompt, right in pairs
        if prompt
    ]


def subjects_of(category: str) -> list[str]:
    """The last step of a category's path, unless Moodle made it up. `//` stands for a slash."""
    last = re.split(r"(?<!/)/(?!/)", category.strip().rstrip("/"))[-1].replace("//", "/").strip()
    return [] if _NO_SUBJECT.fullmatch(last) else [last]
