"""A player who never reads a stem: a conditional logit over the looks of the choices."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from qwsync.core.question import Question
from qwsync.core.report import NotEvaluated
from qwsync.screens import english
from qwsync.screens.flaws.numbers import may_have_numbers, quantity
from qwsync.screens.leaks.features import ChoiceGroups, Floats, Ints, Measured

MIN_ITEMS = 100
_FOLDS = 5
_PLACES = 8  # later ones share one weight
_RIDGE = 1.0
_MOST_STEPS = 50
_ROWS_AT_ONCE = 4096


def guesser_score(measured: Measured) -> float | NotEvaluated:
    """The share of keys found in questions that the guesser did not learn from."""
    if len(measured.questions) < MIN_ITEMS:
        return NotEvaluated(f"the guesser needs {MIN_ITEMS} questions of one language")
    folds = _folds(measured.questions)
    if folds.max() < _FOLDS - 1:
        return NotEvaluated(f"the guesser needs {_FOLDS} different sets of choices")
    layout, looks = measured.layout, _looks(measured)
    found = 0.0
    for held_out in (folds == fold for fold in range(_FOLDS)):
        weights = _fit(looks, layout, (~held_out).astype(float))
        # Rounded, so that choices that look the same tie.
        picks = layout.picks(np.round(looks @ weights, 9))
        found += layout.of_keys(picks)[held_out].sum()
    return float(found / len(folds))


def _folds(questions: Sequence[Question]) -> Ints:
    """Equal sets of choices share a fold, whatever the order of the questions."""
    digests = []
    for question in questions:
        choices = "\n".join(sorted(choice.strip().casefold() for choice in question.choices))
        digests.append(zlib.crc32(choices.encode(errors="replace")))
    return np.unique(digests, return_inverse=True)[1] % _FOLDS


def _looks(measured: Measured) -> Floats:
    """A row for each choice. Only its differences from the question's other rows matter."""
    layout = measured.layout
    values = {feature.name: column for feature, column in measured.values.items()}
    chars = values["chars"]
    places = (np.arange(len(chars)) - np.repeat(layout.starts, layout.sizes)).clip(max=_PLACES)
    has_order = np.repeat(layout.ordered, layout.sizes)
    middle = [flag for one in measured.questions for flag in _middle_numbers(one, measured.lang)]
    columns = [
        np.log1p(chars),
        layout.picks(chars),
        layout.picks(-chars),
        measured.overlap,
        np.array(middle),
        values["digit"],
        *((places == place) & has_order for place in range(1, places.max() + 1)),
    ]
    if measured.lang == english.ENGLISH:
        terms_of = lru_cache(1 << 15)(_terms)
        terms = (terms_of(choice) for one in measured.questions for choice in one.choices)
        columns += list(np.fromiter(chain.from_iterable(terms), bool).reshape(len(chars), -1).T)
    looks, width = np.empty((len(chars), len(columns)), order="F"), 0
    while columns:
        looks[:, width] = layout.centred(columns.pop(0).astype(float))
        width += bool(looks[:, width].any())  # what never differs in a question gets no weight
    return looks[:, :width]


def _middle_numbers(question: Question, lang: str | None) -> list[bool]:
    """Which choices are a number between two others. All must be numbers."""
    if not may_have_numbers(question):
        return [False] * len(question.choices)
    values = []
    for choice in question.choices:
        number = quantity(choice, lang)
        if number is None:
            return [False] * len(question.choices)
        values.append(float(number.value))
    lowest, highest = min(values), max(values)
    return [lowest < value < highest for value in values]


def _terms(choice: str) -> tuple[bool, bool, bool, bool]:
    is_all, is_none = english.says_all(choice), english.says_none(choice)
    words = () if is_all or is_none else english.words_of(choice.lower())
    return (
        is_all,
        is_none,
        not english.ABSOLUTE_TERMS.isdisjoint(words),
        not english.VAGUE_TERMS.isdisjoint(words),
    )


def _fit(looks: Floats, layout: ChoiceGroups, counts: Floats) -> Floats:
    """Newton's method on the questions whose count is 1, halving any step that overshoots."""
    weights = np.zeros(looks.shape[1])
    loss, chances = _loss(weights, looks, layout, counts)
    keys, choice_counts = counts @ layout.of_keys(looks), layout.spread(counts)
    for _ in range(_MOST_STEPS):
        shares = chances * choice_counts
        expected = np.array([layout.total(column * shares) for column in looks.T])
        expected = expected.reshape(len(weights), len(counts)).T
        slope = expected.sum(axis=0) - keys + _RIDGE * weights
        curvature = (
            _second_moments(looks, shares) - expected.T @ expected + _RIDGE * np.eye(len(weights))
        )
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-3:
            break
        while (tried := _loss(weights - step, looks, layout, counts))[0] > loss:
            step /= 2
        weights = weights - step
        loss, chances = tried
    return weights


def _second_moments(looks: Floats, shares: Floats) -> Floats:
    """A few rows at a time, so that no second array as large as `looks` is needed."""
    moments = np.zeros((looks.shape[1],) * 2)
    for start in range(0, len(looks), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        moments += (looks[rows].T * shares[rows]) @ looks[rows]
    return moments


def _loss(
    weights: Floats, looks: Floats, layout: ChoiceGroups, counts: Floats
) -> tuple[float, Floats]:
    """The penalised negative log-likelihood, and the chance given to each choice."""
    appeal = looks @ weights
    appeal -= layout.spread(layout.highest(appeal))
    odds = np.exp(appeal)
    totals = layout.total(odds)
    loss = counts @ (np.log(totals) - layout.of_keys(appeal)) + _RIDGE * weights @ weights / 2
    return float(loss), odds / layout.spread(totals)
