"""The matcher: every related pair in a list of questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from qwsync.core.collector import collector_paused
from qwsync.core.progress import working
from qwsync.core.question import Question
from qwsync.decisions import verdict_key
from qwsync.match.duplicates import Match, conflicts, duplicates, groups_by_stem, shared_stems
from qwsync.match.duplicates import Relation as Relation
from qwsync.match.keys import answer_key, text_key

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed
# A command whose job is something else looks for near pairs only among so many questions.
MOST_COMPARED_IN_PASSING = 10_000


@dataclass(frozen=True, slots=True)
class Pair:
    a: Question  # stands before `b` in the list given
    b: Question
    relation: Relation
    score: float  # from 0 to 1
    reason: str


@working("Comparing questions")
@collector_paused()
def find_pairs(
    questions: Sequence[Question], *, near: bool = True, embed: "Embed | None" = None
) -> list[Pair]:
    """A group of n duplicates is n - 1 pairs, each with its first member.

    Only that first member stands in pairs of the other relations. Word frequencies count each
    group once, so that adding a copy of a question changes no verdict.

    A question is paired with at most ten earlier ones as `near`, ten as `conflict` and one as
    `same_stem`. Short of those limits, the order of the list decides only which of two is `a`.
    Pairs are in the order of `b`, then `a`.
    """
    by_stem = list(groups_by_stem(questions))
    searches = [*map(duplicates, by_stem), *map(conflicts, by_stem)]
    if near:
        from qwsync.match.near import near_links

        groups = chain.from_iterable(by_stem)
        copies = {group.first: group.members for group in groups if len(group.members) > 1}
        searches.append(near_links(questions, copies, embed))
    searches += map(shared_stems, by_stem)

    # Two questions have one relation: the first that was found.
    links: dict[tuple[int, int], Match] = {}
    for link in chain.from_iterable(searches):
        links.setdefault((link.later, link.earlier), link)
    return [
        Pair(questions[link.earlier], questions[link.later], link.relation, link.score, link.reason)
        for _, link in sorted(links.items())
    ]


def pair_key(a: Question, b: Question) -> str:
    """Names a pair in decisions.toml, in either order and for any copy of either question."""
    return verdict_key(*sorted(map(_wording, (a, b))))


def wording_key(question: Question) -> str:
    """Names one side of a pair."""
    return verdict_key(_wording(question))


def _wording(question: Question) -> str:
    return f"{text_key(question.stem)}\n{answer_key(question) or ''}"
