"""Groups of questions with one stem, one answer and one language."""

from collections import defaultdict
from collections.abc import Iterable

from qwsync.core.question import Question
from qwsync.match.keys import answer_key, text_key


def duplicate_groups(questions: Iterable[Question]) -> list[list[Question]]:
    """Each group is in the order given. A question with no language joins the first group."""
    by_stem: dict[str, list[Question]] = defaultdict(list)
    for question in questions:
        by_stem[text_key(question.stem)].append(question)
    by_stem.pop("", None)
    return [group for alike in by_stem.values() if len(alike) > 1 for group in _split(alike)]


def _split(same_stem: list[Question]) -> list[list[Question]]:
    first_lang = next((question.lang for question in same_stem if question.lang), "")
    groups: dict[tuple[str, str], list[Question]] = defaultdict(list)
    for question in same_stem:
        answer = answer_key(question)
        if answer is not None:
            groups[(question.lang or first_lang).lower(), answer].append(question)
    return [group for group in groups.values() if len(group) > 1]
