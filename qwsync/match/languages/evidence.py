"""What speaks for and against two questions being translations of each other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from qwsync.core.question import Question
from qwsync.core.validator import MAX_CHOICES
from qwsync.match.keys import TRUTH_VALUES
from qwsync.match.languages.candidates import GramIndex, nearest_in_meaning
from qwsync.match.languages.glossary import Glossary, glossed
from qwsync.match.languages.spelling import Numbers, as_bytes, folded, spelling_vectors

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

Floats = NDArray[np.float32]

SPELLING, MEANING = 0, 1  # the views of a text
_STEM_WIDTH, _CHOICE_WIDTH = 1024, 256
_BATCH = 500  # pairs
_NUMBER = re.compile(r"\d+")
_TRUTH = {folded(word): value for word, value in TRUTH_VALUES.items()}


class TextVectors:
    """Texts of several languages as vectors: by spelling and, with embeddings, by meaning."""

    def __init__(
        self,
        by_language: list[list[str]],
        glossaries: Sequence[Glossary],
        width: int,
        embed: "Embed | None",
    ) -> None:
        of_languages = [
            [glossed(folded(text), glossary) for text in texts]
            for texts, glossary in zip(by_language, glossaries, strict=True)
        ]
        self.folded = [text for texts in of_languages for text in texts]
        self._views = [spelling_vectors(of_languages, width)]
        if embed:
            self._views.append(as_bytes(embed([text for texts in by_language for text in texts])))
        self._scales = [
            1 / np.sqrt(np.maximum(np.einsum("ij,ij->i", view, view, dtype=np.float32), 1))
            for view in self._views
        ]

    def meanings(self, rows: Numbers) -> Floats:
        return np.asarray(self._views[MEANING][rows] * self._scales[MEANING][rows, None])

    def cosines(self, a: Numbers, b: Numbers) -> Floats:
        """`a` and `b` hold a row of texts for each pair. Gives views × pairs × a's × b's."""
        return np.stack(
            [
                view[a].astype(np.float32)
                @ view[b].astype(np.float32).transpose(0, 2, 1)
                * scale[a][:, :, None]
                * scale[b][:, None, :]
                for view, scale in zip(self._views, self._scales, strict=True)
            ]
        )


@dataclass(frozen=True)
class Evidence:
    """An array for some pairs. The first two have a row for each view."""

    stems: Floats  # their cosine
    choices: Floats  # the mean cosine, where the choices are paired as well as they can be
    size_gap: Floats  # between the logs of the stems' lengths
    sharing: Floats  # the log of how many questions of one language have the same choices
    numbers_clash: NDArray[np.bool_]  # each stem has a number that the other lacks


class MultilingualBank:
    """The questions of each language, numbered language after language."""

    def __init__(
        self,
        by_language: Sequence[Sequence[Question]],
        glossaries: Sequence[Glossary],
        embed: "Embed | None",
    ) -> None:
        self.questions = [question for questions in by_language for question in questions]
        ends = accumulate(map(len, by_language), initial=0)
        self.spans = [np.arange(start, end) for start, end in pairwise(ends)]
        self.languages = np.repeat(np.arange(len(self.spans)), list(map(len, self.spans)))
        self.has_meanings = embed is not None
        stems = [[question.stem for question in questions] for questions in by_language]
        self.scripts = np.array(list(map(_script_of, stems)))
        self._stems = TextVectors(stems, glossaries, _STEM_WIDTH, embed)

        distinct: list[list[str]] = []
        rows: list[list[int]] = []
        for questions in by_language:
            shown = list(map(_choices, questions))
            first = sum(map(len, distinct))
            distinct.append(list(dict.fromkeys(text for texts in shown for text in texts)))
            row_of = {text: row for row, text in enumerate(distinct[-1], first)}
            rows += [[row_of[text] for text in texts] for texts in shown]
        self._choices = TextVectors(distinct, glossaries, _CHOICE_WIDTH, embed)
        self._counts = np.array(list(map(len, rows)))
        self._rows = np.array([one + [0] * (MAX_CHOICES - len(one)) for one in rows])

        sets = ["".join(sorted(self._choices.folded[row] for row in one)) for one in rows]
        self._texts = list(map(str.__add__, self._stems.folded, sets))
        uses = [_times_used([sets[at] for at in span]) for span in self.spans]
        self._sharing = np.log(np.concatenate(uses))
        self._sizes = np.log([len(stem) + 10 for stem in self._stems.folded])
        self._numbers = np.array(list(map(_number_bits, self._stems.folded)), np.int64)

    def candidates(self, language: int, asking: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
        """Questions of one language, each beside one of `asking` that it may translate."""
        theirs = self.spans[language]
        index = GramIndex([self._texts[at] for at in theirs])
        found = list(index.nearest([self._texts[at] for at in asking]))
        if self.has_meanings:
            found += nearest_in_meaning(self._stems.meanings(asking), self._stems.meanings(theirs))
        pairs = np.unique(np.concatenate([theirs[b] << 32 | asking[a] for a, b in found]))
        for start in range(0, len(pairs), _BATCH):
            yield pairs[start : start + _BATCH] >> 32, pairs[start : start + _BATCH] & 0xFFFFFFFF

    def _choice_grid(self, a: Numbers, b: Numbers) -> Floats:
        """Views × pairs × a's choices × b's, with 0 where a question has fewer."""
        places = np.arange(max(self._counts[a].max(), self._counts[b].max()))
        grid = self._choices.cosines(self._rows[a, : len(places)], self._rows[b, : len(places)])
        in_a, in_b = places < self._counts[a, None], places < self._counts[b, None]
        return np.asarray(grid.clip(0) * (in_a[:, :, None] & in_b[:, None, :]))

    def evidence(self, a: Numbers, b: Numbers) -> Evidence:
        ours, theirs = self._numbers[a], self._numbers[b]
        grid = self._choice_grid(a, b)
        return Evidence(
            stems=self._stems.cosines(a[:, None], b[:, None])[:, :, 0, 0],
            choices=best_pairing(grid) / np.maximum(self._counts[a], self._counts[b]),
            size_gap=np.abs(self._sizes[a] - self._sizes[b]),
            sharing=np.maximum(self._sharing[a], self._sharing[b]),
            numbers_clash=(ours & ~theirs != 0) & (theirs & ~ours != 0),
        )

    def key_losses(self, a: Numbers, b: Numbers, view_weights: Floats) -> Floats:
        """How much worse the choices pair up if the two keys must meet."""
        grid = np.einsum("vpij,pv->pij", self._choice_grid(a, b), view_weights)
        keys = ([self.questions[at].correct_idx for at in side] for side in (a, b))
        bonus = grid.shape[-1] + 1  # more than any other pairing can make up for
        forced = grid.copy()
        forced[np.arange(len(a)), *keys] += bonus
        return np.asarray(best_pairing(grid) - (best_pairing(forced) - bonus))


def best_pairing(grids: Floats) -> Floats:
    """For each square grid, the largest sum of one cell from each row and each column."""
    size = grids.shape[-1]
    best = [np.zeros(grids.shape[:-2], np.float32)]  # by the set of columns that are taken
    for taken in range(1, 1 << size):
        row = taken.bit_count() - 1
        columns = [column for column in range(size) if taken >> column & 1]
        best.append(np.max([best[taken ^ 1 << at] + grids[..., row, at] for at in columns], axis=0))
    return best[-1]


def _choices(question: Question) -> list[str]:
    """`Wahr` and `Falsch` become `true` and `false`."""
    choices = list(question.choices)
    if len(choices) == 2:
        truths = [_TRUTH.get(folded(choice), "") for choice in choices]
        if sorted(truths) == ["false", "true"]:
            return truths
    return choices


def _script_of(stems: list[str]) -> str:
    """Such as LATIN or CYRILLIC: that of most letters, in a sample."""
    letters = Counter("".join(stem[:200] for stem in stems[:: len(stems) // 200 + 1]))
    scripts: Counter[str] = Counter()
    for letter in filter(str.isalpha, letters):
        scripts[unicodedata.name(letter, "").partition(" ")[0]] += letters[letter]
    return max(scripts, key=scripts.__getitem__, default="LATIN")


def _times_used(texts: list[str]) -> list[int]:
    counts = Counter(texts)
    return [counts[text] for text in texts]


def _number_bits(stem: str) -> int:
    """The numbers of a stem as a set of bits, which is quick to compare."""
    return sum({1 << int(number[:18]) % 61 for number in _NUMBER.findall(stem)})
