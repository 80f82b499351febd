"""What a review finds of one question, and its scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from qwsync.core.question import Context, Question

Status = Literal["pass", "fail", "not_applicable", "error"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "not_applicable", "error")
Answer = int | Literal["none", "several"]  # a choice's place in the question, from 0
_NO_CONTEXT = Context()


@dataclass(frozen=True, slots=True)
class Item:
    """A question, and the checks that it is to get."""

    question: Question
    checks: frozenset[str]
    is_matching: bool = False

    @property
    def context(self) -> Context:
        return self.question.context or _NO_CONTEXT

    @property
    def is_answerable(self) -> bool:
        question = self.question
        return question.correct_idx is not None and len(question.choices) > 1

    @property
    def explanations(self) -> dict[int, str]:
        """By the place of the choice. The question's own explanation is the key's."""
        if not self.is_answerable:
            return {}
        of_choices = dict(enumerate(self.context.choice_explanations))
        found = {}
        for at in range(len(self.question.choices)):
            own = self.question.explanation if at == self.question.correct_idx else None
            texts = dict.fromkeys(text.strip() for text in (own, of_choices.get(at)) if text)
            if any(texts):
                found[at] = "\n".join(filter(None, texts))
        return found


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    reason: str


@dataclass(frozen=True, slots=True)
class Rekey:
    status: Literal["agreed", "disputed", "unsure", "not_applicable", "error"]
    reason: str
    answers: tuple[Answer, ...] = ()


@dataclass(frozen=True, slots=True)
class Sheet:
    """The verdicts on a question or on one explanation, by check."""

    verdicts: Mapping[str, Verdict] = field(default_factory=dict)

    def count(self, *statuses: Status) -> int:
        return sum(verdict.status in statuses for verdict in self.verdicts.values())

    def status(self, check: str) -> Status | None:
        return self.verdicts[check].status if check in self.verdicts else None

    @property
    def score(self) -> float | None:
        """None after an error, or `length_balance` alone would earn a full score."""
        decided = self.count("pass", "fail")
        return self.count("pass") / decided if decided and not self.count("error") else None

    def passes(self, pass_score: float) -> bool | None:
        return None if self.score is None else self.score >= pass_score


@dataclass(slots=True)
class Review:
    item: Item
    sheet: Sheet = field(default_factory=Sheet)
    rekey: Rekey | None = None  # None if it was not asked for
    explanations: Mapping[int, Sheet] = field(default_factory=dict)

    @property
    def rekey_status(self) -> str | None:
        return self.rekey.status if self.rekey else None

    def passes(self, pass_score: float) -> bool | None:
        """None where an error, or a lack of checks, leaves it open."""
        by_score = self.sheet.passes(pass_score)
        is_vetoed = self.sheet.status("single_correct_answer") == "fail"
        if by_score is False or is_vetoed or self.rekey_status == "disputed":
            return False
        if self.sheet.count("error") or self.rekey_status == "error":
            return None
        return True if by_score or self.rekey_status == "agreed" else None
