"""A table without a header: stem, choices and a letter, perhaps after a running number."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

from qwsync.corpus.formats.rows import Cell, Row
from qwsync.corpus.records import HEADER_WITHIN_ROWS, Record, RecordError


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
