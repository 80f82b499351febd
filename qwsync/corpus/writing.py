"""What a format's writer is given, what it says about its format, and what writers share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

from qwsync.core.question import Question
from qwsync.corpus.choices import has_running_labels
from qwsync.corpus.records import tidied


@dataclass(slots=True)
class Outgoing:
    question: Question  # its ref is the post's ID, or the record's place
    digest: str
    status: str = "draft"
    guid: str = ""
    written: str | None = None  # see core/marks.py


@dataclass(frozen=True)
class Home:
    """The site that the questions come from, or are meant for."""

    url: str
    subject_names: Mapping[str, str] = field(default_factory=dict)  # by slug
    correct_idx_base: int = 0


@dataclass(frozen=True)
class Writer:
    title: str
    # Returns the row, line or position at which each question starts.
    write: Callable[[Sequence[Outgoing], Home, Path], Sequence[int]]
    # Why a question has to be left out, if it has to.
    refusal: Callable[[Question], str | None]
    cannot_hold: str  # in words, for the operator
    lacks: tuple[str, ...] = ()  # fields of a Question that have no place at all
    counts_as_site: bool = False  # whether keys count from `Home.correct_idx_base`


def texts_in(question: Question) -> tuple[str, ...]:
    details = (question.explanation, question.type, question.lang, question.source)
    return (question.stem, *question.choices, *question.subjects, *filter(None, details))


def unaskable(question: Question) -> str | None:
    """The faults that a format made for asking has no way to write."""
    if not question.stem.strip():
        return "the stem is empty"
    if sum(bool(choice.strip()) for choice in question.choices) < 2:
        return "there are fewer than two choices"
    if not (question.answer or "").strip():
        return "the key names no choice"
    return None


def is_true_false(question: Question) -> bool:
    return question.type == "boolean" and question.choices == ("True", "False")


def lasting_choices(question: Question) -> list[str]:
    """Reading drops one set of labels, so `A. Lincoln` and `B. Franklin` get a set to lose."""
    texts = list(map(tidied, question.choices))
    if len(texts) > len(ascii_uppercase) or not has_running_labels(texts):
        return texts
    labelled = zip(ascii_uppercase, texts, strict=False)
    return [text and f"{label}) {text}" for label, text in labelled]


def write_blocks(path: Path, blocks: Iterable[str], head: str = "", foot: str = "") -> list[int]:
    """Write a block of text for each question, and return the line on which each starts."""
    starts, line = [], 1 + head.count("\n")
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(head)
        for block in blocks:
            starts.append(line)
            line += block.count("\n")
            file.write(block)
        file.write(foot)
    return starts


_TOP = "$course$/top"


def with_categories(questions: Sequence[Outgoing]) -> Iterator[tuple[str | None, Question]]:
    """Each question, with the path of its first subject wherever that changes."""
    current = _TOP
    for one in questions:
        steps = [" ".join(slug.split()).replace("/", "//") for slug in one.question.subjects[:1]]
        path = "/".join([_TOP, *steps])
        yield None if path == current else path, one.question
        current = path
