"""What a review asks about, what it finds of one question, and its scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from qwsync.core.question import Context, Question, file_of
from qwsync.core.report import Results
from qwsync.core.rules.reading import NO_QUESTIONS, RECORD_UNSUPPORTED
from qwsync.corpus.model import Library
from qwsync.screens.material import Material, nothing_to_screen

Status = Literal["pass", "fail", "not_applicable", "error"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "not_applicable", "error")
Answer = int | Literal["none", "several"]  # a choice's place in the question, from 0
_NO_CONTEXT = Context()


@dataclass(frozen=True, slots=True)
class ReviewItem:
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
class CheckVerdict:
    status: Status
    reason: str


@dataclass(frozen=True, slots=True)
class Rekey:
    status: Literal["agreed", "disputed", "unsure", "not_applicable", "error"]
    reason: str
    answers: tuple[Answer, ...] = ()


@dataclass(frozen=True, slots=True)
class Scorecard:
    """The verdicts on a question or on one explanation, by check."""

    verdicts: Mapping[str, CheckVerdict] = field(default_factory=dict)

    def count(self, *statuses: Status) -> int:
        return sum(verdict.status in statuses for verdict in self.verdicts.values())

    def status(self, check: str) -> Status | None:
        return self.verdicts[check].status if check in self.verdicts else None

    @property
    def score(self) -> float | None:
        """None after an error: `length_balance` needs no judge, and alone would score 1."""
        decided = self.count("pass", "fail")
        return self.count("pass") / decided if decided and not self.count("error") else None

    def passes(self, pass_score: float) -> bool | None:
        return None if self.score is None else self.score >= pass_score


@dataclass(slots=True)
class Review:
    item: ReviewItem
    sheet: Scorecard = field(default_factory=Scorecard)
    rekey: Rekey | None = None  # None if it was not asked for
    explanations: Mapping[int, Scorecard] = field(default_factory=dict)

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


def items_of(material: Material, checks: frozenset[str], results: Results) -> list[ReviewItem]:
    items = _of_files(material.library, checks, results) if material.library else []
    items += [ReviewItem(question, checks) for question in material.on_bench or ()]
    if not any(item.is_answerable for item in items) and (items or not material.is_narrowed):
        raise nothing_to_screen("There is no question with a key to review.", results)
    return items


def _of_files(library: Library, checks: frozenset[str], results: Results) -> list[ReviewItem]:
    """A review can read matching items, so the findings that call them unusable are removed."""
    items, matching_refs = [], set()
    for entry in library.entries:
        if isinstance(entry, Question):
            items.append(ReviewItem(entry, checks))
        elif entry.as_questions:
            matching_refs.add(entry.ref)
            items += [ReviewItem(part, checks, is_matching=True) for part in entry.as_questions]
    usable = matching_refs | set(map(file_of, matching_refs))
    results.findings = [
        finding
        for finding in results.findings
        if finding.rule not in (RECORD_UNSUPPORTED.id, NO_QUESTIONS.id)
        or not usable.issuperset(finding.refs)
    ]
    return items
