"""Pick the few pairs that are worth judging: those with an answer word and a rare word in common."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from qwsync.match.answers import Answer

# More questions than this under one answer and one word are a crowd, in which each is compared
# with a few others only. That keeps the search linear.
CROWD = 30
NEIGHBOURS = 2
# A small bank says little about which words are rare, so it is weighed as part of one this large.
SMALLEST_BANK = 50_000


@dataclass(slots=True, eq=False)
class Entry:
    """A question, or a group of duplicates, as the near search sees it."""

    at: int  # its position in the list of questions
    lang: str
    stem: str
    answer: Answer
    terms: tuple[str, ...]  # rarest first, once weighed
    weight: int = 0


def weigh(entries: list[Entry]) -> dict[str, int]:
    """Each term's inverse document frequency: a whole number, so that sums are exact."""
    counts = Counter(term for entry in entries for term in entry.terms)
    size = 2 * max(len(entries), SMALLEST_BANK)
    weights = {term: round(100 * math.log(size / count)) for term, count in counts.items()}
    weight_of = weights.__getitem__
    for entry in entries:
        entry.terms = tuple(sorted(sorted(entry.terms), key=weight_of, reverse=True))
        entry.weight = sum(map(weight_of, entry.terms))
    return weights


def candidates(
    entries: list[Entry], weights: dict[str, int], least: float, least_without_evidence: float
) -> Iterator[tuple[Entry, Entry]]:
    """Pairs in which one may hold the `least` share of the other's weight. A pair can repeat."""
    by_answer: dict[str, list[Entry]] = defaultdict(list)
    by_terms: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        by_terms[entry.terms].append(entry)
        for term in entry.answer.terms:
            by_answer[term].append(entry)
    # Stems with equal terms are compared whatever the answers, which may be spelled differently.
    for alike in by_terms.values():
        if 1 < len(alike) <= NEIGHBOURS * 2:
            yield from combinations(alike, 2)
    del by_terms
    for block in by_answer.values():
        if len(block) > 1:
            share = least if block[0].answer.is_evidence else least_without_evidence
            yield from _within(block, weights, share)


def _within(
    block: list[Entry], weights: dict[str, int], share: float
) -> Iterator[tuple[Entry, Entry]]:
    block.sort(key=lambda entry: (entry.terms, entry.answer.key, entry.stem, entry.lang))
    holders: dict[str, list[Entry]] = defaultdict(list)
    for entry in block:
        for term in entry.terms:
            holders[term].append(entry)
    earliest: dict[str, Entry] = {}
    for place, entry in enumerate(block):
        others: set[Entry] = set()
        for term in _telling_terms(entry, weights, share):
            if len(holders[term]) <= CROWD:
                others.update(holders[term])
            elif term == entry.terms[0]:
                if term not in earliest:
                    earliest[term] = min(holders[term], key=lambda one: one.at)
                others.add(earliest[term])
                others.update(block[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1])
        others.discard(entry)
        if others:
            own = set(entry.terms)
            needed = share * entry.weight
            for other in others:
                if sum(map(weights.__getitem__, own.intersection(other.terms))) >= needed:
                    yield entry, other


def _telling_terms(entry: Entry, weights: dict[str, int], share: float) -> Iterable[str]:
    """The rarest terms: a stem with none of them cannot hold that share of the weight."""
    left, needed = entry.weight, share * entry.weight
    for term in entry.terms:
        if left < needed:
            return
        yield term
        left -= weights[term]
