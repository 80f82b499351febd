"""Learn subjects from filed questions, by ridge regression on their words and, if asked, meanings.

It is solved over the examples and not over the words. That needs only numpy, and tells what each
example would be taken for had it been left out, from which the learner knows when to be silent.
"""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qwsync.core.question import Question
from qwsync.match.keys import text_key
from qwsync.match.words import Terms, tokens

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

# A subject is learnt from at least this many questions.
LEAST_EXAMPLES = 5
# The work grows with the cube of this. Past it, the largest subjects give up examples.
MOST_EXAMPLES = 5000
# The share of guesses that must be right, among the examples that were left out in turn.
AIM = 0.91
AIM_WITH_MEANING = 0.92
# However well the examples do, a question like none of them gets no guess.
_LEAST_LEAD = 0.2
# This lead is asked for where the examples can't show how little would do.
SAFE_LEAD = 0.35
_RIDGE = 0.4
_MEANING = 1.5  # the weight of the squared cosine, beside 1 for the words
_BLOCK = 2000  # questions or features that are in one matrix at a time

Matrix = NDArray[np.float32]
_Vector = tuple[NDArray[np.intp], Matrix]  # features and their values, of length 1


class Example(NamedTuple):
    question: Question
    subjects: Sequence[str]


class Learner:
    def __init__(self, filed: Sequence[Example], embed: "Embed | None") -> None:
        self._embed, self._terms = embed, Terms()
        examples = _chosen(filed)
        counts = Counter(subject for one in examples.values() for subject in one.subjects)
        learnt = sorted(subject for subject, count in counts.items() if count >= LEAST_EXAMPLES)
        # One subject alone can't be told from anything.
        self.subjects = learnt if len(counts) > 1 else []
        # How far the best subject must be ahead of the next.
        self.needed_lead = math.inf
        if self.subjects:
            self._row_of = {key: row for row, key in enumerate(examples)}
            self._fit(list(examples.values()))

    def scores(self, questions: Sequence[Question]) -> Iterator[Matrix]:
        """For each question a score for each of `subjects`: near 1 if it belongs, 0 if not.

        A filed question that is an example is scored as if it had been left out.
        """
        for start in range(0, len(questions), _BLOCK):
            some = questions[start : start + _BLOCK]
            rows = [self._row_of.get(_key(one)) if one.subjects else None for one in some]
            new = iter(self._of_new([q for q, row in zip(some, rows, strict=True) if row is None]))
            yield from (next(new) if row is None else self._left_out[row] for row in rows)

    def _of_new(self, questions: list[Question]) -> Matrix:
        vectors = (self._vector(self._features(question)) for question in questions)
        scores = np.array([values @ self._weights[features] for features, values in vectors])
        if self._embed and questions:
            scores += self._in_meaning(self._embed(list(map(_text, questions)))) @ self._shares
        return scores

    def telling_words(self, question: Question, column: int) -> list[str]:
        """Up to three of its words that speak most for a subject."""
        words = {self._terms[word]: word for word in tokens(_text(question))}
        known = (term for term in words if term in self._number_of)
        weights = {term: float(self._weights[self._number_of[term], column]) for term in known}
        best = sorted(weights, key=weights.__getitem__, reverse=True)[:3]
        return [words[term] for term in best if weights[term] > 0]

    def _fit(self, examples: list[Example]) -> None:
        bags = [self._features(one.question) for one in examples]
        counts = Counter(feature for bag in bags for feature in bag)
        # A feature of one example links it to no other, so it is kept only if it is a word.
        kept = [one for one, count in counts.items() if count > 1 or one.isalnum()]
        self._number_of = {feature: number for number, feature in enumerate(kept)}
        self._highest_rarity = 1 + math.log(len(bags))
        self._rarity = (self._highest_rarity - np.log([counts[one] for one in kept])).astype("f")
        vectors = list(map(self._vector, bags))
        del bags, counts

        likeness = _products(vectors, len(kept))
        if self._embed:
            self._meanings = self._embed([_text(one.question) for one in examples])
            likeness += self._in_meaning(self._meanings)
        likeness[np.diag_indices_from(likeness)] = 1 + _MEANING * bool(self._embed) + _RIDGE
        inverse = _inverse(likeness)
        del likeness
        truth = np.array([[s in one.subjects for s in self.subjects] for one in examples], "f")
        self._shares = inverse @ truth
        self._left_out: Matrix = truth - self._shares / inverse.diagonal()[:, np.newaxis]
        del inverse
        aim = AIM_WITH_MEANING if self._embed else AIM
        self.needed_lead = _needed_lead(self._left_out, truth, aim)
        self._weights = np.zeros((len(kept), len(self.subjects)), np.float32)
        for (features, values), share in zip(vectors, self._shares, strict=True):
            self._weights[features] += np.outer(values, share)

    def _features(self, question: Question) -> list[str]:
        """Each term and the ends of each word; of the stem, also its terms and pairs of words."""
        stem, choices = tokens(question.stem), tokens(" ".join(question.choices))
        words = [word.lower() for word in (*stem, *choices)]
        in_stem = self._terms.of(stem)
        features = in_stem | self._terms.of(choices)
        features.update([f"?{term}" for term in in_stem])
        features.update([f"<{word[:4]}" for word in words], [f"{word[-3:]}>" for word in words])
        features.update(map(" ".join, pairwise(words[: len(stem)])))
        return sorted(features)

    def _vector(self, features: list[str]) -> _Vector:
        known = np.array([n for n in map(self._number_of.get, features) if n is not None], np.intp)
        values = self._rarity[known]
        unknown = (len(features) - len(known)) * self._highest_rarity**2
        return known, values / np.float32(math.sqrt(values @ values + unknown) or 1)

    def _in_meaning(self, meanings: Matrix) -> Matrix:
        """How like each example each of these is."""
        likeness: Matrix = _MEANING * np.square(meanings @ self._meanings.T)
        return likeness


def _text(question: Question) -> str:
    return f"{question.stem} {', '.join(sorted(question.choices))}"


def _key(question: Question) -> str:
    return text_key(f"{question.stem} {question.answer}")


def _chosen(filed: Sequence[Example]) -> dict[str, Example]:
    """Each question once, since a copy would vouch for it. The subjects take turns."""
    distinct: dict[str, Example] = {}
    for question, subjects in filed:
        first = distinct.setdefault(key := _key(question), Example(question, ()))
        distinct[key] = Example(first.question, sorted({*first.subjects, *subjects}))
    taken: Counter[str] = Counter()
    turns: dict[int, list[str]] = defaultdict(list)
    # The order of a checksum is no file's order, and is the same in every run.
    for key in sorted(distinct, key=lambda key: (zlib.crc32(key.encode(errors="replace")), key)):
        rarest = min(distinct[key].subjects, key=taken.__getitem__)
        turns[taken[rarest]].append(key)
        taken[rarest] += 1
    keys = [key for turn in sorted(turns) for key in turns[turn]]
    return {key: distinct[key] for key in keys[:MOST_EXAMPLES]}


def _products(vectors: list[_Vector], width: int) -> Matrix:
    """Of each vector with each. Common features go through a dense matrix, and rare ones singly."""
    size = len(vectors)
    rows = np.repeat(np.arange(size), [len(features) for features, _ in vectors])
    features, values = map(np.concatenate, zip(*vectors, strict=True))
    holders = np.bincount(features, minlength=width)
    is_common = holders > size // 50
    products = np.zeros((size, size), np.float32)
    columns = np.where(is_common, np.cumsum(is_common) - 1, -1)[features]
    for start in range(0, is_common.sum(), _BLOCK):
        inside = (columns >= start) & (columns < start + _BLOCK)
        dense = np.zeros((size, _BLOCK), np.float32)
        dense[rows[inside], columns[inside] - start] = values[inside]
        products += dense @ dense.T
    order, ends = np.argsort(features), np.cumsum(holders)
    for feature in np.flatnonzero((holders > 1) & ~is_common):
        held = order[ends[feature] - holders[feature] : ends[feature]]
        products[rows[held, np.newaxis], rows[held]] += values[held, np.newaxis] * values[held]
    return products


def _inverse(matrix: Matrix) -> Matrix:
    """Of a symmetric matrix, by halves. numpy's own takes several times the time and memory."""
    half = len(matrix) // 2
    if half < 100:
        return np.linalg.inv(matrix).astype(np.float32)
    first, across = _inverse(matrix[:half, :half]), matrix[:half, half:]
    solved = first @ across
    second = _inverse(matrix[half:, half:] - across.T @ solved)
    corner = -solved @ second
    return np.block([[first - corner @ solved.T, corner], [corner.T, second]])


def best_and_lead(scores: Matrix) -> tuple[int, float]:
    """The column of the best score, and how far it is ahead of the next and of 0."""
    best = int(scores.argmax())
    return best, float(scores[best] - np.delete(scores, best).max(initial=0))


def _needed_lead(scores: Matrix, truth: Matrix, aim: float) -> float:
    """The least lead at which the guesses reach the aim, even if two more were wrong."""
    best, leads = map(np.array, zip(*map(best_and_lead, scores), strict=True))
    surest_first = np.argsort(-leads)
    right = np.cumsum(truth[surest_first, best[surest_first]])
    enough = np.flatnonzero(right >= aim * (np.arange(1, len(right) + 1) + 2))
    if not len(enough):
        return math.inf
    lead = float(leads[surest_first[enough[-1]]])
    return max(min(lead, SAFE_LEAD) if enough[-1] == len(right) - 1 else lead, _LEAST_LEAD)
