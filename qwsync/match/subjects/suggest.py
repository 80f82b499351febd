"""Propose a subject for a question that has none, and finer ones for one that has broad ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qwsync.core.collector import collector_paused
from qwsync.core.question import Question
from qwsync.core.words import listed
from qwsync.match.subjects.learner import Example, Learner, Matrix, best_and_lead
from qwsync.match.subjects.names import Mention, Names

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

# Most broadly filed questions fit no finer subject, which the filed examples can't show.
_LEAD_FOR_FINER = 0.35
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


class _Suggester:
    def __init__(
        self, questions: Sequence[Question], tree: Mapping[str, Branch], embed: "Embed | None"
    ) -> None:
        self._above = {subject: _ancestors(subject, tree) for subject in tree}
        self._broad = {one for ancestors in self._above.values() for one in ancestors}
        placed = [Example(one, self._finest(one.subjects)) for one in questions]
        self._open = [one for one in placed if self._broad.issuperset(one.subjects)]
        if self._open:
            self._learner = Learner([one for one in placed if one.subjects], embed)
            names = {subject: branch.name for subject, branch in tree.items()}
            self._names = Names(names, (one.stem for one in questions))

    def _finest(self, subjects: Sequence[str]) -> list[str]:
        above = {one for subject in subjects for one in self._above[subject]}
        return [subject for subject in subjects if subject not in above]

    def all(self) -> Iterator[Suggestion]:
        for (question, own), scores in zip(self._open, self._scores(), strict=True):
            learnt = None if scores is None else self._learnt(question, own, scores)
            if learnt:
                yield learnt
            if own:
                for mention in self._names.mentions(question):
                    is_new = not learnt or mention.subject != learnt.subject
                    if is_new and not self._above[mention.subject].isdisjoint(own):
                        yield _named(question, mention)
            elif not learnt and (only := self._only_name(question, scores)):
                yield _named(question, only)

    def _scores(self) -> Iterator[Matrix | None]:
        """For each open question; None where no subject that it could get was learnt."""
        if not self._open:
            return
        learner = self._learner
        teachable = {one for subject in learner.subjects for one in self._above[subject]}
        wanted = [
            bool(learner.subjects) and (not own or not teachable.isdisjoint(own))
            for _, own in self._open
        ]
        known = [
            learner.scores_without_itself(question) if own and is_wanted else None
            for (question, own), is_wanted in zip(self._open, wanted, strict=True)
        ]
        is_new = [one and scores is None for one, scores in zip(wanted, known, strict=True)]
        new = learner.scores([one.question for one, n in zip(self._open, is_new, strict=True) if n])
        for scores, one_is_new in zip(known, is_new, strict=True):
            yield next(new) if one_is_new else scores

    def _learnt(self, question: Question, own: Sequence[str], scores: Matrix) -> Suggestion | None:
        subjects, needed = self._learner.subjects, self._learner.needed_lead
        if own:
            scores = np.where([subject in own for subject in subjects], np.float32(0), scores)
            needed = max(needed, _LEAD_FOR_FINER)
        column, lead = best_and_lead(scores)
        if lead < needed or (own and self._above[subjects[column]].isdisjoint(own)):
            return None
        words = [f"“{word}”" for word in self._learner.telling_words(question, column)]
        reason = "like the questions filed there" + (f", by {listed(words)}" if words else "")
        return Suggestion(question, subjects[column], round(min(0.5 + lead / 2, 1), 3), reason)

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


def _ancestors(subject: str, tree: Mapping[str, Branch]) -> set[str]:
    """A damaged site can have a ring of parents."""
    found: set[str] = set()
    parent = tree[subject].parent
    while parent and parent in tree and parent != subject and parent not in found:
        found.add(parent)
        parent = tree[parent].parent
    return found
