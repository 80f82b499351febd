"""A bank as a table for editors. Broken questions are rows too, so that they can be mended."""

from collections.abc import Sequence
from pathlib import Path

from qwsync.core.question import Question
from qwsync.corpus.formats.sheet import MAX_XLSX_CELL, Sheet, write_csv, write_xlsx
from qwsync.corpus.writing import Home, Outgoing, Writer, lasting_choices, texts_in

_LETTERS = "ABCDEFGHIJ"  # those that reading knows as headings
_FEWEST_CHOICE_COLUMNS = 4
_AFTER_CHOICES = {
    "Correct letter": 9,  # so named, it can't be taken for the text of a choice such as `B`
    "Explanation": 50,
    "Type": 10,
    "Language": 10,
    "Difficulty": 10,
    "Subjects": 22,
    "Source": 14,
    "qwsync_status": 14,
    "qwsync_post": 12,
    "qwsync_site": 28,
    "qwsync_digest": 35,
}
_CANNOT_HOLD = (
    f"more than {len(_LETTERS)} choices, a second difficulty, or spaces at the ends of a text"
)


def _sheet(questions: Sequence[Outgoing], home: Home) -> Sheet:
    widest = max((len(one.question.choices) for one in questions), default=0)
    letters = _LETTERS[: max(widest, _FEWEST_CHOICE_COLUMNS)]
    columns = {"Question": 60} | {f"Option {letter}": 22 for letter in letters} | _AFTER_CHOICES
    rows = (_row(one, home, len(letters)) for one in questions)
    return Sheet("Questions", columns, rows, len(questions))


def _row(one: Outgoing, home: Home, choice_columns: int) -> list[str]:
    question = one.question
    choices = lasting_choices(question)
    return [
        question.stem,
        *choices,
        *[""] * (choice_columns - len(choices)),
        "" if question.correct_idx is None else _LETTERS[question.correct_idx],
        question.explanation or "",
        question.type or "",
        question.lang or "",
        question.difficulty or "",
        " | ".join(question.subjects),
        question.source or "",
        one.status,
        question.ref,
        home.url,
        one.digest,
    ]


def _write_csv(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    write_csv(_sheet(questions, home), path)
    return range(2, len(questions) + 2)


def _write_xlsx(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    write_xlsx(_sheet(questions, home), path)
    return range(2, len(questions) + 2)


def _table_refusal(question: Question) -> str | None:
    too_many = len(question.choices) > len(_LETTERS)
    return f"there are more than {len(_LETTERS)} choices" if too_many else None


def _xlsx_refusal(question: Question) -> str | None:
    # Excel counts an emoji as two characters.
    if any(len(text.encode("utf-16-le")) > 2 * MAX_XLSX_CELL for text in texts_in(question)):
        return f"a text is longer than the {MAX_XLSX_CELL:,} characters of a cell"
    return _table_refusal(question)


XLSX = Writer("xlsx", _write_xlsx, _xlsx_refusal, _CANNOT_HOLD)
CSV = Writer("CSV", _write_csv, _table_refusal, _CANNOT_HOLD)
