"""Which questions the leak and flaw screens can judge."""

from qwsync.core.question import Question
from qwsync.corpus.vocabulary import truth


def is_screenable(question: Question) -> bool:
    """Whether it has a key and a wrong choice. The audit says what is wrong with the others."""
    return question.correct_idx is not None and len(question.choices) >= 2


def is_true_false(question: Question) -> bool:
    if len(question.choices) != 2:
        return False
    truths = {truth(choice.strip()) for choice in question.choices}
    return question.type == "boolean" or truths == {True, False}
