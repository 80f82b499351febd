"""The checks, which are InceptBench's, and the choice among them."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from qwsync.core.errors import QwsyncError
from qwsync.core.fingerprint import normalise
from qwsync.core.question import Question
from qwsync.core.report import Rule
from qwsync.core.rules import review as rules

Subject = Literal["choices", "question", "key_explanation", "wrong_explanation", "explanation"]
Need = Literal["passage", "standard", "grade", "benchmark"]
REKEY = "rekey"


@dataclass(frozen=True)
class Check:
    rule: Rule
    on: Subject
    passes_when: str  # as the judge reads it
    needs: tuple[Need, ...] = ()

    @property
    def name(self) -> str:
        return self.rule.id.removeprefix("review_")


LENGTH_BALANCE = Check(rules.LENGTH_BALANCE, "choices", "")
QUESTION_CHECKS = (
    Check(rules.GRAMMATICAL_PARALLEL, "choices", "the choices share one grammatical form"),
    Check(
        rules.PLAUSIBILITY,
        "choices",
        "a player who does not know the answer might pick any of the wrong choices",
    ),
    Check(rules.HOMOGENEITY, "choices", "the choices belong to one category of thing"),
    Check(rules.SPECIFICITY_BALANCE, "choices", "no choice is much more detailed than the rest"),
    Check(rules.TOO_CLOSE, "choices", "every wrong choice clearly differs in meaning from the key"),
    LENGTH_BALANCE,
    Check(
        rules.CLARITY_PRECISION,
        "question",
        "the question is complete, can be read in only one way, and is worded for its players",
    ),
    Check(
        rules.SINGLE_CORRECT_ANSWER,
        "question",
        "a case can be made for one of the choices, and for only one",
    ),
    Check(
        rules.STANDARD_ALIGNMENT,
        "question",
        "the question calls for the content and the kind of thinking that `standard` names",
        ("standard",),
    ),
    Check(
        rules.PASSAGE_REFERENCE,
        "question",
        "whatever the question claims about `passage` is true of it",
        ("passage",),
    ),
    Check(
        rules.DIFFICULTY_ASSESSMENT,
        "question",
        "the question is neither much harder nor much easier than those in `benchmark`",
        ("grade", "benchmark"),
    ),
)
EXPLANATION_CHECKS = (
    Check(rules.CORRECTNESS_EXPLANATION, "key_explanation", "it shows why this key is right"),
    Check(
        rules.SKILL_REINFORCEMENT,
        "key_explanation",
        "it teaches the idea or skill that the question tests",
    ),
    Check(
        rules.TEXTUAL_EVIDENCE,
        "key_explanation",
        "it points to the words of `passage` that support the key",
        ("passage",),
    ),
    Check(rules.SPECIFIC_ERROR, "wrong_explanation", "it names the mistake in this choice"),
    Check(
        rules.MISCONCEPTION_DIAGNOSIS,
        "wrong_explanation",
        "it names the false belief that leads to this choice",
    ),
    Check(
        rules.CORRECT_GUIDANCE,
        "wrong_explanation",
        "it leads the player toward the key, and does not give the key away",
    ),
    Check(
        rules.ACTIONABLE_STRATEGY,
        "wrong_explanation",
        "it offers a method that would work on other questions",
    ),
    Check(
        rules.REASONING_MODEL,
        "wrong_explanation",
        "it walks through how a skilled reader would think",
    ),
    Check(
        rules.TEXTUAL_REFUTATION,
        "wrong_explanation",
        "it uses `passage` to rule this choice out",
        ("passage",),
    ),
    Check(rules.TONE, "explanation", "it is encouraging, and never condescending"),
    Check(rules.CONCISENESS, "explanation", "every sentence does some work"),
    Check(
        rules.GRADE_APPROPRIATENESS,
        "explanation",
        "a pupil of `grade` knows its words",
        ("grade",),
    ),
)
CHECKS = {check.name: check for check in (*QUESTION_CHECKS, *EXPLANATION_CHECKS)}
_GROUPS = {
    "question": [check.name for check in QUESTION_CHECKS],
    "explanation": [check.name for check in EXPLANATION_CHECKS],
    REKEY: [REKEY],
}


def chosen_checks(names: str | Iterable[str] | None) -> frozenset[str]:
    """The names of checks, and `rekey`, that `--checks` stands for."""
    if names is None:
        return frozenset([*CHECKS, REKEY])
    listing = names if isinstance(names, str) else ",".join(names)
    chosen: set[str] = set()
    for name in listing.replace(",", " ").split() or [""]:
        if name not in CHECKS and name not in _GROUPS:
            known = ", ".join([*_GROUPS, *CHECKS])
            raise QwsyncError(f"--checks: there is no check '{name}'. Choose from {known}.")
        chosen.update(_GROUPS.get(name, [name]))
    return frozenset(chosen)


def length_balance(question: Question) -> tuple[bool, str]:
    """Whether it passes, and why."""
    key = len((question.answer or "").split())
    wrong = [len(choice.split()) for choice in question.wrong_choices]
    if max(key, *wrong) <= 3:
        return True, "No choice has more than 3 words."
    passes = 7 * min(wrong) <= 10 * key <= 11 * max(wrong)
    return passes, f"Words in the key: {key}; in the wrong choices: {min(wrong)} to {max(wrong)}."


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
