"""Pick the few pairs worth judging: those with a word of the answer and a rare word in common."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from qwsync.match.entries import Bank, Entry
from qwsync.match.likeness import lowest_bar

# More questions than this with one answer and one word are a crowd, in which each is compared
# with a few others only. That keeps the search linear.
CROWD = 20
# Stems with the same terms are compared whatever their answers, up to this many.
_SAME_TERMS = 5
_SLACK = 0.05

_Pairs = Iterator[tuple[Entry, Entry]]


def candidates(bank: Bank) -> _Pairs:
    """A pair can come more than once, and in either order."""
    yield from _with_same_terms(bank.entries)
    by_answer: dict[str, list[Entry]] = defaultdict(list)
    for entry in bank.entries:
        for term in entry.answer.terms:
            by_answer[term].append(entry)
    for block in by_answer.values():
        if len(block) > 1:
            yield from _within(block, bank)


def _with_same_terms(entries: list[Entry]) -> _Pairs:
    """Finds one-word answers that are spelled in two ways."""
    by_terms: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        by_terms[entry.terms].append(entry)
    for alike in by_terms.values():
        if 1 < len(alike) <= _SAME_TERMS:
            yield from combinations(alike, 2)


def _within(block: list[Entry], bank: Bank) -> _Pairs:
    holders: dict[str, list[Entry]] = defaultdict(list)
    for entry in block:
        for term in entry.terms:
            holders[term].append(entry)
    crowds: dict[str, list[Entry]] = defaultdict(list)
    for entry in block:
        others: set[Entry] = set()
        for term in _telling_terms(entry, bank):
            if len(holders[term]) <= CROWD:
                others.update(holders[term])
            elif term == entry.terms[0]:
                crowds[term].append(entry)
        if len(others) > 1:
            heavier = {one for one in others if one.weight >= entry.weight and one is not entry}
            yield from _close_enough(entry, heavier, bank)
    for term, crowd in crowds.items():
        yield from _within_crowd(crowd, holders[term][0], bank)


def _within_crowd(crowd: list[Entry], earliest: Entry, bank: Bank) -> _Pairs:
    """Each with the one that sorts next to it, and with the earliest."""
    crowd.sort(key=lambda entry: (entry.lang, entry.terms, entry.answer.key, entry.stem))
    for before, entry in zip([earliest, *crowd], crowd, strict=False):
        yield from _close_enough(entry, {before, earliest} - {entry}, bank)


def _telling_terms(entry: Entry, bank: Bank) -> Iterator[str]:
    """The rarest terms: a stem with none of them holds too little of this one."""
    left, needed = entry.weight, lowest_bar(entry) * entry.weight
    for term in entry.terms:
        if left < needed:
            return
        yield term
        left -= bank.weights[term]


def _close_enough(entry: Entry, others: set[Entry], bank: Bank) -> _Pairs:
    """A quick look at the terms that are spelled the same, with slack for those that are not."""
    terms = set(entry.terms)
    needed = (lowest_bar(entry) - _SLACK) * entry.weight
    for other in others:
        if bank.weight(terms.intersection(other.terms)) >= needed:
            yield entry, other
