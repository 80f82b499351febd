"""Whether two stems ask the same fact, given that their answers agree.

Rules keep some pairs apart. For the others, signs for and against add up to the log odds.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, takewhile
from operator import eq, mul
from typing import NamedTuple

from qwsync.match import contrast
from qwsync.match.contrast import Side
from qwsync.match.entries import AnswerKind, Bank, Entry
from qwsync.match.words import same_root


class Signs(NamedTuple):
    """Each count is taken as log(1 + count)."""

    constant: float
    shared: float  # the share of the shorter stem that the longer holds; a name counts once
    within: float  # 1 if it holds all of it
    shared_phrases: float  # count of words that have the same next word in both
    rivals: float  # count of questions with all the shared terms and another answer
    beyond_rivals: float  # the weight of the shared terms that the closest such question lacks
    own_names: float  # how rare a name each stem has that the other lacks
    swapped_name: float  # 1 if such names stand between the same words
    other_numbers: float  # 1 if each has a year, or a place such as `3rd`, that the other lacks
    same_opening: float  # count of words before the stems part, if each has terms of its own
    same_answers: float  # count of other questions with this answer
    answer_words: float  # count
    added_to_answer: float  # count of terms that only one answer has
    smallness: float  # of the bank: in a small one every word looks rare, and no rival is found


# Fitted to labelled pairs by `python -m benchmarks.matcher_quality --fit`, as is the next line.
WEIGHTS = Signs(
    constant=-1.15,
    shared=2.14,
    within=2.89,
    shared_phrases=0.59,
    rivals=-0.44,
    beyond_rivals=0.92,
    own_names=-0.82,
    swapped_name=-0.37,
    other_numbers=-0.87,
    same_opening=-0.63,
    same_answers=-0.22,
    answer_words=0.9,
    added_to_answer=-1.2,
    smallness=-1.79,
)
# With embeddings: a constant, and the weights of the words' log odds and of the stems' cosine.
WITH_MEANING = (-3.59, 0.85, 5.75)
# The log odds that a near pair needs, chosen for a precision of 0.95; and with embeddings.
BAR = 0.6
BAR_WITH_MEANING = 0.3

# The longer stem must hold this share of the shorter, however rare the answer.
_LEAST_SHARE = 0.25
# For two claims, the least product of the shares that each holds of the other.
_LEAST_OF_CLAIM = 0.5
_RARE_TERM = 500  # the weight of a term in one stem of 3,000


class Likeness(NamedTuple):
    share: float  # of the shorter stem's weight, that the longer holds
    signs: Signs | None  # None: the answer proves nothing, and the two make the same claim

    @property
    def odds(self) -> float:
        return math.inf if self.signs is None else sum(map(mul, WEIGHTS, self.signs))

    @property
    def is_in_doubt(self) -> bool:
        """Whether meaning could decide it."""
        return self.is_near(cosine=1) and not self.is_near(cosine=0.3)

    def is_near(self, cosine: float | None = None) -> bool:
        if cosine is None:
            return self.odds >= BAR
        return sum(map(mul, WITH_MEANING, (1, self.odds, cosine))) >= BAR_WITH_MEANING


def least_share(entry: Entry) -> float:
    """The share of its weight that the search asks for, unless the answer is rare."""
    if not entry.answer.is_evidence:
        return 0.75
    return 0.6 if entry.answer.kind is AnswerKind.NUMBER else 0.35


def compare(a: Entry, b: Entry, added_to_answer: set[str], bank: Bank) -> Likeness | None:
    """None where a rule keeps the two apart."""
    short, long = sorted((a, b), key=lambda entry: (entry.weight, entry.terms, entry.stem))
    in_both = list(filter(set(long.terms).__contains__, short.terms))  # the rarest first
    if not in_both:
        return None
    own_short = _own_terms(short, long)
    alike = set(short.terms).difference(own_short, a.answer.terms, b.answer.terms).union(in_both)
    shared = bank.weight(alike)
    if shared < _LEAST_SHARE * (shared + bank.weight(own_short)):
        return None
    one, other = contrast.sides(
        short.stem, own_short, long.stem, _own_terms(long, short), bank.terms
    )
    answer_says_little = {a.answer.kind, b.answer.kind} != {AnswerKind.TEXT}
    share, share_of_long = (shared / (shared + bank.weight(side.own)) for side in (one, other))
    if not a.answer.is_evidence and share * share_of_long < _LEAST_OF_CLAIM:
        return None
    if contrast.ask_different_things(one, other, answer_says_little):
        return None
    if not a.answer.is_evidence:
        return Likeness(share, None) if contrast.make_one_claim(one, other, bank.terms) else None
    if answer_says_little and contrast.swap_a_word(one, other):
        return None
    rivals, beyond_rivals = bank.rivals(in_both, {*a.answer.terms, *b.answer.terms})
    if rivals and len(alike) == 1 and not one.own and len(other.own) > 1:
        return None  # "Name the composer" is within every question about one
    answers = {a.answer.terms, b.answer.terms}
    held, lacked = _weight_in_units(one, alike, bank), _weight_in_units(one, one.own, bank)
    opening = takewhile(bool, map(eq, one.words, other.words)) if one.own and other.own else ()
    signs = Signs(
        constant=1,
        shared=held / (held + lacked),
        within=not one.own,
        shared_phrases=math.log1p(len(set(_phrases(one)).intersection(_phrases(other)))),
        rivals=math.log1p(rivals),
        beyond_rivals=math.log1p(2 * beyond_rivals / _RARE_TERM),
        own_names=min(_rarest_own_name(one, bank), _rarest_own_name(other, bank)) / _RARE_TERM,
        swapped_name=contrast.swap_a_name(one, other, sides_alike=2),
        other_numbers=contrast.have_other_numbers(one, other),
        same_opening=math.log1p(sum(opening)),
        same_answers=math.log1p(sum(bank.answer_counts[terms] for terms in answers) - 2),
        answer_words=math.log1p(min(map(len, answers))),
        # `Fujita scale` adds nothing to `Fujita` where both stems ask for a scale.
        added_to_answer=math.log1p(len(added_to_answer.difference(in_both))),
        smallness=bank.smallness,
    )
    return Likeness(share, signs)


def _phrases(side: Side) -> Iterator[tuple[str, str]]:
    return pairwise(" ".join(side.words).lower().split())


def _weight_in_units(side: Side, terms: set[str], bank: Bank) -> int:
    """The weight of these terms, where a name of several words weighs as its rarest."""
    total = name = 0
    for term in side.sequence:
        if term not in terms:
            total, name = total + name, 0
        elif term in side.names:
            name = max(name, bank.weights[term])
        else:
            total, name = total + name + bank.weights[term], 0
    return total + name


def _rarest_own_name(side: Side, bank: Bank) -> int:
    return max(map(bank.weights.__getitem__, side.own & side.names), default=0)


def _own_terms(entry: Entry, other: Entry) -> set[str]:
    """The terms that neither the other stem nor an answer has, in any spelling."""
    own = set(entry.terms).difference(other.terms, entry.answer.terms, other.answer.terms)
    # Only long terms have other spellings, and those start alike.
    by_start: dict[str, list[str]] = {}
    for term in own:
        if len(term) > 3:
            by_start.setdefault(term[:2], []).append(term)
    for one in set(other.terms).difference(entry.terms) if by_start else ():
        if one[:2] in by_start:
            own -= {term for term in by_start[one[:2]] if same_root(term, one)}
    return own
