"""Small differences that change what is asked: a negation, symbol, superlative, name or number."""

from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Levenshtein

from qwsync.match import tuning
from qwsync.match.symbols import formulas
from qwsync.match.vocabulary import SUPERLATIVES
from qwsync.match.words import NEGATION, Terms, tokens

# A stem needs this many terms of its own before they can be a clue with its own negation.
_CLUE = 4


@dataclass(frozen=True, slots=True)
class Side:
    """One stem of a pair."""

    stem: str
    sequence: list[str]  # its terms in order, with negations
    own: set[str]  # terms that the other stem and the answers lack
    names: set[str]  # numbers, and terms not in lower case, as are all in a script without case

    @classmethod
    def of(cls, stem: str, own: set[str], terms: Terms) -> Self:
        words = [word for word in tokens(stem) if terms[word]]
        names = {terms[word] for word in words if not word[0].islower()}
        names.update(terms[word] for word in words if terms[word][0].isdigit())
        return cls(stem, [terms[word] for word in words], own, names - {NEGATION})

    @property
    def numbers(self) -> list[str]:
        return [term for term in self.sequence if term[0].isdigit()]


def ask_different_things(short: Side, long: Side, answer_says_little: bool) -> bool:
    return (
        not SUPERLATIVES.isdisjoint(short.own)
        or _negates(short, long)
        or _negates(long, short)
        or _symbols_differ(short, long)
        or _one_frame(short, long, answer_says_little)
    )


def _negates(side: Side, other: Side) -> bool:
    """One negation more than the other stem has, unless it is in the midst of an added clue."""
    if NEGATION not in side.sequence:
        return False
    negations = 0
    for at, term in enumerate(side.sequence):
        if term == NEGATION:
            around = side.sequence[max(at - 1, 0) : at] + side.sequence[at + 1 : at + 2]
            negations += len(side.own) < _CLUE or not side.own.issuperset(around)
    return negations > other.sequence.count(NEGATION)


def _symbols_differ(a: Side, b: Side) -> bool:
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


def _one_frame(a: Side, b: Side, answer_says_little: bool) -> bool:
    """One sentence with another name or number; where the answer says little, any other word."""
    if Levenshtein.normalized_similarity(a.sequence, b.sequence) < tuning.FRAME:
        return False
    if not answer_says_little:
        return bool(a.own & a.names and b.own & b.names)
    if a.numbers and b.numbers and a.numbers != b.numbers and len(a.numbers) == len(b.numbers):
        return True
    return bool(a.own and b.own)
