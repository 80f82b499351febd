"""Related questions side by side, with the words in which they differ."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from qwsync.audit.duplicates import PairRow
from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.core.words import excerpt

_MOST_PAIRS = 100
_MOST_STEM_CHARACTERS = 500
_TOKENS = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class StemPart:
    text: str
    differs: bool


@dataclass(frozen=True)
class ComparedQuestion:
    question: Question
    stem: list[StemPart]


@dataclass(frozen=True)
class Comparison:
    anchor: str
    pair: PairRow
    sides: tuple[ComparedQuestion, ComparedQuestion]


def comparisons(pairs: list[PairRow], findings: list[Finding]) -> list[Comparison]:
    """The pairs that are errors come first, so that they are never the ones left out."""
    errors = {(one.rule, ref) for one in findings if one.severity == "error" for ref in one.refs}
    ranked = sorted(pairs, key=lambda pair: (pair.relation, pair.b) not in errors)
    return [
        Comparison(f"pair-{number}", pair, _sides(*pair.sides))
        for number, pair in enumerate(ranked[:_MOST_PAIRS], start=1)
    ]


def _sides(left: Question, right: Question) -> tuple[ComparedQuestion, ComparedQuestion]:
    ours, theirs = (
        _TOKENS.findall(excerpt(question.stem, _MOST_STEM_CHARACTERS)) for question in (left, right)
    )
    sides = ComparedQuestion(left, []), ComparedQuestion(right, [])
    for step, *bounds in SequenceMatcher(None, ours, theirs).get_opcodes():
        texts = ours[bounds[0] : bounds[1]], theirs[bounds[2] : bounds[3]]
        for side, tokens in zip(sides, texts, strict=True):
            side.stem.extend(_pieces("".join(tokens), differs=step != "equal"))
    return sides


def _pieces(text: str, differs: bool) -> list[StemPart]:
    """The spaces around a difference are not marked."""
    before, words, after = text.partition(text.strip() or " ")
    pieces = (
        StemPart(before, False),
        StemPart(words, differs and not words.isspace()),
        StemPart(after, False),
    )
    return [piece for piece in pieces if piece.text]
