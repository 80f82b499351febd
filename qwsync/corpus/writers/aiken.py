"""Aiken as Moodle takes it: the stem and each choice on one line."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from qwsync.core.question import Question
from qwsync.corpus.formats.aiken import is_plain_line
from qwsync.corpus.records import tidied
from qwsync.corpus.writers.interface import Home, Outgoing, Writer, unaskable, write_blocks

_LINE_ENDS = re.compile(r"\n+")


def _one_line(text: str) -> str:
    return _LINE_ENDS.sub(" ", tidied(text))


def _block(question: Question) -> str:
    kept = [at for at, choice in enumerate(question.choices) if choice.strip()]
    letters = dict(zip(kept, ascii_uppercase, strict=False))
    lines = [_one_line(question.stem)]
    lines += (f"{letter}) {_one_line(question.choices[at])}" for at, letter in letters.items())
    return "\n".join([*lines, f"ANSWER: {letters[question.correct_idx or 0]}", "", ""])


def _refusal(question: Question) -> str | None:
    if len(question.choices) > len(ascii_uppercase):
        return "there are more choices than letters"
    if not is_plain_line(_one_line(question.stem)):
        return "the stem starts like an ANSWER or FEEDBACK line, which Aiken can't escape"
    return unaskable(question)


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_block(one.question) for one in questions))


AIKEN = Writer(
    "Aiken",
    _write,
    _refusal,
    "an explanation, language, difficulty, subject, source, status or line break",
    lacks=("explanation", "lang", "difficulty", "subjects"),
)
