"""The questions that `difficulty_assessment` compares with."""

import random
from collections import defaultdict
from collections.abc import Iterable

from qwsync.core.fingerprint import normalise
from qwsync.core.question import Question

EXAMPLES = 5


class Benchmark:
    def __init__(self, questions: Iterable[Question] = ()) -> None:
        by_grade: dict[str, list[Question]] = defaultdict(list)
        for question in questions:
            if grade := _grade(question):
                by_grade[grade].append(question)
        # One to spare, since a question is never compared with itself.
        self._by_grade = {
            grade: random.Random(0).sample(found, min(len(found), EXAMPLES + 1))
            for grade, found in by_grade.items()
        }

    def __bool__(self) -> bool:
        return bool(self._by_grade)

    def examples_for(self, question: Question) -> list[Question]:
        of_grade = self._by_grade.get(_grade(question), [])
        return [example for example in of_grade if example.stem != question.stem][:EXAMPLES]


def _grade(question: Question) -> str:
    """The same for `3`, `Grade 03` and `3rd grade`."""
    text = normalise(question.context.grade or "") if question.context else ""
    numbers = [word.rstrip("stndrh") for word in text.split() if word[0].isdecimal()]
    return " ".join(number.lstrip("0") or "0" for number in numbers) or (
        text.replace("grade", "").strip()
    )
