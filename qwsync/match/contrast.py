"""What two stems say differently, and the differences that make them two questions."""

import re
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Self

from rapidfuzz.distance import Levenshtein

from qwsync.match.words import NEGATION, SUPERLATIVES, Terms, abbreviated, formulas, tokens

# Two stems follow one sentence pattern if this share of their terms stands in the same order.
_PATTERN = 0.6
# With this many extra terms, a stem has an added clue, and a negation inside it is ignored.
_CLUE = 4
# A claim needs this many terms for each one that is taken for a synonym.
_TERMS_PER_SYNONYM = 5

# Words that are one value among several, so that another in their place is no synonym.
_VALUES = SUPERLATIVES | set(
    """
    north south east west northern southern eastern western left right upper lower above below
    before after more less fewer most least all some only always last larger smaller bigger higher
    longer shorter older younger faster slower heavier lighter hotter colder closer farther
    positive negative odd even minimum maximum increases decreases won lost born died male female
    man woman father mother son daughter brother sister husband wife king queen summer winter
    red green blue yellow black white gold silver bronze seconds minutes hours days weeks months
    years miles kilometers meters feet inches pounds kilograms
    """.split()  # noqa: SIM905
)
_NUMBER_KINDS = re.compile(r"\d{4}"), re.compile(r"\d+(?:st|nd|rd|th)")
# What a claim is about stands before one of these.
_VERBS = ("is", "are", "was", "were", "has", "have", "had", "can")


@dataclass(frozen=True, slots=True)
class Side:
    """One stem of a pair."""

    stem: str
    words: list[str]
    sequence: list[str]  # its terms in order, with negations
    own: set[str]  # terms that the other stem and the answers lack
    names: set[str]  # numbers and capitalized terms; in a script without case, all terms

    @classmethod
    def of(cls, stem: str, own: set[str], terms: Terms) -> Self:
        words = tokens(stem)
        sequence = list(filter(None, map(terms.__getitem__, words)))
        names = terms.of([word for word in words if not word[0].islower()])
        names.update([term for term in sequence if term[0].isdigit()])
        if words[0].istitle() and words[0].lower() in terms:
            names.discard(terms[words[0]])  # elsewhere in the bank it has no capital
        return cls(stem, words, sequence, own, names - {NEGATION})

    @property
    def numbers(self) -> list[str]:
        return [term for term in self.sequence if term[0].isdigit()]


def sides(a: str, own_a: set[str], b: str, own_b: set[str], terms: Terms) -> tuple[Side, Side]:
    """An abbreviation and the words that it stands for are neither stem's own."""
    one, other = Side.of(a, own_a, terms), Side.of(b, own_b, terms)
    if own_a and own_b:
        same = terms.of(abbreviated(one.words, other.words) | abbreviated(other.words, one.words))
        own_a -= same
        own_b -= same
    return one, other


def swap_a_name(a: Side, b: Side, sides_alike: int) -> bool:
    """Whether each has a name or number of its own in one place: `of Peru`, `of Chile`.

    A place is the same if the terms on one side of it are, or on both.
    """
    if a.own.isdisjoint(a.names) or b.own.isdisjoint(b.names):
        return False
    return any(
        (before == other_before) + (after == other_after) >= sides_alike
        for (before, after), (other_before, other_after) in product(_own_names(a), _own_names(b))
    )


def _own_names(side: Side) -> list[tuple[str, str]]:
    """The terms before and after each run of own terms that holds a name; the first few."""
    places, before, named = [], "", False
    for term in [*side.sequence, ""]:
        if term in side.own:
            named = named or term in side.names
            continue
        if named:
            places.append((before, term))
        before, named = term, False
    return places[:20]


def swap_a_word(a: Side, b: Side) -> bool:
    return bool(a.own and b.own) and _follow_one_pattern(a, b)


def have_other_numbers(a: Side, b: Side) -> bool:
    """Whether each has a year, or each a place such as `3rd`, that the other lacks."""
    own_a, own_b = a.own & a.names, b.own & b.names
    return bool(own_a and own_b) and any(
        any(map(kind.fullmatch, own_a)) and any(map(kind.fullmatch, own_b))
        for kind in _NUMBER_KINDS
    )


def ask_different_things(short: Side, long: Side, answer_says_little: bool) -> bool:
    return (
        _other_extreme(short)
        or (bool(short.own) and len(long.own) == 1 and _other_extreme(long))
        or _negates(short, long, answer_says_little)
        or _negates(long, short, answer_says_little)
        or _symbols_differ(short, long)
        or _same_pattern_other_facts(short, long, answer_says_little)
    )


def make_one_claim(short: Side, long: Side, terms: Terms) -> bool:
    """Whether the shorter stem says nothing that the longer does not, but for a synonym.

    No list knows all synonyms, so a plain word in the midst of a long claim may be one.
    """
    if any(terms[word] in one.own for one in (short, long) for word in _VALUES & set(one.words)):
        return False
    if len(short.own) * _TERMS_PER_SYNONYM > len(short.sequence):
        return False
    subjects = {terms[word] for word, after in pairwise(short.words) if after in _VERBS}
    return short.own.isdisjoint({*short.names, *subjects, short.sequence[0], short.sequence[-1]})


def _other_extreme(side: Side) -> bool:
    """`The hottest planet` is not just any fact about it, unless that is one clue of many."""
    extremes = SUPERLATIVES.intersection(side.sequence)
    return bool(extremes) and extremes <= side.own and len(side.own) <= _CLUE


def _negates(side: Side, other: Side, answer_says_little: bool) -> bool:
    """One negation more than the other stem has. A telling answer can't fit both a question and
    its opposite, so there a negation among many added words is taken for a part of a clue."""
    has_more = side.sequence.count(NEGATION) > other.sequence.count(NEGATION)
    return has_more and (answer_says_little or len(side.own) < _CLUE)


def _symbols_differ(a: Side, b: Side) -> bool:
    """A formula may be an added clue, unless the other stem has one of its own or its operands."""
    in_a, in_b = formulas(a.stem), formulas(b.stem)
    if in_a == in_b:
        return False
    if in_a - in_b and in_b - in_a:
        return True
    side, other = (a, b) if in_a - in_b else (b, a)
    for formula in in_a ^ in_b:
        operands = tokens(formula)
        if not side.own or any(word.casefold() in operands for word in tokens(other.stem)):
            return True
    return False


def _same_pattern_other_facts(a: Side, b: Side, answer_says_little: bool) -> bool:
    """Whether a name or number was swapped or, if the answer says little, numbers were moved."""
    reordered = answer_says_little and len(a.numbers) == len(b.numbers) and a.numbers != b.numbers
    return _follow_one_pattern(a, b) and (reordered or swap_a_name(a, b, sides_alike=1))


def _follow_one_pattern(a: Side, b: Side) -> bool:
    return Levenshtein.normalized_similarity(a.sequence, b.sequence) >= _PATTERN
