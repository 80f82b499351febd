"""Two questions side by side, with what differs between them marked."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import ratio

from qwsync.core.question import Question
from qwsync.core.words import counted

_TOKENS = re.compile(r"\w+|\s+|\W")
_MOST_TOKENS_ALIGNED = 20_000  # aligning is quadratic
_MOST_CHOICES_COMPARED = 10
_LONGEST_RUN = {"same": 400, "differs": 4_000}  # characters; a longer run loses its middle
_SPACE_SIGNS = {" ": "·", "\t": "→\t", "\n": "↵\n"}


class Piece(NamedTuple):
    text: str
    kind: Literal["same", "differs", "cut"]
    left_out: str = ""  # what a cut stands for


@dataclass(frozen=True)
class MarkedQuestion:
    question: Question
    stem: list[Piece]
    choices: list[list[Piece]]
    explanation: list[Piece]
    other: Question


def side_by_side(left: Question, right: Question) -> tuple[MarkedQuestion, MarkedQuestion]:
    stems = marked(left.stem, right.stem)
    explanations = marked(left.explanation or "", right.explanation or "")
    choices = marked_choices(left.choices, right.choices)
    return (
        MarkedQuestion(left, stems[0], choices[0], explanations[0], right),
        MarkedQuestion(right, stems[1], choices[1], explanations[1], left),
    )


def unmarked(question: Question) -> MarkedQuestion:
    """A question with nothing to compare it with."""
    choices = [[Piece(choice, "same")] for choice in question.choices]
    explanation = [Piece(question.explanation, "same")] if question.explanation else []
    return MarkedQuestion(question, [Piece(question.stem, "same")], choices, explanation, question)


def marked_choices(
    left: tuple[str, ...], right: tuple[str, ...]
) -> tuple[list[list[Piece]], list[list[Piece]]]:
    """A choice that only moved is not marked. Any other is compared with the one most like it."""

    def side(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[list[Piece]]:
        shared = set(ours) & set(theirs)
        others = [choice for choice in theirs if choice not in shared][:_MOST_CHOICES_COMPARED]

        def counterpart(choice: str) -> str:
            return max(others, key=lambda other: ratio(choice[:200], other[:200]), default="")

        return [marked(one, one if one in shared else counterpart(one))[0] for one in ours]

    return side(left, right), side(right, left)


def marked(left: str, right: str) -> tuple[list[Piece], list[Piece]]:
    """Both texts, cut into what they share and what differs. No difference is ever left out."""
    runs = list(_runs(_TOKENS.findall(left), _TOKENS.findall(right)))
    ours = [piece for differs, text, _ in runs for piece in _pieces(text, differs)]
    theirs = [piece for differs, _, text in runs for piece in _pieces(text, differs)]
    return ours, theirs


def _runs(ours: list[str], theirs: list[str]) -> Iterator[tuple[bool, str, str]]:
    """Whether a run differs, and its text on each side. A lone space does not end a difference."""
    most = _MOST_TOKENS_ALIGNED
    ours, theirs = ([*tokens[:most], "".join(tokens[most:])] for tokens in (ours, theirs))
    steps = [
        (tag != "equal", "".join(ours[start:end]), "".join(theirs[other_start:other_end]))
        for tag, start, end, other_start, other_end in Levenshtein.opcodes(ours, theirs).as_list()
    ]

    def differs(at: int) -> bool:
        return steps[at][0] or (steps[at][1] == " " and 0 < at < len(steps) - 1)

    for is_different, places in groupby(range(len(steps)), differs):
        _, left, right = zip(*(steps[at] for at in places), strict=True)
        yield is_different, "".join(left), "".join(right)


def _pieces(text: str, differs: bool) -> list[Piece]:
    if not differs:
        return _shortened(text, "same")
    # One space beside a changed word belongs to the word's change, and would only clutter it.
    words = text.removeprefix(" ").removesuffix(" ") if text.strip() else text
    if not words:
        return []
    before, _, after = text.partition(words)
    return [
        *_shortened(before, "same"),
        *_shortened(_made_visible(words), "differs"),
        *_shortened(after, "same"),
    ]


def _made_visible(text: str) -> str:
    """Indentation and characters of no width get signs. A space between two words needs none."""

    def sign(char: str) -> str:
        is_invisible = char.isspace() or unicodedata.category(char) in ("Cf", "Cc")
        return _SPACE_SIGNS.get(char) or (f"⟨U+{ord(char):04X}⟩" if is_invisible else char)

    return " ".join("".join(map(sign, part)) for part in re.split(r"(?<=\S) (?=\S)", text))


def _shortened(text: str, kind: Literal["same", "differs"]) -> list[Piece]:
    if len(text) <= _LONGEST_RUN[kind]:
        return [Piece(text, kind)] if text else []
    kept = _LONGEST_RUN[kind] // 3
    noun = "equal character" if kind == "same" else "more character"
    cut = Piece(f"… {counted(len(text) - 2 * kept, noun)} …", "cut", text[kept:-kept])
    return [Piece(text[:kept], kind), cut, Piece(text[-kept:], kind)]
