"""A list of questions as the near search sees it: terms, their weights, and a bar for each."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from qwsync.core.question import Question
from qwsync.match.answers import Answer, Kind, read_answer
from qwsync.match.duplicates import language
from qwsync.match.tuning import BAR, BAR_PER_DOUBLING, BAR_WITHOUT_EVIDENCE
from qwsync.match.words import NEGATION, Terms, tokens

Copies = Mapping[int, list[int]]  # the members of each group of duplicates, by its first

# A small bank says little about what is rare, so it is weighed as a part of one this large.
_SMALLEST_BANK = 50_000
# In a bank of that size, a number counts as the answer of at least the first many questions, and
# no answer as that of more than the second.
_NUMBER_COUNT, _MOST_COUNT = 32, 512


@dataclass(slots=True, eq=False)
class Entry:
    """A question, or a group of duplicates."""

    at: int  # its position in the list of questions
    lang: str
    stem: str
    answer: Answer
    terms: tuple[str, ...]  # rarest first
    weight: int = 0
    bar: float = 1.0  # the share of the shorter stem that a near pair has in common


class Bank:
    def __init__(self, questions: Sequence[Question], copies: Copies) -> None:
        self.terms = Terms()
        self.entries = list(self._read(questions, copies))
        size = max(len(self.entries), _SMALLEST_BANK)
        counts = Counter(term for entry in self.entries for term in entry.terms)
        # Inverse document frequencies, as whole numbers so that a sum doesn't depend on its order.
        self.weights = {term: round(100 * math.log(2 * size / n)) for term, n in counts.items()}
        answers = Counter(entry.answer.terms for entry in self.entries)
        for entry in self.entries:
            rarest_first = sorted(entry.terms, key=self.weights.__getitem__, reverse=True)
            entry.terms = tuple(rarest_first)
            entry.weight = self.weight(entry.terms)
            entry.bar = _bar(entry.answer, answers[entry.answer.terms] * _SMALLEST_BANK / size)

    def weight(self, terms: Iterable[str]) -> int:
        return sum(map(self.weights.__getitem__, terms))

    def _read(self, questions: Sequence[Question], copies: Copies) -> Iterator[Entry]:
        later_copies = {at for members in copies.values() for at in members[1:]}
        answers: dict[str, Answer] = {}
        for at, question in enumerate(questions):
            stem, answer = question.stem, question.answer
            if answer is None or at in later_copies:
                continue
            if at in copies:  # one wording stands for the group, whichever member is first
                stem, answer = min((questions[n].stem, questions[n].answer or "") for n in copies[at])
            if answer not in answers:
                answers[answer] = read_answer(answer, self.terms)
            found = self.terms.of(tokens(stem))
            found.discard(NEGATION)
            if found:
                yield Entry(at, language(question), stem, answers[answer], tuple(sorted(found)))


def _bar(answer: Answer, count: float) -> float:
    """The commoner an answer, the less it says, and the more the stems must have in common."""
    if not answer.is_evidence:
        return BAR_WITHOUT_EVIDENCE
    least = _NUMBER_COUNT if answer.kind is Kind.NUMBER else 2
    return BAR + BAR_PER_DOUBLING * math.log2(min(max(count, least), _MOST_COUNT) / 2)
