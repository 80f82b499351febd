"""The search for questions that ask one fact in other words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rapidfuzz import fuzz

from qwsync.core.question import Question
from qwsync.match.answers import Answer, Kind, added_terms
from qwsync.match.candidates import CROWD, candidates
from qwsync.match.duplicates import languages_match
from qwsync.match.entries import Bank, Copies, Entry
from qwsync.match.keys import is_about_choices, text_key
from qwsync.match.likeness import likeness
from qwsync.match.links import MOST_PAIRS, Link

_SAME_CHOICE = 85  # rapidfuzz's ratio, out of 100


class NearJudge:
    def __init__(self, questions: Sequence[Question], copies: Copies, bank: Bank) -> None:
        self._questions, self._copies, self._bank = questions, copies, bank
        self._wrong_keys: dict[int, set[str]] = {}

    def link(self, one: Entry, other: Entry) -> Link | None:
        a, b = (one, other) if one.at < other.at else (other, one)
        added = added_terms(a.answer, b.answer) if languages_match(a.lang, b.lang) else None
        if added is None:
            return None
        # `Fujita scale` adds nothing to `Fujita` where both stems ask for a scale.
        partial_answer = not added <= set(a.terms).intersection(b.terms)
        score = likeness(a, b, partial_answer, self._bank)
        if score is None:
            return None
        choices_matter = a.answer.kind is Kind.ABOUT_CHOICES or a.answer.key != b.answer.key
        if choices_matter and not _choices_allow(a.answer, b.answer, *map(self._wrong, (a, b))):
            return None
        return Link(a.at, b.at, "near", round(score, 2), _reason(a, b, score))

    def _wrong(self, entry: Entry) -> set[str]:
        """The wrong choices of every member of the group."""
        if entry.at not in self._wrong_keys:
            members = (self._questions[at] for at in self._copies.get(entry.at, [entry.at]))
            texts = {text for member in members for text in member.wrong_choices}
            self._wrong_keys[entry.at] = set(map(text_key, texts))
        return self._wrong_keys[entry.at]


def near_links(questions: Sequence[Question], copies: Copies) -> Iterator[Link]:
    """Each question with the earlier ones that it is most like."""
    bank = Bank(questions, copies)
    judge = NearJudge(questions, copies, bank)
    found: dict[int, dict[int, Link]] = defaultdict(dict)  # by the later position, then the earlier
    for a, b in candidates(bank):
        if link := judge.link(a, b):
            found[link.later][link.earlier] = link
    for first, *others in _large_clusters(found, bank):
        for entry in others:
            if entry.at not in found and (link := judge.link(first, entry)):
                found[link.later][link.earlier] = link
    for links in found.values():
        yield from sorted(links.values(), key=lambda one: (-one.score, one.earlier))[:MOST_PAIRS]


def _large_clusters(found: Mapping[int, Iterable[int]], bank: Bank) -> Iterator[list[Entry]]:
    """Crowds of questions that near pairs join, each in the order of the list.

    A crowd is searched thinly, so a member may have met only later ones. An import would let it
    through, unless it is also compared with the first.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    for later, earlier_ones in found.items():
        for earlier in earlier_ones:
            neighbours[earlier].append(later)
            neighbours[later].append(earlier)
    entry_at = {entry.at: entry for entry in bank.entries if entry.at in neighbours}
    while neighbours:
        start, waiting = neighbours.popitem()
        members = {start}
        while waiting:
            members.add(at := waiting.pop())
            waiting += neighbours.pop(at, [])
        if len(members) > CROWD:
            yield [entry_at[at] for at in sorted(members)]


def _choices_allow(a: Answer, b: Answer, wrong_a: set[str], wrong_b: set[str]) -> bool:
    """`All of these` needs the same choices, and a question may itself tell two answers apart."""
    if a.kind is Kind.ABOUT_CHOICES:
        named_a = {key for key in wrong_a if not is_about_choices(key)}
        named_b = {key for key in wrong_b if not is_about_choices(key)}
        shared = min(_count_alike(named_a, named_b), _count_alike(named_b, named_a))
        return 2 * shared > max(len(named_a), len(named_b))
    return a.key not in wrong_b and b.key not in wrong_a


def _count_alike(keys: set[str], others: set[str]) -> int:
    return sum(any(fuzz.ratio(key, other) >= _SAME_CHOICE for other in others) for key in keys)


def _reason(a: Entry, b: Entry, score: float) -> str:
    answer = "the same answer" + ("" if a.answer.key == b.answer.key else " in other words")
    return f"{answer}, and the stems share {score:.0%} of the shorter one's telling words"
