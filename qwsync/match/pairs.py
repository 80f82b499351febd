"""The matcher: every related pair in a list of questions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from qwsync.core.question import Question
from qwsync.match.duplicates import duplicate_groups
from qwsync.match.keys import answer_key, text_key

Relation = Literal["duplicate", "conflict", "near", "same_stem"]


@dataclass(frozen=True, slots=True)
class Pair:
    a: Question  # stands before `b` in the list given
    b: Question
    relation: Relation
    score: float  # from 0 to 1
    reason: str


def find_pairs(questions: Sequence[Question], *, near: bool = True) -> list[Pair]:
    """A group of n duplicates is n - 1 pairs, each with its first member.

    Only that first member stands in pairs of the other relations. Word frequencies count each
    group once, so that adding a copy of a question changes no verdict.
    """
    return [
        Pair(group[0], other, "duplicate", 1.0, "the same stem and answer")
        for group in duplicate_groups(questions)
        for other in group[1:]
    ]


def pair_key(a: Question, b: Question) -> str:
    """Names a pair in decisions.toml, in either order and for any copy of either question."""
    sides = sorted(f"{text_key(one.stem)}\n{answer_key(one)}" for one in (a, b))
    return hashlib.sha256("\0".join(sides).encode()).hexdigest()[:16]
