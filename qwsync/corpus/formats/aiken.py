"""Aiken: a stem, choices labelled from `A)`, and a line `ANSWER: B`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from string import ascii_uppercase

from qwsync.core.question import Question
from qwsync.core.rules.reading import STEM_JOINED
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import (
    HEAD_CHARACTERS,
    Note,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
    tidied,
)
from qwsync.corpus.writing import Home, Outgoing, Writer, unaskable, write_blocks

_LAYOUT = Layout("text", choices=["A) B) …"], keys=["ANSWER"], details={"explanation": "FEEDBACK"})
_CHOICE = re.compile(r"\s*+\(?([A-Za-z])([.)])(?![A-Za-z]\.)\s*+(.*)")
_ANSWER = re.compile(
    r"\s*+(?:(?:correct )?answer|ans|antwort|r[ée]ponse|respuesta)\s*+:\s*+(.*)", re.I
)
_FEEDBACK = re.compile(r"\s*+(?:feedback|explanation|rationale)\s*+:\s*+(.*)", re.I)


@dataclass
class _TypedQuestion:
    line: int
    stem: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)  # each with its label
    loose: list[tuple[int, str]] = field(default_factory=list)  # lines since the last choice
    key: str | None = None
    feedback: str = ""


def read_aiken(source: Source) -> list[Part] | None:
    head = list(islice(filter(str.strip, lines_of(source.text[:HEAD_CHARACTERS])), 500))
    choices = [bool(_CHOICE.match(line)) for line in head]
    keyed = any(choices[at] and _ANSWER.match(line) for at, line in enumerate(head[1:]))
    # A manual may quote a question; a question file holds little else.
    if not keyed or sum(choices) * 10 < len(head):
        return None
    records = [_record(item) for item in _items(source.text)]
    if joined := [r.number for r in records if "\n\n" in str(r.values["text"])]:
        note = "text above a blank line was read as part of the question below it"
        source.notes.append(Note(STEM_JOINED, note, tuple(joined)))
    return [Part("aiken", records, layout=_LAYOUT, key_reading="label")]


def is_plain_line(line: str) -> bool:
    """Whether a stem of this one line is read as a stem."""
    return not (_ANSWER.match(line) or _FEEDBACK.match(line))


def _items(text: str) -> Iterator[_TypedQuestion]:
    item = None
    for number, raw in enumerate(lines_of(text), 1):
        line = raw.rstrip()
        if item and (item.choices or item.key is not None) and (why := _FEEDBACK.match(line)):
            item.feedback = why[1]
            continue
        if line and (item is None or item.key is not None):
            if item:
                yield item
            item = _TypedQuestion(number)
        if item is None or item.key is not None:
            continue
        if answer := _ANSWER.match(line):
            item.key = answer[1]
        elif following := _add(item, number, line):
            yield item
            item = following
    if item:
        yield item


def _add(item: _TypedQuestion, number: int, line: str) -> _TypedQuestion | None:
    """Add a line. Returns the next item, if the line shows that this one never got its key."""
    choice = _CHOICE.match(line)
    place = ord(choice[1].lower()) - ord("a") if choice else None
    if place == len(item.choices):
        _wrap(item)
        item.choices.append(line)
    elif not item.choices:
        item.stem.append(line)
    elif place != 0:
        item.loose.append((number, line))
    elif _were_part_of_the_stem(item, line):
        item.stem += item.choices + [text for _, text in item.loose]
        item.choices, item.loose = [line], []
    else:
        stem, item.loose = item.loose, []
        start = next((at for at, text in stem if text), number)
        return _TypedQuestion(start, [text for _, text in stem], [line])
    return None


def _were_part_of_the_stem(item: _TypedQuestion, new_first: str) -> bool:
    """`A. Lincoln led which country?`, or statements labelled otherwise than the choices."""
    has_gap = any(not text for _, text in item.loose)
    if len(item.choices) == 1:
        return not has_gap or (not item.stem and not any(text for _, text in item.loose))
    return not has_gap and item.choices[0].lstrip()[:2] != new_first.lstrip()[:2]


def _wrap(item: _TypedQuestion) -> None:
    """Lines between two choices continue the first."""
    if item.loose:
        item.choices[-1] = "\n".join([item.choices[-1], *(text for _, text in item.loose)])
        item.loose = []


def _record(item: _TypedQuestion) -> Record:
    _wrap(item)
    stem = "\n".join(item.stem).strip()
    texts = [
        choice[match.start(3) :] for choice in item.choices if (match := _CHOICE.match(choice))
    ]
    values: dict[str, object] = {
        "text": stem,
        "A) B) …": texts,
        "ANSWER": item.key,
        "FEEDBACK": item.feedback,
    }
    return Record(item.line, values, RecordError(why) if (why := _fault(item, stem)) else None)


def _fault(item: _TypedQuestion, stem: str) -> str | None:
    if not stem:
        return "there are choices or an ANSWER line but no question"
    if item.key is None:
        return "the key (the ANSWER line) is missing"
    if not item.choices and any(map(_CHOICE.match, item.stem[1:])):
        return "the choices do not start at A"
    wrapped = (line for choice in item.choices for line in choice.split("\n")[1:])
    if any(map(_CHOICE.match, wrapped)):
        return "the choices' letters skip or repeat"
    if any("\n\n" in choice.strip() for choice in item.choices):
        return "there is stray text among the choices"
    return None


_LINE_ENDS = re.compile(r"\n+")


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
    if not is_plain_line(_one_line(question.stem)):
        return "the stem starts like an ANSWER or FEEDBACK line, which Aiken can't escape"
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
