"""The search for questions that ask one fact in other words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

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


def near_links(questions: Sequence[Question], copies: Copies) -> Iterator[Link]:
    """Each question with the earlier ones that it is most like."""
    bank = Bank(questions, copies)

    @lru_cache(maxsize=4096)
    def wrong_choices(at: int) -> set[str]:
        members = (questions[member] for member in copies.get(at, [at]))
        return set(map(text_key, {text for one in members for text in one.wrong_choices}))

    @lru_cache(maxsize=4096)  # a pair is mostly offered twice in short order
    def link(a: Entry, b: Entry) -> Link | None:
        score = _score(a, b, bank)
        if score is None:
            return None
        if a.answer.kind is Kind.ABOUT_CHOICES or a.answer.key != b.answer.key:
            if not _choices_allow(a.answer, b.answer, wrong_choices(a.at), wrong_choices(b.at)):
                return None
        return Link(a.at, b.at, "near", round(score, 2), _reason(a, b, score))

    found: dict[int, set[Link]] = defaultdict(set)
    for a, b in candidates(bank):
        if near := link(a, b) if a.at < b.at else link(b, a):
            found[near.later].add(near)
    for cluster in _large_clusters(found, bank):
        for entry in cluster[1:]:
            if entry.at not in found and (near := link(cluster[0], entry)):
                found[near.later].add(near)
    for links in found.values():
        yield from sorted(links, key=lambda one: (-one.score, one.earlier))[:MOST_PAIRS]


def _large_clusters(found: dict[int, set[Link]], bank: Bank) -> Iterator[list[Entry]]:
    """Crowds of questions that near pairs join, each in the order of the list.

    A crowd is searched thinly, so a member may have met only later ones. An import would let it
    through, unless it is also compared with the first.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    for link in chain.from_iterable(found.values()):
        neighbours[link.earlier].append(link.later)
        neighbours[link.later].append(link.earlier)
    entry_at = {entry.at: entry for entry in bank.entries if entry.at in neighbours}
    while neighbours:
        start, waiting = neighbours.popitem()
        members = {start}
        while waiting:
            members.add(at := waiting.pop())
            waiting += neighbours.pop(at, [])
        if len(members) > CROWD:
            yield [entry_at[at] for at in sorted(members)]


def _score(a: Entry, b: Entry, bank: Bank) -> float | None:
    added = added_terms(a.answer, b.answer) if languages_match(a.lang, b.lang) else None
    if added is None:
        return None
    return likeness(a, b, not added <= set(a.terms).intersection(b.terms), bank)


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
