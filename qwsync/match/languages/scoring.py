"""Weigh the evidence: how likely a link is, and how likely its keys differ.

The weights are a logistic regression's, rounded, on the bank that docs/figures.md names.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from qwsync.match.languages.evidence import MEANING, SPELLING, Evidence, Floats, MultilingualBank
from qwsync.match.languages.spelling import Numbers

FOUND = -2.5  # log odds from which a link counts, if no better one takes its place
SURE = -0.5  # from which it is a ground for findings
_PLAIN = 2.0  # from which it shows how much of a language is translated
# The weights hold where this share of a language's questions has a plain link.
_USUAL_SHARE = 0.5
_MOST_CAUTION = 3.0

# A row each for spelling alone, for spelling and meaning, and for meaning alone.
_BY_SPELLING, _BY_BOTH, _BY_MEANING = range(3)
_WEIGHTS = np.array(
    [
        # constant, size gap, numbers clash, shared choices; then each view's stems and choices
        [-13.5, -4.0, -3.0, -2.7, 14.0, 9.0, 0.0, 0.0],
        [-27.0, -3.5, -3.0, -2.5, 4.0, 1.5, 22.0, 9.5],
        [-26.5, -5.0, -4.5, -2.0, 0.0, 0.0, 23.5, 11.0],
    ],
    np.float32,
)
# How much each view counts where choices are paired. A weighted loss of 1 is a finding.
_KEY_WEIGHTS = np.array([[2.5, 0.0], [1.4, 1.4], [0.0, 3.0]], np.float32)
_BATCH = 500  # pairs


def scored_candidates(bank: MultilingualBank) -> Iterator[tuple[float, int, int]]:
    """Each possible link that scores FOUND or more, with the positions of its questions."""
    for language in range(len(bank.spans) - 1):
        asking = np.concatenate(bank.spans[language + 1 :])
        if not bank.has_meanings:
            asking = asking[bank.scripts[bank.languages[asking]] == bank.scripts[language]]
        batches = list(bank.candidates(language, asking)) if len(asking) else []
        if not batches:
            continue
        scores = np.concatenate([_scores(bank, a, b) for a, b in batches])
        a, b = map(np.concatenate, zip(*batches, strict=True))
        scores -= _caution(bank, b[scores >= _PLAIN])[bank.languages[b]]
        kept = scores >= FOUND
        yield from zip(scores[kept].tolist(), a[kept].tolist(), b[kept].tolist(), strict=True)


def _caution(bank: MultilingualBank, plainly_linked: Numbers) -> Floats:
    """By language. Where few questions are plain translations, a faint likeness is chance."""
    linked = np.bincount(bank.languages[np.unique(plainly_linked)], minlength=len(bank.spans))
    shares = linked / np.bincount(bank.languages)
    return np.asarray(_MOST_CAUTION * (1 - shares / _USUAL_SHARE).clip(0), np.float32)


def _methods(bank: MultilingualBank, a: Numbers, b: Numbers) -> Numbers:
    if not bank.has_meanings:
        return np.full(len(a), _BY_SPELLING)
    same_script = bank.scripts[bank.languages[a]] == bank.scripts[bank.languages[b]]
    return np.where(same_script, _BY_BOTH, _BY_MEANING)


def _scores(bank: MultilingualBank, a: Numbers, b: Numbers) -> Floats:
    terms = _terms(bank.evidence(a, b))
    return np.asarray((terms * _WEIGHTS[_methods(bank, a, b), : terms.shape[1]]).sum(axis=1))


def _terms(evidence: Evidence) -> Floats:
    """A row for each pair, in the order of the weights."""
    stems, choices = evidence.stems.clip(0), evidence.choices
    # Choices that many questions have, such as true and false, say little.
    shared = evidence.sharing.clip(0, 2) * choices.mean(axis=0)
    terms = [np.ones(len(shared)), evidence.size_gap, evidence.numbers_clash, shared]
    terms += [np.sqrt(stems[SPELLING]), np.sqrt(choices[SPELLING])]
    if len(stems) > MEANING:
        terms += [stems[MEANING], choices[MEANING]]
    return np.array(terms, np.float32).T


def key_doubts(
    bank: MultilingualBank, groups: Sequence[Sequence[int]]
) -> dict[frozenset[str], float]:
    """For every two questions of a group that have keys. Above 1, they mark different answers."""
    questions = bank.questions
    keyed = ([at for at in group if questions[at].correct_idx is not None] for group in groups)
    pairs = [pair for group in keyed for pair in combinations(group, 2)]
    doubts: list[float] = []
    for start in range(0, len(pairs), _BATCH):
        a, b = np.array(pairs[start : start + _BATCH]).T
        weights = _KEY_WEIGHTS[_methods(bank, a, b), : 1 + bank.has_meanings]
        doubts += bank.key_losses(a, b, weights).tolist()
    refs = (frozenset((questions[a].ref, questions[b].ref)) for a, b in pairs)
    return dict(zip(refs, doubts, strict=True))
