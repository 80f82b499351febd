"""Rows of cells to records, for workbooks and CSV alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from qwsync.corpus.layout import layout_of
from qwsync.corpus.limits import HEADER_WITHIN_ROWS, MAX_CELLS
from qwsync.corpus.names import meaning_of, repeated
from qwsync.corpus.records import BadCell, BadFileError, Record, RecordError
from qwsync.settings.corpora import Pinned

Cell = str | BadCell
_REQUIRED = re.compile(r"\((?:required|optional)\b", re.I)


@dataclass(slots=True)
class Row:
    """A row that is not blank. Its cells are trimmed, and the last is filled."""

    number: int
    cells: list[Cell]
    problem: str | None = None


def row_of(number: int, cells: list[Cell]) -> Row | None:
    while cells and cells[-1] == "":
        cells.pop()
    return Row(number, cells) if cells else None


def require_few_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise BadFileError(f"a table is over the limit of {MAX_CELLS:,} cells; split it")


def header_at(rows: Sequence[Row], pinned: Pinned) -> int | None:
    for at, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        if len(row.cells) > 1 and layout_of(_headings(row.cells), pinned).holds_questions:
            return at
    return None


def records_of(rows: list[Row], pinned: Pinned) -> Iterable[Record] | None:
    """None if the rows are no table of questions."""
    at = header_at(rows, pinned)
    if at is None:
        return _headless(rows) if is_headless(rows) else None
    header, body = rows[at].cells, rows[at + 1 :]
    if body and (joined := _with_second_line(header, body[0].cells, pinned)):
        header, body = joined, body[1:]
    if body and _is_guidance(body[0].cells, pinned):
        body = body[1:]
    return _under(header, body)


def placeholder_records(rows: list[Row], pinned: Pinned) -> Iterable[Record] | None:
    """A sheet with a question column alone, such as a list of questions yet to be written."""
    if rows and len(rows[0].cells) > 1 and layout_of(_headings(rows[0].cells), pinned).stem:
        return _under(rows[0].cells, rows[1:])
    return None


def _under(header: list[Cell], body: list[Row]) -> Iterator[Record]:
    require_few_cells(len(header) * len(body))
    names = _headings(header)
    blanks: list[Cell] = [""] * len(names)
    for row in body:
        cells = row.cells
        if cells == header:
            continue
        record = Record(row.number, dict(zip(names, cells + blanks, strict=False)))
        if row.problem:
            record.problem = RecordError(row.problem)
        elif _is_banner(cells):
            record.values = {}
        elif len(cells) > len(names):
            record.problem = RecordError("there are more filled cells than headings")
        yield record


def _is_guidance(cells: list[Cell], pinned: Pinned) -> bool:
    """A template's row that says what goes into each column: `Text of the question (required)`."""
    hinted = [cell for cell in cells if isinstance(cell, str) and _REQUIRED.search(cell)]
    return len(hinted) > 2 and layout_of(hinted, pinned).stem is not None


def _is_banner(cells: list[Cell]) -> bool:
    """A section title merged across the table."""
    filled = len(cells) - cells.count("")
    return filled > 2 and isinstance(cells[-1], str) and cells.count(cells[-1]) == filled


def _headings(cells: list[Cell]) -> list[str]:
    """A distinct name for each column."""
    seen: Counter[str] = Counter()
    names = []
    spanning = ""
    for number, cell in enumerate(cells, 1):
        heading = cell if isinstance(cell, str) else ""
        if heading:
            # CSV saves a merged heading in its first column only.
            meaning = meaning_of(heading)
            spanning = heading if meaning and meaning.role in ("choices", "wrong") else ""
        heading = heading or spanning or f"column {number}"
        seen[heading] += 1
        names.append(heading if seen[heading] == 1 else repeated(heading, seen[heading]))
    return names


def _with_second_line(header: list[Cell], below: list[Cell], pinned: Pinned) -> list[Cell] | None:
    """The headings of a header of two rows: `Options` above `A`, `B`, `C`."""
    width = max(len(header), len(below))
    upper, lower = (cells + [""] * (width - len(cells)) for cells in (header, below))
    joined = [under or over for over, under in zip(upper, lower, strict=True)]
    first, both = layout_of(_headings(upper), pinned), layout_of(_headings(joined), pinned)
    return joined if both.stem == first.stem and both.labels and not first.labels else None


def is_headless(rows: Sequence[Row]) -> bool:
    """Whether nearly all rows are a stem, choices and a letter that names one of them."""
    head = rows[:HEADER_WITHIN_ROWS]
    sample = [row.cells for row in head if len(row.cells) > 1]
    fitting = sum(map(_ends_in_letter, sample))
    return fitting > 0 and fitting * 3 >= len(sample) * 2 and fitting * 3 >= len(head)


def _ends_in_letter(cells: list[Cell]) -> bool:
    letter = str(cells[-1]).strip("().").lower()
    return len(cells) >= 4 and len(letter) == 1 and letter in ascii_lowercase[: len(cells) - 2]


def _headless(rows: list[Row]) -> list[Record]:
    widths = Counter(len(row.cells) for row in rows if _ends_in_letter(row.cells))
    usual = widths.most_common(1)[0][0]
    records = []
    for row in rows:
        # A shorter row has fewer choices if it ends in a letter, and else has lost its key.
        cells = row.cells if _ends_in_letter(row.cells) else [*row.cells, ""]
        values: dict[str, object] = {"stem": cells[0], "choices": cells[1:-1], "answer": cells[-1]}
        record = Record(row.number, values if len(row.cells) > 1 else {})
        if row.problem or len(row.cells) > usual:
            record.problem = RecordError(row.problem or "there are more cells than in other rows")
        records.append(record)
    return records
