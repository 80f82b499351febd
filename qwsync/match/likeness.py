"""Whether two stems ask the same fact, given that their answers agree."""

from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Levenshtein

from qwsync.match.entries import AnswerKind, Bank, Entry
from qwsync.match.words import NEGATION, SUPERLATIVES, Terms, formulas, same_root, tokens

# The constants that were fitted to labelled pairs; benchmarks/matcher_quality.py checks them.
#
# A pair's score is the share of the shorter stem that the other holds. It must reach a bar.

BAR = 0.32
BAR_FOR_NUMBERS = 0.66  # where the answer is a number
BAR_WITHOUT_EVIDENCE = 0.85  # where it is `True` or `All of these`; for each of the two stems

# The bar rises by this much if a rival, a question with another answer, has the shared words.
FOR_RIVALS = 0.2
# With a rival it also rises by this, times the share of the longer stem that the other lacks.
FOR_RIVALS_AND_CLUES = 0.4
# It rises by this if one answer has words that the other lacks.
FOR_PARTIAL_ANSWER = 0.2
# It rises by this, times the share of the shorter stem's names that the other lacks.
FOR_MISSING_NAMES = 0.1

# Two stems follow one sentence pattern if this share of their terms stands in the same order.
FRAME = 0.6

# With this many extra terms, a stem has an added clue, and a negation inside it is ignored.
_CLUE = 4
# The bar is capped, so that a stem that lies wholly within the other always reaches it.
_HIGHEST_BAR = 0.9
# This many of the shared terms, the rarest, stand for what the two stems are about.
_TOPIC = 4


@dataclass(frozen=True, slots=True)
class _Stem:
    """One stem of a pair."""

    stem: str
    sequence: list[str]  # its terms in order, with negations
    own: set[str]  # terms that the other stem and the answers lack
    names: set[str]  # numbers and capitalized terms; in a script without case, all terms

    @classmethod
    def of(cls, stem: str, own: set[str], terms: Terms) -> Self:
        words = [word for word in tokens(stem) if terms[word]]
        names = {terms[word] for word in words if not word[0].islower()}
        names.update(terms[word] for word in words if terms[word][0].isdigit())
        return cls(stem, [terms[word] for word in words], own, names - {NEGATION})

    @property
    def numbers(self) -> list[str]:
        return [term for term in self.sequence if term[0].isdigit()]


def lowest_bar(entry: Entry) -> float:
    """The least score of any near pair with this entry."""
    if not entry.answer.is_evidence:
        return BAR_WITHOUT_EVIDENCE
    return BAR_FOR_NUMBERS if entry.answer.kind is AnswerKind.NUMBER else BAR


def likeness(a: Entry, b: Entry, partial_answer: bool, bank: Bank) -> float | None:
    """The score of a pair that asks the same fact, else None."""
    short, long = sorted((a, b), key=lambda entry: (entry.weight, entry.terms, entry.stem))
    own_short, own_long = _own_terms(short, long), _own_terms(long, short)
    score = _score(short, long, own_short, own_long, bank)

    bar = max(lowest_bar(a), lowest_bar(b)) + FOR_PARTIAL_ANSWER * partial_answer
    if score < min(bar, _HIGHEST_BAR):
        return None
    answer_says_little = (
        a.answer.kind is not AnswerKind.TEXT or b.answer.kind is not AnswerKind.TEXT
    )
    rise = FOR_RIVALS + FOR_RIVALS_AND_CLUES * bank.weight(own_long) / long.weight
    in_doubt = score < min(bar + rise + FOR_MISSING_NAMES, _HIGHEST_BAR)
    if not answer_says_little and (in_doubt or len(short.terms) - len(own_short) == 1):
        topic = set(sorted(set(a.terms) & set(b.terms), key=short.terms.index)[:_TOPIC])
        has_rival = bank.has_rival(topic, {*a.answer.terms, *b.answer.terms})
        if has_rival and len(topic) == 1 and len(own_long) > 1:
            return None  # "Name the composer" is within every question about one
        bar += rise * (1 if has_rival else bank.smallness)
        if score < min(bar, _HIGHEST_BAR):
            return None
    sides = _Stem.of(short.stem, own_short, bank.terms), _Stem.of(long.stem, own_long, bank.terms)
    bar += FOR_MISSING_NAMES * _share_of_names_missing(*sides, bank)
    if score < min(bar, _HIGHEST_BAR) or _ask_different_things(*sides, answer_says_little):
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


def _share_of_names_missing(short: _Stem, long: _Stem, bank: Bank) -> float:
    """Missing names count only if the longer stem has other names in their place."""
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


def _ask_different_things(short: _Stem, long: _Stem, answer_says_little: bool) -> bool:
    return (
        not SUPERLATIVES.isdisjoint(short.own)
        or _negates(short, long)
        or _negates(long, short)
        or _symbols_differ(short, long)
        or _same_pattern_other_facts(short, long, answer_says_little)
    )


def _negates(side: _Stem, other: _Stem) -> bool:
    """One negation more than the other stem has, unless it is in the midst of an added clue."""
    if NEGATION not in side.sequence:
        return False
    negations = 0
    for at, term in enumerate(side.sequence):
        if term == NEGATION:
            around = side.sequence[max(at - 1, 0) : at] + side.sequence[at + 1 : at + 2]
            negations += len(side.own) < _CLUE or not side.own.issuperset(around)
    return negations > other.sequence.count(NEGATION)


def _symbols_differ(a: _Stem, b: _Stem) -> bool:
    """A formula may be an added clue, unless the other stem has one of its own or its operands."""
    in_a, in_b = formulas(a.stem), formulas(b.stem)
    if in_a - in_b and in_b - in_a:
        return True
    side, other = (a, b) if in_a - in_b else (b, a)
    for formula in in_a ^ in_b:
        operands = tokens(formula)
        if not side.own or any(word.casefold() in operands for word in tokens(other.stem)):
            return True
    return False


def _same_pattern_other_facts(a: _Stem, b: _Stem, answer_says_little: bool) -> bool:
    """Whether a name or number was swapped or, if the answer says little, any word."""
    if Levenshtein.normalized_similarity(a.sequence, b.sequence) < FRAME:
        return False
    if not answer_says_little:
        return bool(a.own & a.names and b.own & b.names)
    if a.numbers and b.numbers and a.numbers != b.numbers and len(a.numbers) == len(b.numbers):
        return True
    return bool(a.own and b.own)
