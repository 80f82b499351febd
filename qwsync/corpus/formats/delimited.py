"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import count, islice

from qwsync.config import Pinned
from qwsync.corpus.formats.table import Row, header_at, records_of, row_of, unnamed_records
from qwsync.corpus.records import (
    HEAD_CHARACTERS,
    HEADER_WITHIN_ROWS,
    MAX_CELL_LENGTH,
    MAX_FILE_BYTES,
    TOO_LONG,
    Part,
    Source,
    lines_of,
)

_DELIMITERS = ",;\t|"
_RARE_DELIMITERS = "#~^:"
_DOCUMENTS = (".md", ".markdown", ".rst", ".html", ".htm", ".yaml", ".yml")
_OTHER_FORMAT = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"|<\?xml')  # JSON or XML under a table's ending
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.I)


def read_headed(source: Source) -> list[Part] | None:
    """A table that opens with its header, whatever other format its cells may quote."""
    first = next(lines_of(source.text[:HEAD_CHARACTERS]), "")
    for delimiter in _DELIMITERS:
        rows = [row for row in _rows([first], delimiter) if len(row.cells) > 3]
        if header_at(rows, source.pinned) is not None:
            return _read(source)
    return None


def read_delimited(source: Source) -> list[Part] | None:
    """In a document, a sentence that lists field names would pass for a header."""
    return None if source.ending in _DOCUMENTS else _read(source)


def _read(source: Source) -> list[Part] | None:
    text = source.text
    declared = _SEP_LINE.match(text)
    if _OTHER_FORMAT.match(text):
        return None
    delimiter = declared[1] if declared else _delimiter(text[:HEAD_CHARACTERS], source.pinned)
    if delimiter is None:
        return None
    lines = list(lines_of(text[declared.end() :] if declared else text))
    records = records_of(list(_rows(lines, delimiter)), source.pinned, delimiter)
    return None if records is None else [Part("tsv" if delimiter == "\t" else "csv", records)]


def rows_under(heading: str, text: str) -> list[Row]:
    """The rows of a table that is known by one heading; none if the text lacks it."""
    declared = _SEP_LINE.match(text)
    lines = list(lines_of(text[declared.end() :] if declared else text))
    for delimiter in declared[1] if declared else _DELIMITERS:
        rows = list(_rows(lines, delimiter))
        if any(str(cell).lower() == heading for row in rows for cell in row.cells):
            return rows
    return []


def _delimiter(head: str, pinned: Pinned) -> str | None:
    """The one that gives the earliest header, or else a table of questions without a known one."""
    lines = list(lines_of(head))
    tables = {
        delimiter: list(islice(_rows(lines, delimiter), HEADER_WITHIN_ROWS))
        for delimiter in _DELIMITERS + _RARE_DELIMITERS
        if delimiter in head
    }
    headers = []
    for delimiter, rows in tables.items():
        at = header_at(rows, pinned) if delimiter in _DELIMITERS else None
        if at is not None and not _is_markdown_table(rows[at + 1 : at + 2]):
            headers.append((rows[at].number, -len(rows[at].cells), delimiter))
    if headers:
        return min(headers)[2]
    # Where tabs or semicolons make a wide, even table, its commas are text.
    widths = {mark: {len(row.cells) for row in tables[mark]} for mark in tables if mark in ";\t"}
    even = [mark for mark, found in widths.items() if len(found) == 1 and min(found) > 5]
    return next((m for m in even or tables if unnamed_records(tables[m], pinned, m)), None)


def _is_markdown_table(below_header: list[Row]) -> bool:
    return any(
        "---" in str(row.cells[-1]) and not "".join(map(str, row.cells)).strip("-:")
        for row in below_header
    )


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Every row that is not blank. After a broken row, reading resumes on the next line."""
    # The csv module would give up inside a long cell, whose other lines would then pass for rows.
    csv.field_size_limit(MAX_FILE_BYTES)
    numbers = count(1)
    start = broken_until = 0
    while start < len(lines):
        # Lines that an unclosed quote ran over are taken singly, so that none is scanned often.
        end = start + 1 if start < broken_until else len(lines)
        rest = map(lines.__getitem__, range(start, end))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                line = lines[start + done - 1]
                if row := row_of(next(numbers), list(map(str.strip, cells)), line):
                    yield row
            start = end
        except csv.Error:
            broken_until = max(broken_until, start + reader.line_num - 1)
            if row := _loosely_quoted(next(numbers), lines[start + done], delimiter):
                yield row
            start += done + 1


def _loosely_quoted(number: int, line: str, delimiter: str) -> Row | None:
    """A line whose quotes are part of its text, as in `"Emma" is by whom?`."""
    cells = [cell.strip() for cell in line.split(delimiter)]
    if len(line) > MAX_CELL_LENGTH:
        return Row(number, [""], TOO_LONG)
    if any(cell.count('"') % 2 for cell in cells):
        return Row(number, [""], "a quotation mark is not closed")
    return row_of(number, [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in cells])
