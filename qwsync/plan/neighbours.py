"""The matcher's pairs, by question."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from qwsync.core.question import Question
from qwsync.match.duplicates import duplicate_groups
from qwsync.match.pairs import Pair, find_pairs


class Neighbour(NamedTuple):
    question: Question
    pair: Pair


class Neighbours:
    def __init__(self, questions: Sequence[Question], *, search: bool) -> None:
        """Without `search`, only duplicates are found."""
        self._groups = {one.ref: group for group in duplicate_groups(questions) for one in group}
        self._by_ref: dict[str, list[Neighbour]] = defaultdict(list)
        for pair in find_pairs(self._in_content_order(questions)) if search else ():
            if self.first(pair.a) is not self.first(pair.b):
                self._by_ref[pair.a.ref].append(Neighbour(pair.b, pair))
                self._by_ref[pair.b.ref].append(Neighbour(pair.a, pair))

    def _in_content_order(self, questions: Sequence[Question]) -> list[Question]:
        """The matcher's choice of pairs depends on order, which must not change when records
        become posts."""

        def content(question: Question) -> tuple[str, tuple[str, ...], int, str]:
            first = self.first(question)
            return first.stem, first.choices, first.correct_idx or 0, first.lang or ""

        return sorted(questions, key=content)

    def first(self, question: Question) -> Question:
        """The earliest of its duplicates, or the question itself."""
        group = self._groups.get(question.ref)
        return group[0] if group else question

    def group(self, ref: str) -> list[str]:
        """The refs of a question and its duplicates."""
        return [one.ref for one in self._groups.get(ref, ())] or [ref]

    def of(self, ref: str) -> list[Neighbour]:
        """Conflicts first, then the closest."""
        found = self._by_ref.get(ref, [])
        return sorted(found, key=lambda one: (one.pair.relation != "conflict", -one.pair.score))
