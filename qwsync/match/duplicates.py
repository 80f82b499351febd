"""Groups of questions with one stem, one answer and one language."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from qwsync.core.question import Question
from qwsync.match.keys import choice_keys, text_key


@dataclass(slots=True)
class Group:
    """Duplicates of each other, or one question that shares its stem with others."""

    members: list[int]  # positions in the list of questions, ascending
    lang: str  # of the first member; empty where unknown
    answer: str | None  # None: the key is broken
    wrong: set[str]  # of all members, so that it doesn't matter which comes first

    @property
    def first(self) -> int:
        return self.members[0]


def language(question: Question) -> str:
    return (question.lang or "").lower()


def languages_match(a: str, b: str) -> bool:
    return a == b or not a or not b


def groups_by_stem(questions: Sequence[Question]) -> Iterator[list[Group]]:
    """For each stem that occurs more than once, its groups in the order of their first members."""
    first_with: dict[str, int] = {}
    repeats: dict[int, list[int]] = {}
    for at, question in enumerate(questions):
        if key := text_key(question.stem):
            first = first_with.setdefault(key, at)
            if first != at:
                repeats.setdefault(first, [first]).append(at)
    del first_with
    for positions in repeats.values():
        yield _split(questions, positions)


def _split(questions: Sequence[Question], positions: list[int]) -> list[Group]:
    """A question joins the earliest group that has its answer and fits its language."""
    groups: list[Group] = []
    by_answer: dict[str, list[Group]] = {}
    for at in positions:
        question = questions[at]
        lang = language(question)
        if question.correct_idx is None:
            groups.append(Group([at], lang, None, set()))
            continue
        keys = choice_keys(question)
        answer = keys[question.correct_idx]
        alike = by_answer.setdefault(answer, [])
        group = next((one for one in alike if languages_match(one.lang, lang)), None)
        if group is None:
            group = Group([], lang, answer, set())
            alike.append(group)
            groups.append(group)
        group.members.append(at)
        group.wrong.update(key for key in keys if key != answer)
    return groups


def duplicate_groups(questions: Iterable[Question]) -> list[list[Question]]:
    """The questions that are duplicates of each other, each group in the order given."""
    listed = list(questions)
    groups = [group.members for alike in groups_by_stem(listed) for group in alike]
    return [[listed[at] for at in members] for members in sorted(groups) if len(members) > 1]
