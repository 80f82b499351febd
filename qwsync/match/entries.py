"""A list of questions as the near search sees it: their terms, and how rare each term is."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from qwsync.core.question import Question
from qwsync.match.answers import Answer, read_answer
from qwsync.match.duplicates import language
from qwsync.match.words import NEGATION, Terms, tokens

Copies = Mapping[int, list[int]]  # the members of each group of duplicates, by its first

# A small bank says little about what is rare, so it is weighed as a part of one this large.
_FULL_SIZE = 50_000
# A term in more stems than this is taken to have rivals without a search, which bounds the work.
_MOST_SEARCHED = 500


@dataclass(slots=True, eq=False)
class Entry:
    """A question, or a group of duplicates."""

    at: int  # its position in the list of questions
    lang: str
    stem: str
    answer: Answer
    terms: tuple[str, ...]  # rarest first
    weight: int = 0


class Bank:
    def __init__(self, questions: Sequence[Question], copies: Copies) -> None:
        self.terms = Terms()
        self.entries = list(self._read(questions, copies))
        self._holders: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for term in entry.terms:
                self._holders[term].append(entry)
        size = max(len(self.entries), _FULL_SIZE)
        self.weights = {term: _weight(len(held) / size) for term, held in self._holders.items()}
        for entry in self.entries:
            entry.terms = tuple(sorted(entry.terms, key=self.weights.__getitem__, reverse=True))
            entry.weight = self.weight(entry.terms)
        # From 1 for a single question to 0 at full size: how little it means to find no rival.
        self.smallness = 1 - math.log(len(self.entries) or 1, size)

    def weight(self, terms: Iterable[str]) -> int:
        return sum(map(self.weights.__getitem__, terms))

    def has_rival(self, terms: set[str], answer_terms: set[str]) -> bool:
        """Whether a question with all these terms has another answer."""
        holders = min((self._holders[term] for term in terms), key=len)
        return len(holders) > _MOST_SEARCHED or any(
            terms.issubset(entry.terms) and answer_terms.isdisjoint(entry.answer.terms)
            for entry in holders
        )

    def _read(self, questions: Sequence[Question], copies: Copies) -> Iterator[Entry]:
        later_copies = {at for members in copies.values() for at in members[1:]}
        answers: dict[str, Answer] = {}
        for at, question in enumerate(questions):
            stem, answer = question.stem, question.answer
            if not answer or at in later_copies:
                continue
            if at in copies:  # one wording stands for the group, whichever member is first
                members = (questions[member] for member in copies[at])
                stem, answer = min((one.stem, one.answer or answer) for one in members)
            if answer not in answers:
                answers[answer] = read_answer(answer, self.terms)
            found = self.terms.of(tokens(stem))
            found.discard(NEGATION)
            if found:
                yield Entry(at, language(question), stem, answers[answer], tuple(sorted(found)))


def _weight(share_of_stems: float) -> int:
    """Inverse document frequency, with a floor for terms in more than one stem of about sixty.

    It is a whole number so that a sum doesn't depend on its order.
    """
    return max(round(-100 * math.log(20 * share_of_stems)), 120)
