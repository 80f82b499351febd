"""Rows of cells to records, for workbooks and CSV alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from qwsync.config import Pinned
from qwsync.corpus.formats.opentdb import OPENTDB_NAMES, decode_opentdb
from qwsync.corpus.formats.sheet import is_export, unguarded
from qwsync.corpus.layout import layout_of
from qwsync.corpus.names import meaning_of, repeated
from qwsync.corpus.records import (
    HEADER_WITHIN_ROWS,
    MAX_CELLS,
    BadCell,
    BadFileError,
    Record,
    RecordError,
)

Cell = str | BadCell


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


def is_headless(rows: Sequence[Row]) -> bool:
    """Whether nearly all rows are a stem, choices and a letter that names one of them."""
    head = rows[:HEADER_WITHIN_ROWS]
    sample = [row.cells for row in head if len(row.cells) > 1]
    fitting = sum(map(ends_in_letter, sample))
    return fitting > 0 and fitting * 3 >= len(sample) * 2 and fitting * 3 >= len(head)


def ends_in_letter(cells: list[Cell]) -> bool:
    letter = str(cells[-1]).strip("().").lower()
    return len(cells) >= 4 and len(letter) == 1 and letter in ascii_lowercase[: len(cells) - 2]


def headless_records(rows: list[Row]) -> list[Record]:
    widths = Counter(len(row.cells) for row in rows if ends_in_letter(row.cells))
    usual = widths.most_common(1)[0][0]
    is_numbered = usual > 4 and all(
        str(row.cells[0]).rstrip(".)").isdecimal() for row in rows if ends_in_letter(row.cells)
    )
    records = []
    for row in rows:
        # A shorter row has fewer choices if it ends in a letter, and else has lost its key.
        cells = row.cells if ends_in_letter(row.cells) else [*row.cells, ""]
        if is_numbered:
            cells = cells[1:]
        values: dict[str, object] = {"stem": cells[0], "choices": cells[1:-1], "answer": cells[-1]}
        record = Record(row.number, values if len(row.cells) > 1 else {})
        if row.problem or len(row.cells) > usual:
            record.problem = RecordError(row.problem or "there are more cells than in other rows")
        records.append(record)
    return records


_REQUIRED = re.compile(r"\((?:required|optional)\b", re.I)


def header_at(rows: Sequence[Row], pinned: Pinned) -> int | None:
    for at, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        layout = layout_of(_headings(row.cells), pinned) if len(row.cells) > 1 else None
        if not layout or not layout.holds_questions:
            continue
        # Without a header, a row with the choice Q and the key A would pass for one.
        is_doubtful = (at > 0 or len(layout.stem or "") == 1) and ends_in_letter(row.cells)
        if not (is_doubtful and is_headless(rows)):
            return at
    return None


def records_of(rows: list[Row], pinned: Pinned) -> Iterable[Record] | None:
    """None if the rows are no table of questions."""
    at = header_at(rows, pinned)
    if at is None:
        return headless_records(rows) if is_headless(rows) else None
    header, body = rows[at].cells, rows[at + 1 :]
    if body and (joined := _with_second_line(header, body[0].cells, pinned)):
        header, body = joined, body[1:]
    if body and _is_guidance(body[0].cells, pinned):
        body = body[1:]
    records: Iterable[Record] = _stacked(header, body, pinned)
    if OPENTDB_NAMES.issubset(header):
        decode_opentdb(records := list(records))
    return records


def placeholder_records(rows: list[Row], pinned: Pinned) -> Iterable[Record] | None:
    """A sheet with a question column alone, such as a list of questions yet to be written."""
    if rows and len(rows[0].cells) > 1 and layout_of(_headings(rows[0].cells), pinned).stem:
        return _under(rows[0].cells, rows[1:])
    return None


def _stacked(header: list[Cell], body: list[Row], pinned: Pinned) -> Iterator[Record]:
    """Tables pasted below one another, each under its own order of columns."""
    require_few_cells(len(header) * len(body))
    stem = layout_of(_headings(header), pinned).stem
    start = 0
    for at, row in enumerate(body):
        if stem in row.cells and _is_next_header(row.cells, header, pinned):
            yield from _under(header, body[start:at])
            header, start = row.cells, at + 1
    yield from _under(header, body[start:])


def _is_next_header(cells: list[Cell], header: list[Cell], pinned: Pinned) -> bool:
    """A question may have the choices `Question` and `Answer`, but its stem is no heading."""
    new = set(cells) - {"", *header}
    if not all(isinstance(cell, str) and _is_bare_heading(cell) for cell in new):
        return False
    return layout_of(_headings(cells), pinned).holds_questions


def _is_bare_heading(cell: str) -> bool:
    """`Question: which is it?` has a heading's meaning too, as if the rest were a hint."""
    return bool(re.fullmatch(r"[\w ]+", cell) and meaning_of(cell))


def _under(header: list[Cell], body: list[Row]) -> Iterator[Record]:
    require_few_cells(len(header) * len(body))
    names = _headings(header)
    blanks: list[Cell] = [""] * len(names)
    has_guards = is_export(names)
    for row in body:
        cells = row.cells
        if cells == header:
            continue
        if has_guards:
            cells = [unguarded(cell) if isinstance(cell, str) else cell for cell in cells]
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
