"""Aiken: a stem, choices labelled from `A)`, and a line `ANSWER: B`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase

from qwsync.core.question import Question
from qwsync.corpus.formats.typed import read_lines
from qwsync.corpus.formats.typed_lines import Line, choice_in, role_of
from qwsync.corpus.records import Part, Source, lines_of, tidied
from qwsync.corpus.writing import Home, Outgoing, Writer, unaskable, write_blocks

# Moodle takes any such line for a choice, and skips a line of one byte.
_MISREAD_BY_MOODLE = re.compile(r"[A-Z][).]|[\0-\x7f]\Z")
_COMMENT = re.compile(r"(?:#+(?: |$)|//)[^?]*+$")  # one that asks is a stem
_LINE_ENDS = re.compile(r"\n+")


def read_aiken(source: Source) -> list[Part] | None:
    """Aiken, and the looser tests that people type in its manner."""
    if source.ending in (".md", ".markdown"):  # their own reader knows which lines are code
        return None
    lines = [Line(number, text.rstrip()) for number, text in enumerate(lines_of(source.text), 1)]
    return read_lines(_without_comments(lines), source, "aiken")


def _without_comments(lines: list[Line]) -> list[Line]:
    """Those at the top or above most stems, and the feedback that some tools put below a choice."""
    top = next((at for at, line in enumerate(lines) if not _COMMENT.match(line.text)), 0)
    lines = lines[top:] if lines[top:] and not lines[top].text else lines
    pairs = list(pairwise([Line(0, ""), *lines]))
    firsts = [line for above, line in pairs if line.text and not above.text]
    comments = {
        line.number for line in firsts if line.text[:2] == "//" and _COMMENT.match(line.text)
    }
    gone = comments if len(comments) * 2 > max(2, len(firsts)) else set()
    gone |= {b.number for a, b in pairs if b.text[:2] == "@ " and choice_in(a, "letters")}
    is_text2qti = any(line.text[:3] in ("*a)", "*b)", "*c)", "*d)") for line in lines) and any(
        line.text.startswith("Quiz title:") or (line.text[:4] == "... " and choice_in(a, "letters"))
        for a, line in pairs
    )
    feedback = ("... ", "+ ", "- ") if is_text2qti else ()
    return [one for one in lines if one.number not in gone and not one.text.startswith(feedback)]


def _one_line(text: str) -> str:
    return _LINE_ENDS.sub(" ", tidied(text))


def _written(question: Question) -> str:
    kept = [at for at, choice in enumerate(question.choices) if choice.strip()]
    letters = dict(zip(kept, ascii_uppercase, strict=False))
    lines = [_one_line(question.stem)]
    lines += (f"{letter}) {_one_line(question.choices[at])}" for at, letter in letters.items())
    return "\n".join([*lines, f"ANSWER: {letters[question.correct_idx or 0]}", "", ""])


def _refusal(question: Question) -> str | None:
    if len(question.choices) > len(ascii_uppercase):
        return "there are more choices than letters"
    stem = _one_line(question.stem)
    if _MISREAD_BY_MOODLE.match(stem):
        return (
            "Moodle would misread the stem, which is one letter or starts like a choice, as "
            '"E. coli" does; export it as GIFT or Moodle XML'
        )
    if role_of(Line(1, stem)) == "key":
        return "the stem starts like an ANSWER line, which Aiken can't escape"
    return unaskable(question)


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_written(one.question) for one in questions))


AIKEN = Writer(
    "Aiken",
    _write,
    _refusal,
    "an explanation, language, difficulty, subject, source, status or line break",
    lacks=("explanation", "lang", "difficulty", "subjects"),
)
