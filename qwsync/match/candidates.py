"""Pick the few pairs worth judging: those with a word of the answer and a rare word in common."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, pairwise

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
    """Each pair once. Which pairs come does not depend on the order of the bank."""
    seen: set[int] = set()
    for a, b in chain(_with_same_terms(bank.entries), _with_an_answer_term(bank)):
        positions = min(a.at, b.at) << 32 | max(a.at, b.at)
        if positions not in seen:
            seen.add(positions)
            yield a, b


def _with_an_answer_term(bank: Bank) -> _Pairs:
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
        shared = [term for term in _telling_terms(entry, bank) if len(holders[term]) > 1]
        if not shared:
            continue
        others = {one for term in shared if len(holders[term]) <= CROWD for one in holders[term]}
        heavier = [one for one in others if one.weight >= entry.weight and one is not entry]
        if heavier:
            yield from _close_enough(entry, heavier, bank)
        if len(holders[shared[0]]) > CROWD:
            crowds[shared[0]].append(entry)
    for crowd in crowds.values():
        yield from _within_crowd(crowd, bank)


def _within_crowd(crowd: list[Entry], bank: Bank) -> _Pairs:
    """Each with the one that sorts before it, and with the one that says least."""
    crowd.sort(key=lambda entry: (entry.lang, entry.terms, entry.answer.key, entry.stem))
    lightest = min(crowd, key=lambda entry: entry.weight)
    yield from _close_enough(lightest, [one for one in crowd if one is not lightest], bank)
    for before, entry in pairwise(crowd):
        lighter, heavier = (before, entry) if before.weight <= entry.weight else (entry, before)
        yield from _close_enough(lighter, [heavier], bank)


def _telling_terms(entry: Entry, bank: Bank) -> tuple[str, ...]:
    """The rarest terms: a stem with none of them holds too little of this one."""
    spare = (1 - lowest_bar(entry)) * entry.weight
    for count, term in enumerate(entry.terms, start=1):
        spare -= bank.weights[term]
        if spare < 0:
            return entry.terms[:count]
    return entry.terms


def _close_enough(entry: Entry, heavier: list[Entry], bank: Bank) -> _Pairs:
    """A quick look at the terms that are spelled the same, with slack for those that are not."""
    terms = set(entry.terms)
    needed = (lowest_bar(entry) - _SLACK) * entry.weight
    for other in heavier:
        if bank.weight(terms.intersection(other.terms)) >= needed:
            yield entry, other
