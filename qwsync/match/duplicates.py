"""How questions with one stem relate: `duplicate`, `conflict` or `same_stem`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple

from qwsync.core.question import Question
from qwsync.match.keys import TRUTH_VALUES, choice_keys, rough_key, text_key

Relation = Literal["duplicate", "conflict", "near", "same_stem"]

# A question is paired with at most this many earlier ones as near, and as many in conflict.
MOST_PAIRS = 10


class Match(NamedTuple):
    earlier: int  # positions in the list of questions
    later: int
    relation: Relation
    score: float
    reason: str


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
    stems = [question.stem for question in questions]
    alike = sorted(chain.from_iterable(repeated_keys(enumerate(map(rough_key, stems)))))
    for positions in repeated_keys((at, key) for at in alike if (key := text_key(stems[at]))):
        yield _split(questions, positions)


def repeated_keys(keys: Iterable[tuple[int, Hashable]]) -> Iterable[list[int]]:
    """The positions of each key that occurs more than once."""
    first_with: dict[Hashable, int] = {}
    repeats: dict[int, list[int]] = {}
    for at, key in keys:
        if (first := first_with.setdefault(key, at)) != at:
            repeats.setdefault(first, [first]).append(at)
    return repeats.values()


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


def duplicates(groups: list[Group]) -> Iterator[Match]:
    for group in groups:
        for at in group.members[1:]:
            yield Match(group.first, at, "duplicate", 1.0, "the same stem and answer")


class _Index:
    """The first few groups under each key and language, which bounds the work per question."""

    def __init__(self) -> None:
        self._firsts: dict[str, dict[str, list[int]]] = defaultdict(dict)

    def add(self, key: str, group: Group) -> None:
        firsts = self._firsts[key].setdefault(group.lang, [])
        if len(firsts) < MOST_PAIRS:
            firsts.append(group.first)

    def find(self, key: str, group: Group) -> Iterator[int]:
        for lang, firsts in self._firsts.get(key, {}).items():
            if languages_match(lang, group.lang):
                yield from firsts


def conflicts(groups: list[Group]) -> Iterator[Match]:
    """One's answer is among the other's wrong choices."""
    if len(groups) < 2:
        return
    keyed, rejected = _Index(), _Index()
    for group in groups:
        if group.answer is None:
            continue
        answer = TRUTH_VALUES.get(group.answer, group.answer)
        wrong = {TRUTH_VALUES.get(key, key) for key in group.wrong} - {answer}
        rivals = {at for key in wrong for at in keyed.find(key, group)}
        rivals.update(rejected.find(answer, group))
        for at in islice(sorted(rivals), MOST_PAIRS):
            reason = "the same stem, but one's answer is a wrong choice of the other"
            yield Match(at, group.first, "conflict", 1.0, reason)
        keyed.add(answer, group)
        for key in wrong:
            rejected.add(key, group)


def shared_stems(groups: list[Group]) -> Iterator[Match]:
    """Each group with the first one of its language."""
    first_in: dict[str, Group] = {}
    for group in groups:
        earlier = (one for one in first_in.values() if languages_match(one.lang, group.lang))
        if first := next(earlier, None):
            broken = first.answer is None or group.answer is None
            reason = f"the same stem, with {'a broken key' if broken else 'another answer'}"
            yield Match(first.first, group.first, "same_stem", 1.0, reason)
        first_in.setdefault(group.lang, group)
