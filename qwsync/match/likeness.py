"""Whether two stems ask the same fact, given that their answers agree."""

from qwsync.match import tuning
from qwsync.match.answers import Kind
from qwsync.match.differences import Side, ask_different_things
from qwsync.match.entries import Bank, Entry
from qwsync.match.words import same_root

# No bar is so high that a stem wholly within the other would miss it.
_HIGHEST_BAR = 0.9
# This many of the shared terms, the rarest, stand for what the two stems are about.
_TOPIC = 4


def lowest_bar(entry: Entry) -> float:
    """The least score of any near pair with this entry."""
    if not entry.answer.is_evidence:
        return tuning.BAR_WITHOUT_EVIDENCE
    return tuning.BAR_FOR_NUMBERS if entry.answer.kind is Kind.NUMBER else tuning.BAR


def likeness(a: Entry, b: Entry, partial_answer: bool, bank: Bank) -> float | None:
    """The score of a pair that asks the same fact, else None."""
    short, long = sorted((a, b), key=lambda entry: (entry.weight, entry.terms, entry.stem))
    own_short, own_long = _own_terms(short, long), _own_terms(long, short)
    score = _score(short, long, own_short, own_long, bank)

    bar = max(lowest_bar(a), lowest_bar(b)) + tuning.FOR_PARTIAL_ANSWER * partial_answer
    if score < min(bar, _HIGHEST_BAR):
        return None
    answer_says_little = a.answer.kind is not Kind.TEXT or b.answer.kind is not Kind.TEXT
    rise = tuning.FOR_RIVALS + tuning.FOR_RIVALS_AND_CLUES * bank.weight(own_long) / long.weight
    in_doubt = score < min(bar + rise + tuning.FOR_MISSING_NAMES, _HIGHEST_BAR)
    if not answer_says_little and (in_doubt or len(short.terms) - len(own_short) == 1):
        topic = set(sorted(set(a.terms) & set(b.terms), key=short.terms.index)[:_TOPIC])
        has_rival = bank.has_rival(topic, {*a.answer.terms, *b.answer.terms})
        if has_rival and len(topic) == 1 and len(own_long) > 1:
            return None  # "Name the composer" is within every question about one
        bar += rise * (1 if has_rival else bank.smallness)
        if score < min(bar, _HIGHEST_BAR):
            return None
    sides = Side.of(short.stem, own_short, bank.terms), Side.of(long.stem, own_long, bank.terms)
    bar += tuning.FOR_MISSING_NAMES * _share_of_names_missing(*sides, bank)
    if score < min(bar, _HIGHEST_BAR) or ask_different_things(*sides, answer_says_little):
        return None
    return score


def _score(short: Entry, long: Entry, own_short: set[str], own_long: set[str], bank: Bank) -> float:
    """The share of the shorter stem that the longer holds; with no evidence, the lesser share."""
    in_both = set(short.terms).intersection(long.terms)
    if not in_both:
        return 0
    spelled_otherwise = set(short.terms).difference(
        own_short, short.answer.terms, long.answer.terms
    )
    shared = bank.weight(in_both | spelled_otherwise)
    missing = bank.weight(own_short)
    if not short.answer.is_evidence:
        missing = max(missing, bank.weight(own_long))
    return shared / (shared + missing)


def _share_of_names_missing(short: Side, long: Side, bank: Bank) -> float:
    """It counts only where the longer stem has names of its own in their place."""
    if not short.names or not long.own & long.names:
        return 0
    return bank.weight(short.own & short.names) / bank.weight(short.names)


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
