"""Whether two stems ask the same fact, given that their answers agree."""

from qwsync.match import tuning
from qwsync.match.answers import Kind
from qwsync.match.differences import Side, ask_different_things
from qwsync.match.entries import Bank, Entry
from qwsync.match.words import same_root

# No bar is so high that one stem wholly within the other would miss it.
_HIGHEST_BAR = 0.9


def lowest_bar(entry: Entry) -> float:
    """The share of the shorter stem that any pair with this entry has in common."""
    if not entry.answer.is_evidence:
        return tuning.BAR_WITHOUT_EVIDENCE
    return tuning.BAR_FOR_NUMBERS if entry.answer.kind is Kind.NUMBER else tuning.BAR


def likeness(a: Entry, b: Entry, partial_answer: bool, bank: Bank) -> float | None:
    """The score of a pair that asks the same fact, else None."""
    if (b.weight, b.terms, b.stem) < (a.weight, a.terms, a.stem):
        a, b = b, a
    common = set(a.terms).intersection(b.terms)
    own_a, own_b = _own_terms(a, b), _own_terms(b, a)
    answer_terms = {*a.answer.terms, *b.answer.terms}
    shared = bank.weight(common.union(set(a.terms) - own_a - answer_terms))
    missing = bank.weight(own_a)
    if not a.answer.is_evidence:
        missing = max(missing, bank.weight(own_b))
    if not common:
        return None
    score = shared / (shared + missing)

    bar = max(lowest_bar(a), lowest_bar(b)) + tuning.FOR_PARTIAL_ANSWER * partial_answer
    if score < min(bar, _HIGHEST_BAR):
        return None
    short = Side.of(a.stem, own_a, bank.terms)
    if names := bank.weight(short.names):
        bar += tuning.FOR_MISSING_NAMES * bank.weight(own_a & short.names) / names
    answer_says_little = a.answer.kind is not Kind.TEXT or b.answer.kind is not Kind.TEXT
    if not answer_says_little and bar <= score < bar + tuning.FOR_COMMON_GROUND:
        doubt = 1 if bank.has_rival(common, answer_terms) else bank.smallness
        bar += doubt * tuning.FOR_COMMON_GROUND
    if score < min(bar, _HIGHEST_BAR):
        return None
    long = Side.of(b.stem, own_b, bank.terms)
    return None if ask_different_things(short, long, answer_says_little) else score


def _own_terms(entry: Entry, other: Entry) -> set[str]:
    """The terms that neither the other stem nor an answer has, in any spelling."""
    own = set(entry.terms).difference(other.terms, entry.answer.terms, other.answer.terms)
    by_start: dict[str, list[str]] = {}
    for term in set(other.terms).difference(entry.terms):
        by_start.setdefault(term[:2], []).append(term)
    return own - {
        term
        for term in own
        if term[:2] in by_start and any(same_root(term, one) for one in by_start[term[:2]])
    }
