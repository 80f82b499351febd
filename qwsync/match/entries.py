"""Questions as the search for near pairs sees them: answers, terms, and how rare each term is."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice, product

from rapidfuzz.distance import OSA

from qwsync.core.question import Question
from qwsync.match.duplicates import language
from qwsync.match.keys import TRUTH_VALUES, is_about_choices, text_key
from qwsync.match.words import (
    NEGATION,
    Terms,
    abbreviated,
    formulas,
    spelled_alike,
    tokens,
)

Copies = Mapping[int, list[int]]  # the members of each group of duplicates, by its first

# A small bank says little about what is rare, so it is weighed as a part of one this large.
_FULL_SIZE = 50_000
# A term in more stems than this is taken to have rivals without a search, which bounds the work.
_MOST_SEARCHED = 500
_MOST_RIVALS = 30

_NUMERAL = re.compile(r"\d.*|[ivx]+")
_LIST = re.compile(r"\s(?:and|or|und|et|&)\s|,\s.*,\s")


class AnswerKind(Enum):
    """How strongly an equal answer suggests that two questions ask the same."""

    TEXT = auto()
    NUMBER = auto()  # weakly
    TRUTH = auto()  # not at all
    ABOUT_CHOICES = auto()  # not at all, unless the choices agree


@dataclass(slots=True)
class AnswerTerms:
    text: str
    key: str
    terms: tuple[str, ...]  # sorted, and never empty
    kind: AnswerKind

    @property
    def is_evidence(self) -> bool:
        return self.kind in (AnswerKind.TEXT, AnswerKind.NUMBER)


def _read_answer(text: str, terms: Terms) -> AnswerTerms:
    key = text_key(text) or text
    if key in TRUTH_VALUES:
        return AnswerTerms(text, key, (f"={TRUTH_VALUES[key]}",), AnswerKind.TRUTH)
    if is_about_choices(key):
        return AnswerTerms(text, key, (f"={key[:3]}",), AnswerKind.ABOUT_CHOICES)
    found = tuple(sorted(terms.of(tokens(text)) | formulas(text))) or (key,)
    is_number = not [term for term in found if term[0].isalpha()]
    return AnswerTerms(text, key, found, AnswerKind.NUMBER if is_number else AnswerKind.TEXT)


def added_terms(a: AnswerTerms, b: AnswerTerms) -> set[str] | None:
    """What the longer answer adds (`Indian` to `Rupee`), or None if the two disagree."""
    if a.terms == b.terms or a.key == b.key:
        return set()
    if not (a.is_evidence and b.is_evidence):
        return None
    only_a, only_b = set(a.terms).difference(b.terms), set(b.terms).difference(a.terms)
    slips = {term for two in product(only_a, only_b) if spelled_alike(*two) for term in two}
    rest_a, rest_b = only_a - slips, only_b - slips
    added = rest_a | rest_b
    if len(rest_a) == len(a.terms):
        return set() if _abbreviates(a, b) or _abbreviates(b, a) else None
    if NEGATION in added or formulas(a.text) != formulas(b.text):
        return None
    if rest_a and rest_b:
        if _misspelled(a, rest_a, b, rest_b):
            return set()
        return added if _mostly_alike(a, rest_a, b, rest_b) else None
    longer, shorter = (a, b) if rest_a else (b, a)
    if added and _LIST.search(longer.text) and len(shorter.terms) <= len(added):
        return None  # `Red` is not `Red and blue`
    if shorter.kind is AnswerKind.NUMBER and any(term[0].isdigit() for term in added):
        return None  # `2000` is not `1923-2000`
    return added


def _abbreviates(a: AnswerTerms, b: AnswerTerms) -> bool:
    """`FDR` and `Franklin D. Roosevelt`."""
    return a.text.isupper() and len(abbreviated(tokens(a.text), tokens(b.text))) > len(b.terms)


def _misspelled(a: AnswerTerms, rest_a: set[str], b: AnswerTerms, rest_b: set[str]) -> bool:
    """Beside a word that agrees, a name may be off by two letters: `Grover Cleavland`."""
    one, other = min(rest_a), min(rest_b)
    is_word = min(len(one), len(other)) > 3 and (one + other).isalpha() and one[:2] == other[:2]
    return is_word and OSA.distance(a.key, b.key, score_cutoff=2) <= 2


def _mostly_alike(a: AnswerTerms, rest_a: set[str], b: AnswerTerms, rest_b: set[str]) -> bool:
    """`El Paso, TX` and `El Paso, Texas`, but no two lists, and no two numbers."""
    shared = len(a.terms) - len(rest_a)
    if shared < 2 * min(len(rest_a), len(rest_b)) or _LIST.search(a.text) or _LIST.search(b.text):
        return False
    return not any(_NUMERAL.fullmatch(term) for term in rest_a | rest_b)


@dataclass(slots=True, eq=False)
class Entry:
    """A question, or a group of duplicates."""

    at: int  # its position in the list of questions
    lang: str
    stem: str
    answer: AnswerTerms
    terms: tuple[str, ...]  # rarest first
    weight: int = 0


def holders_of_terms(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    holders: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for term in entry.terms:
            holders[term].append(entry)
    return holders


class Bank:
    def __init__(self, questions: Sequence[Question], copies: Copies) -> None:
        self.terms = Terms()
        self.entries = list(self._read(questions, copies))
        holders = holders_of_terms(self.entries)
        size = max(len(self.entries), _FULL_SIZE)
        self.weights = {term: _weight(len(held) / size) for term, held in holders.items()}
        self._holders = {
            term: held for term, held in holders.items() if len(held) <= _MOST_SEARCHED
        }
        del holders
        weight_of = self.weights.__getitem__
        for entry in self.entries:
            entry.terms = tuple(sorted(entry.terms, key=weight_of, reverse=True))
            entry.weight = sum(map(weight_of, entry.terms))
        self.answer_counts = Counter(entry.answer.terms for entry in self.entries)
        # 1 for a single question, 0 at full size.
        self.smallness = 1 - math.log(len(self.entries) or 1, size)

    def weight(self, terms: Iterable[str]) -> int:
        return sum(map(self.weights.__getitem__, terms))

    def rivals(self, terms: list[str], answer_terms: set[str]) -> tuple[int, int]:
        """How many questions, up to a few, have all these terms and another answer; and the weight
        of the terms that the closest such question lacks. The terms come rarest first."""
        if terms[0] not in self._holders:
            return _MOST_RIVALS, 0
        rivals, is_rival, lacked = self._holders[terms[0]], answer_terms.isdisjoint, 0
        if not any(is_rival(one.answer.terms) for one in rivals):
            return 0, self.weight(terms)
        for term in terms[1:]:
            holders = self._holders.get(term)
            if holders and len(holders) < 4 * len(rivals):  # then this is the quicker way
                closer = list(set(rivals).intersection(holders))
            else:
                closer = [one for one in rivals if term in one.terms]
            if any(is_rival(one.answer.terms) for one in closer):
                rivals = closer
            else:
                lacked += self.weights[term]
        if lacked:
            return 0, lacked
        found = (one for one in rivals if is_rival(one.answer.terms))
        return len(list(islice(found, _MOST_RIVALS))), 0

    def _read(self, questions: Sequence[Question], copies: Copies) -> Iterator[Entry]:
        later_copies = {at for members in copies.values() for at in members[1:]}
        answers: dict[str, AnswerTerms] = {}
        for at, question in enumerate(questions):
            stem, answer = question.stem, question.answer
            if not answer or at in later_copies:
                continue
            if at in copies:  # one wording stands for the group, whichever member is first
                members = (questions[member] for member in copies[at])
                stem, answer = min((one.stem, one.answer or answer) for one in members)
            if answer not in answers:
                answers[answer] = _read_answer(answer, self.terms)
            found = self.terms.of(tokens(stem))
            found.discard(NEGATION)
            if found:
                yield Entry(at, language(question), stem, answers[answer], tuple(sorted(found)))


def _weight(share_of_stems: float) -> int:
    """Inverse document frequency, with a floor for terms in more than one stem of about sixty.

    It is a whole number so that a sum doesn't depend on its order.
    """
    return max(round(-100 * math.log(20 * share_of_stems)), 120)
