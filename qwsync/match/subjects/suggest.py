"""Propose a subject for a question that has none, and finer ones for one that has broad ones."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from qwsync.core.collector import collector_paused
from qwsync.core.question import Question
from qwsync.core.words import listed
from qwsync.match.subjects.learner import SAFE_LEAD, Example, Learner, Matrix, best_and_lead
from qwsync.match.subjects.names import Mention, Names
from qwsync.match.words import Terms, tokens

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

_LARGE = 30  # questions in a subject
# Scores only order the suggestions. A learnt one has 0.5 and half its lead.
_SCORE_OF_NAME = 0.6
_SCORE_OF_LONG_NAME = 0.7


class Branch(NamedTuple):
    """A subject in the tree. Subjects are known by their slugs."""

    name: str
    parent: str | None = None


class Suggestion(NamedTuple):
    question: Question
    subject: str
    score: float
    reason: str


@collector_paused()
def suggest(
    questions: Sequence[Question], tree: Mapping[str, Branch], embed: "Embed | None" = None
) -> list[Suggestion]:
    """The best first. `tree` has every subject that a question is filed under."""
    return sorted(_Suggester(questions, tree, embed).all(), key=lambda one: -one.score)


class _Unfiled(NamedTuple):
    """A question that may get a subject."""

    question: Question
    own: Sequence[str]
    within: set[str] | None  # the broad subjects that it may go under; None: it has no subject


class _Suggester:
    def __init__(
        self, questions: Sequence[Question], tree: Mapping[str, Branch], embed: "Embed | None"
    ) -> None:
        self._above = {subject: ancestors(subject, tree) for subject in tree}
        placed = [Example(one, self._finest(one.subjects)) for one in questions]
        broad = self._broad(tree, Counter(subject for one in placed for subject in one.subjects))
        self._open = [
            _Unfiled(question, own, {one for subject in own for one in broad[subject]} or None)
            for question, own in placed
            if all(subject in broad for subject in own)
        ]
        self._learner = Learner([one for one in placed if one.subjects and self._open], embed)
        names = {subject: branch.name for subject, branch in tree.items()}
        self._names = Names(names, (one.stem for one in questions if self._open))

    def _finest(self, subjects: Sequence[str]) -> list[str]:
        above = {one for subject in subjects for one in self._above[subject]}
        return [subject for subject in subjects if subject not in above]

    def _broad(self, tree: Mapping[str, Branch], sizes: Counter[str]) -> dict[str, set[str]]:
        """Each broad subject, with those whose descendants are finer than it.

        A subject with children is broad. So is a large one that is named like such a subject, as a
        pack's `Film` is beside a site's `Film & TV`.
        """
        broad = {one: {one} for above in self._above.values() for one in above}
        terms, named = Terms(), defaultdict(set)
        for subject in broad:
            for term in terms.of(tokens(tree[subject].name)):
                named[term].add(subject)
        for subject in [one for one, size in sizes.items() if size >= _LARGE and one not in broad]:
            words = terms.of(tokens(tree[subject].name))
            if twins := {one for term in words for one in named[term]}:
                broad[subject] = twins - {one for twin in twins for one in self._above[twin]}
        return broad

    def _may_get(self, one: _Unfiled, subject: str) -> bool:
        is_below = one.within is None or not one.within.isdisjoint(self._above[subject])
        return is_below and subject not in one.question.subjects

    def all(self) -> Iterator[Suggestion]:
        for one, scores in zip(self._open, self._scores(), strict=True):
            if scores is not None and one.own:
                scores = scores * [subject not in one.own for subject in self._learner.subjects]
            learnt = None if scores is None else self._learnt(one, scores)
            if learnt:
                yield learnt
            if one.within:
                for mention in self._names.mentions(one.question):
                    is_new = not learnt or mention.subject != learnt.subject
                    if is_new and self._may_get(one, mention.subject):
                        yield _named(one.question, mention)
            elif not learnt and (only := self._only_name(one.question, scores)):
                yield _named(one.question, only)

    def _scores(self) -> Iterator[Matrix | None]:
        """For each open question; None where no subject that it could get was learnt."""
        learner = self._learner
        taught = {one for subject in learner.subjects for one in self._above[subject]}
        wanted = [
            learner.needed_lead < math.inf and (within is None or not within.isdisjoint(taught))
            for _, _, within in self._open
        ]
        scores = learner.scores([one.question for one in compress(self._open, wanted)])
        return (next(scores) if is_wanted else None for is_wanted in wanted)

    def _learnt(self, one: _Unfiled, scores: Matrix) -> Suggestion | None:
        subjects, needed = self._learner.subjects, self._learner.needed_lead
        if one.own:
            needed = max(needed, SAFE_LEAD)  # most such questions fit no finer subject
        column, lead = best_and_lead(scores)
        if lead < needed or not self._may_get(one, subjects[column]):
            return None
        words = [f"“{word}”" for word in self._learner.telling_words(one.question, column)]
        reason = "like the questions filed there" + (f", by {listed(words)}" if words else "")
        return Suggestion(one.question, subjects[column], round(min(0.5 + lead / 2, 1), 3), reason)

    def _only_name(self, question: Question, scores: Matrix | None) -> Mention | None:
        """With no subject to go by, a name counts if it is the only one, its subject was too small
        to learn, and the learner's best guess is in the same part of the tree."""
        mentions = self._names.mentions(question)
        if len(mentions) != 1 or (subject := mentions[0].subject) in self._learner.subjects:
            return None
        if scores is None or not self._above[subject]:
            return mentions[0]
        guess = self._learner.subjects[int(scores.argmax())]
        return (
            None if self._above[subject].isdisjoint({guess, *self._above[guess]}) else mentions[0]
        )


def _named(question: Question, mention: Mention) -> Suggestion:
    reason = f"its {'answer is' if mention.in_answer else 'stem has'} “{mention.words}”"
    score = _SCORE_OF_LONG_NAME if " " in mention.words else _SCORE_OF_NAME
    return Suggestion(question, mention.subject, score, reason)


def ancestors(subject: str, tree: Mapping[str, Branch]) -> set[str]:
    """A damaged site can have a ring of parents."""
    found: set[str] = set()
    parent = tree[subject].parent
    while parent and parent in tree and parent != subject and parent not in found:
        found.add(parent)
        parent = tree[parent].parent
    return found
