"""What a screen is given, and which of its questions the leak and flaw screens can judge."""

import math
from dataclasses import dataclass, replace

from qwsync.core.errors import QwsyncError
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.model import Library
from qwsync.corpus.vocabulary import truth

_CAUSES_SHOWN = 5


@dataclass(frozen=True)
class Material:
    library: Library | None
    on_bench: list[Question] | None  # its published questions and drafts
    is_narrowed: bool = False  # by a query, which may well match nothing

    def questions(self) -> list[Question]:
        """A file's question that names no `source` gets its file as that."""
        questions = []
        for corpus in self.library.originals if self.library else ():
            for question in corpus.questions:
                questions.append(replace(question, source=question.source or corpus.path))
        return questions + (self.on_bench or [])


def nothing_to_screen(message: str, results: Results) -> QwsyncError:
    """No report follows, so the error itself says what could not be read."""
    causes = [finding.message for finding in results.findings[:_CAUSES_SHOWN]]
    return QwsyncError("\n".join([message, *causes]))


# One for each letter. The limit keeps the rules that compare every pair of choices quick.
MOST_CHOICES = 26


def is_screenable(question: Question) -> bool:
    """Whether it has a key and a wrong choice. The audit says what is wrong with the others."""
    return question.correct_idx is not None and 2 <= len(question.choices) <= MOST_CHOICES


def is_true_false(question: Question) -> bool:
    if len(question.choices) != 2:
        return False
    truths = {truth(choice.strip()) for choice in question.choices}
    return question.type == "boolean" or truths == {True, False}


def require_within(flag: str, value: float | None, least: int, most: float = math.inf) -> None:
    if value is not None and not least <= value <= most:
        allowed = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise QwsyncError(f"{flag} must be {allowed}, not {value}.")
