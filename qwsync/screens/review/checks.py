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
from qwsync.core.rules import all_rules

Subject = Literal["choices", "question", "key_explanation", "wrong_explanation", "explanation"]
Need = Literal["passage", "standard", "grade", "benchmark"]
REKEY = "rekey"


@dataclass(frozen=True)
class Check:
    name: str
    on: Subject
    passes_when: str
    needs: tuple[Need, ...]

    @property
    def rule(self) -> Rule:
        return all_rules()[f"review_{self.name}"]


# The judge reads these words, so changing one makes stored replies miss the cache.
_PASSES_WHEN: dict[Subject, dict[str, str]] = {
    "choices": {
        "grammatical_parallel": "the choices share one grammatical form",
        "plausibility": "a player who does not know the answer might pick any of the wrong choices",
        "homogeneity": "the choices belong to one category of thing",
        "specificity_balance": "no choice is much more detailed than the rest",
        "too_close": "every wrong choice clearly differs in meaning from the key",
        "length_balance": "",  # computed below, with no judge
    },
    "question": {
        "clarity_precision": "the question is complete, can be read in only one way, and is worded "
        "for its players",
        "single_correct_answer": "a case can be made for one of the choices, and for only one",
        "standard_alignment": "the question calls for the content and the kind of thinking that "
        "`standard` names",
        "passage_reference": "whatever the question claims about `passage` is true of it",
        "difficulty_assessment": "the question is neither much harder nor much easier than those "
        "in `benchmark`",
    },
    "key_explanation": {
        "correctness_explanation": "it shows why this key is right",
        "skill_reinforcement": "it teaches the idea or skill that the question tests",
        "textual_evidence": "it points to the words of `passage` that support the key",
    },
    "wrong_explanation": {
        "specific_error": "it names the mistake in this choice",
        "misconception_diagnosis": "it names the false belief that leads to this choice",
        "correct_guidance": "it leads the player toward the key, and does not give the key away",
        "actionable_strategy": "it offers a method that would work on other questions",
        "reasoning_model": "it walks through how a skilled reader would think",
        "textual_refutation": "it uses `passage` to rule this choice out",
    },
    "explanation": {
        "tone": "it is encouraging, and never condescending",
        "conciseness": "every sentence does some work",
        "grade_appropriateness": "a pupil of `grade` knows its words",
    },
}
_NEEDS: dict[str, tuple[Need, ...]] = {
    "standard_alignment": ("standard",),
    "passage_reference": ("passage",),
    "difficulty_assessment": ("grade", "benchmark"),
    "textual_evidence": ("passage",),
    "textual_refutation": ("passage",),
    "grade_appropriateness": ("grade",),
}
CHECKS = {
    name: Check(name, subject, passes_when, _NEEDS.get(name, ()))
    for subject, criteria in _PASSES_WHEN.items()
    for name, passes_when in criteria.items()
}
LENGTH_BALANCE = CHECKS["length_balance"]
QUESTION_CHECKS = [check for check in CHECKS.values() if check.on in ("choices", "question")]
EXPLANATION_CHECKS = [check for check in CHECKS.values() if check not in QUESTION_CHECKS]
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
