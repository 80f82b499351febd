"""What the parts of the matcher hand to each other."""

from typing import Literal, NamedTuple

Relation = Literal["duplicate", "conflict", "near", "same_stem"]

# A question is paired with at most this many earlier ones as near, and as many in conflict.
MOST_PAIRS = 10


class Link(NamedTuple):
    earlier: int  # positions in the list of questions
    later: int
    relation: Relation
    score: float
    reason: str
