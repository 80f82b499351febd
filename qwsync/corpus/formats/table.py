"""Rows of cells to records, for workbooks and CSV alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat

from qwsync.config import Pinned
from qwsync.corpus.by_content import UnclearColumnsError, fields_of, holds_questions
from qwsync.corpus.columns import numbered_names
from qwsync.corpus.formats.opentdb import OPENTDB_NAMES, decode_opentdb
from qwsync.corpus.formats.plugins import from_sensei, is_sensei
from qwsync.corpus.formats.sheet import is_export, unguarded
from qwsync.corpus.layout import layout_of
from qwsync.corpus.names import UNNAMED, meaning_of, repeated
from qwsync.corpus.records import (
    HEADER_WITHIN_ROWS,
    IMAGE,
    MAX_CELLS,
    SAMPLE_RECORDS,
    BadCell,
    BadFileError,
    Record,
    RecordError,
    sound_values,
)
from qwsync.corpus.vocabulary import asks, is_flag, truth

Cell = str | BadCell


@dataclass(slots=True)
class Row:
    """A row that is not blank. Its cells are trimmed, and the last is filled."""

    number: int
    cells: list[Cell]
    problem: str | None = None
    line: str = ""  # the last line of text that it was read from
    has_picture: bool = False  # one floats above it in a workbook


def row_of(number: int, cells: list[Cell], line: str = "") -> Row | None:
    while cells and cells[-1] == "":
        cells.pop()
    return Row(number, cells, line=line) if cells else None


def require_few_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise BadFileError(f"a table is over the limit of {MAX_CELLS:,} cells; split it")


_CODE = re.compile(r"\(?(?:[A-Ja-j]|[0-9]{1,2})[.)]?")
_OWN_HEADING = re.compile(
    r"[^\0-~]{0,3}qwsync_(?:post|original)", re.I
)  # perhaps after a garbled byte order mark
_REQUIRED = re.compile(r"\((?:required|optional)\b", re.I)


def header_at(rows: Sequence[Row], pinned: Pinned) -> int | None:
    """The first row whose names are those of a stem, and of choices or a key."""
    head = rows[:HEADER_WITHIN_ROWS]
    for at, row in enumerate(head):
        if _is_own_header(row.cells):
            return at
        layout = layout_of(_headings(row.cells), pinned) if len(row.cells) > 1 else None
        if not layout or not layout.holds_questions or UNNAMED.fullmatch(layout.stem or ""):
            continue
        # Without a header, a row with the choice Q and the key A would pass for one.
        is_doubtful = (at > 0 or len(layout.stem or "") == 1) and _ends_in_letter(row.cells)
        if not (is_doubtful and sum(_ends_in_letter(one.cells) for one in head) * 2 > len(head)):
            return at
    return None


def _is_own_header(cells: list[Cell]) -> bool:
    """A table that qwsync exported may have lost every column but the post's and one to edit."""
    return any(_OWN_HEADING.fullmatch(cell) for cell in cells if isinstance(cell, str))


def records_of(rows: list[Row], pinned: Pinned, delimiter: str = "") -> Iterable[Record] | None:
    """None if the rows are no table of questions."""
    at = header_at(rows, pinned)
    if at is None:
        return unnamed_records(rows, pinned, delimiter)
    header, body = rows[at].cells, rows[at + 1 :]
    if _is_own_header(header):
        return _under(header, body)
    if body and (joined := _with_second_line(header, body[0].cells, pinned)):
        header, body = joined, body[1:]
    if body and _is_guidance(body[0].cells, pinned):
        body = body[1:]
    body = _with_last_cells_joined(header, body, delimiter, pinned)
    records: Iterable[Record] = _stacked(header, body, pinned)
    if OPENTDB_NAMES.issubset(header):
        decode_opentdb(records := list(records))
    elif is_sensei(header, (row.cells for row in body[:SAMPLE_RECORDS])):
        records = map(from_sensei, records)
    return records


def _with_last_cells_joined(
    header: list[Cell], body: list[Row], delimiter: str, pinned: Pinned
) -> list[Row]:
    """Mends rows that are too wide only because their last cell, free text, has the delimiter."""
    if not delimiter or all(len(row.cells) <= len(header) for row in body):
        return body
    names, last = _headings(header), len(header) - 1
    sample = [dict(zip(names, row.cells, strict=False)) for row in body[:SAMPLE_RECORDS]]
    try:
        layout = layout_of(names, fields_of(sample, pinned)[0])
    except UnclearColumnsError:
        return body
    is_free = names[last] in (*layout.extras, *map(layout.details.get, ("explanation", "source")))
    if not (is_free and layout.is_complete and layout.keys and not layout.wrong):
        return body
    key = names.index(layout.keys[0])
    if any(names.index(name) > key for name in (layout.stem or "", *layout.choices)):
        return body  # only a key that comes after them shows that they have not shifted

    def joined(row: Row) -> Row:
        extra = len(row.cells) - len(header)
        if extra <= 0 or not row.line or any(map(_is_code, row.cells[key + 1 : key + 1 + extra])):
            return row
        pieces = row.line.rstrip().rstrip(delimiter).split(delimiter)[-1 - extra :]
        if [piece.strip() for piece in pieces] != row.cells[last:]:
            return row
        return replace(row, cells=[*row.cells[:last], delimiter.join(pieces).strip()])

    return list(map(joined, body))


def unnamed_records(
    rows: list[Row], pinned: Pinned, delimiter: str = ""
) -> Iterable[Record] | None:
    """The records of a table whose header is unknown or absent, if they hold questions."""
    head = rows[:SAMPLE_RECORDS]
    wide = [row for row in head if len(row.cells) > 2 and not _is_banner(row.cells)]
    if not wide or len(wide) * 3 < len(head):
        return None
    usual = Counter(len(row.cells) for row in wide).most_common(1)[0][0]
    first = next(
        (row for row in wide if (len(row.cells) - row.cells.count("")) * 2 > usual), wide[0]
    )
    if "qwsync_key" in first.cells:  # a review sheet, which quotes pairs of questions
        return None
    below = [row.cells for row in wide if row.number > first.number]
    is_pinned_by_place = UNNAMED.fullmatch(pinned.stem or "")
    if not is_pinned_by_place and _is_header(first.cells, below):
        body = rows[head.index(first) + 1 :]
        records = _under(first.cells, _with_last_cells_joined(first.cells, body, delimiter, pinned))
    else:
        records = _headless(rows, first.number, usual, [first.cells, *below])
    sample = list(islice(records, SAMPLE_RECORDS))
    return chain(sample, records) if holds_questions(sound_values(sample), pinned) else None


def _is_code(cell: Cell) -> bool:
    """Whether a cell is a bare letter or a small number, as most keys are."""
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell))


def _ends_in_key(cells: list[Cell]) -> bool:
    *rest, last = map(str, cells)
    is_verdict = truth(last) is not None and all(truth(cell) is None for cell in rest)
    return _is_code(last) or is_verdict or (last in rest[1:] and not is_flag(last))


def _ends_in_letter(cells: list[Cell]) -> bool:
    return len(cells) >= 4 and _is_code(cells[-1]) and not str(cells[-1]).isdecimal()


def _is_header(cells: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a first row is unlike those below it in the way that headings are."""
    texts = [cell if isinstance(cell, str) else "" for cell in cells]
    if not below or any(len(text) > 80 for text in texts):
        return False
    if asks(longest := max(texts, key=len)) and not longest.endswith(":") and " " in longest:
        return False
    if any(len(group) > 2 and len(group[0]) > 1 for group in numbered_names(texts)):
        return True
    coded = [
        _is_code(text)
        for at, text in enumerate(texts)
        if text and sum(_is_code(row[at]) for row in below if at < len(row)) > 0.8 * len(below)
    ]
    if coded:
        return not any(coded)
    filled = list(filter(None, texts))
    return len(set(filled)) == len(filled) and not any(text.endswith("?") for text in filled)


def _headless(
    rows: list[Row], start: int, usual: int, sample: list[list[Cell]]
) -> Iterator[Record]:
    width = max(map(len, sample))
    require_few_cells(width * len(rows))
    is_key_last = sum(map(_ends_in_key, sample)) * 3 >= len(sample) * 2
    names = _headings([""] * (usual if is_key_last else width))
    stem = max(range(usual), key=lambda at: sum(asks(str(c[at : at + 1])) for c in sample))
    phrases = [str(cells[stem]) for cells in sample if stem < len(cells)]
    is_worded = len(phrases) > 2 and all(" " in text for text in phrases[1:])
    for row in rows:
        cells, problem = row.cells, row.problem
        if is_key_last and 3 < len(cells) < usual and _ends_in_key(cells):  # it has fewer choices
            cells = [*cells[:-1], *[""] * (usual - len(cells)), cells[-1]]
        if len(cells) > len(names) and (_ends_in_key(cells) or not _ends_in_key(cells[:usual])):
            problem = "there are more cells than in other rows"
        elif [str(cell).endswith("?") for cell in cells[stem : stem + 3]] == [False, True, False]:
            problem = "the question seems to run over two cells or lines"
        elif row.number == start and is_worded and re.fullmatch("[A-Za-z_]+", phrases[0]):
            problem = "the first row may be a header; name its columns Question, A, B, Answer"
        is_title = row.number < start or len(cells) == 1 or _is_banner(cells)
        if is_title and not problem and not str(cells[0]).endswith("?"):
            yield Record(row.number, {})
        else:
            values: dict[str, object] = dict(zip(names, chain(cells, repeat("")), strict=False))
            yield Record(row.number, values, RecordError(problem) if problem else None)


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
        elif _is_banner(cells) and not has_guards:
            record.values = {}
        elif len(cells) > len(names):
            record.problem = RecordError("there are more filled cells than headings")
        if row.has_picture and record.values and not record.problem:
            record.problem = RecordError(IMAGE, "unsupported")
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
