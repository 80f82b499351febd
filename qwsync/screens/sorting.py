"""Which questions the leak and flaw screens can judge."""

from qwsync.core.question import Question
from qwsync.corpus.vocabulary import truth

# One for each letter. Far more than a site takes, and some rules compare every pair.
MOST_CHOICES = 26


def is_screenable(question: Question) -> bool:
    """Whether it has a key and a wrong choice. The audit says what is wrong with the others."""
    return question.correct_idx is not None and 2 <= len(question.choices) <= MOST_CHOICES


def is_true_false(question: Question) -> bool:
    if len(question.choices) != 2:
        return False
    truths = {truth(choice.strip()) for choice in question.choices}
    return question.type == "boolean" or truths == {True, False}
