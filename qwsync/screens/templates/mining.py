"""Find wording that recurs under unrelated prompts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qwsync.core.words import excerpt
from qwsync.screens.templates.pieces import Piece
from qwsync.screens.templates.texts import Text, Tokens, runs_of, tokens_of

RUN = 6  # tokens
LEAST_PROMPTS = 3
MOST_PHRASES = 500  # of one kind

_MOST_CANDIDATES = 4 * MOST_PHRASES


@dataclass(frozen=True, slots=True)
class Phrase:
    tokens: Tokens
    prompts: int  # each run that it was joined from occurs under at least this many
    example: Text

    @property
    def wording(self) -> str:
        return " ".join(self.tokens)

    @property
    def piece(self) -> Piece:
        return Piece(self.tokens, f'mined phrase "{excerpt(self.wording, 60)}"')


def mine(texts: Sequence[Text]) -> dict[str, list[Phrase]]:
    """Each kind's phrases, the most frequent first."""
    kinds: dict[str, list[Text]] = defaultdict(list)
    for text in texts:
        if len(text.tokens) >= RUN:
            kinds[text.kind].append(text)
    return {kind: _mine_kind(members) for kind, members in kinds.items()}


def _mine_kind(texts: Sequence[Text]) -> list[Phrase]:
    phrases: dict[Tokens, Phrase] = {}
    times: Counter[Tokens] = Counter()
    for text, spread in zip(texts, _spreads(texts), strict=True):
        for phrase in _joined(text, spread):
            phrases.setdefault(phrase.tokens, phrase)
            times[phrase.tokens] += 1
    ranked = sorted(phrases.values(), key=lambda one: (-times[one.tokens], -one.prompts))
    kept = _uncontained(_with_new_runs(ranked))[:MOST_PHRASES]
    return sorted(kept, key=lambda phrase: -phrase.prompts)


def _spreads(texts: Sequence[Text]) -> list[NDArray[np.intp]]:
    """For each run of each text, the number of prompts that it occurs under."""
    hashes = [_run_hashes(text) for text in texts]
    sizes = [len(one) for one in hashes]
    numbers: dict[Tokens, int] = {}
    groups = np.repeat([numbers.setdefault(text.group, len(numbers)) for text in texts], sizes)
    distinct, runs = np.unique(np.concatenate(hashes), return_inverse=True)
    pairs = np.sort(runs * len(numbers) + groups)
    distinct_pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    spread = np.bincount(distinct_pairs // len(numbers))
    spread[distinct == 0] = 0
    return np.split(spread[runs], np.cumsum(sizes)[:-1])


def _run_hashes(text: Text) -> NDArray[np.int64]:
    """0 stands for a run that the text's own prompt holds."""
    quoted = set(runs_of(tokens_of(text.prompt), RUN))
    return np.array([0 if run in quoted else hash(run) for run in runs_of(text.tokens, RUN)])


def _joined(text: Text, spread: NDArray[np.intp]) -> Iterator[Phrase]:
    """The text's frequent runs, with those that overlap joined."""
    starts = np.flatnonzero(spread >= LEAST_PROMPTS)
    if starts.size:
        for chain in np.split(starts, np.flatnonzero(np.diff(starts) >= RUN) + 1):
            yield Phrase(text.tokens[chain[0] : chain[-1] + RUN], int(spread[chain].min()), text)


def _with_new_runs(ranked: Sequence[Phrase]) -> list[Phrase]:
    """Without this, the many fragments of one template would crowd out the rarer templates."""
    seen: set[Tokens] = set()
    kept = []
    for phrase in ranked:
        if not seen.issuperset(runs_of(phrase.tokens, RUN)):
            seen.update(runs_of(phrase.tokens, RUN))
            kept.append(phrase)
            if len(kept) == _MOST_CANDIDATES:
                break
    return kept


def _uncontained(phrases: Sequence[Phrase]) -> list[Phrase]:
    holders: dict[Tokens, list[str]] = {phrase.tokens[:RUN]: [] for phrase in phrases}
    for phrase in phrases:
        padded = f" {phrase.wording} "
        for opening in holders.keys() & runs_of(phrase.tokens, RUN):
            holders[opening].append(padded)

    def is_contained(phrase: Phrase) -> bool:
        padded = f" {phrase.wording} "
        return any(padded in other and padded != other for other in holders[phrase.tokens[:RUN]])

    return [phrase for phrase in phrases if not is_contained(phrase)]
