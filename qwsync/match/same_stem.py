"""How questions with one stem relate: `duplicate`, `conflict` or `same_stem`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from qwsync.match.duplicates import Group, languages_match
from qwsync.match.links import MOST_PAIRS, Link
from qwsync.match.vocabulary import TRUTH_VALUES


def duplicates(groups: list[Group]) -> Iterator[Link]:
    for group in groups:
        for at in group.members[1:]:
            yield Link(group.first, at, "duplicate", 1.0, "the same stem and answer")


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


def conflicts(groups: list[Group]) -> Iterator[Link]:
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
            yield Link(at, group.first, "conflict", 1.0, reason)
        keyed.add(answer, group)
        for key in wrong:
            rejected.add(key, group)


def shared_stems(groups: list[Group]) -> Iterator[Link]:
    """Each group with the first one of its language."""
    first_in: dict[str, Group] = {}
    for group in groups:
        earlier = (one for one in first_in.values() if languages_match(one.lang, group.lang))
        if first := next(earlier, None):
            broken = first.answer is None or group.answer is None
            reason = f"the same stem, with {'a broken key' if broken else 'another answer'}"
            yield Link(first.first, group.first, "same_stem", 1.0, reason)
        first_in.setdefault(group.lang, group)
