"""Write a table as a workbook or as CSV, so that every cell is text and stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qwsync.core.errors import QwsyncError
from qwsync.corpus.records import tidied

# Only a table with such a heading has its apostrophes taken off.
OWN_COLUMN = re.compile("qwsync[_ -]", re.I)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
_FORMULA = r"[=+\-@＝＋－＠].*"
_WHOLE_NUMBER = r"(?:0|[1-9][0-9]{0,10})\Z"  # is saved as it was
_NUMBER_OR_DATE = rf"(?=[^0-9]*+[0-9])(?:[-+0-9\s.,:/%$€£¥()e]|{_MONTH}|[ap]m){{1,40}}+"
_AT_RISK = re.compile(
    rf"'*+(?:{_FORMULA}|true|false|(?!{_WHOLE_NUMBER}){_NUMBER_OR_DATE})", re.I | re.S
)


def guarded(text: str) -> str:
    """For CSV, whose cells have no type. Text that looks guarded is guarded again."""
    return f"'{text}" if _AT_RISK.fullmatch(text) else text


def guarded_as_text(text: str) -> str:
    """For a cell that is typed as text, where only what `unguarded` would take off is at risk."""
    return guarded(text) if text.startswith("'") else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _AT_RISK.fullmatch(text) else text


def is_export(headings: Iterable[object]) -> bool:
    return any(OWN_COLUMN.match(str(heading)) for heading in headings)


MAX_XLSX_CELL = 32_767
_MAX_XLSX_ROWS = 1_048_575  # below the header
_TEXT_FORMAT = "@"  # what an editor types into the cell stays text too
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass(frozen=True)
class DropDown:
    cells: str  # such as A2:A9
    options: Sequence[str]


@dataclass
class Sheet:
    title: str
    columns: dict[str, int]  # the width by heading
    rows: Iterable[Sequence[str]]
    row_count: int
    drop_downs: list[DropDown] = field(default_factory=list)


def write_csv(sheet: Sheet, path: Path) -> None:
    # Without the byte order mark, Excel takes the file for Windows-1252.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(sheet.columns)
        writer.writerows([guarded(tidied(text)) for text in row] for row in sheet.rows)


def write_xlsx(sheet: Sheet, path: Path) -> None:
    from openpyxl import Workbook

    if sheet.row_count > _MAX_XLSX_ROWS:
        raise QwsyncError(f"A workbook holds at most {_MAX_XLSX_ROWS:,} rows. Use --as csv.")
    book = Workbook(write_only=True)
    page: Any = book.create_sheet(sheet.title)
    try:
        _fill(page, sheet)
    except BaseException:
        # Left open, openpyxl's streams would fail again when collected, and print tracebacks.
        for stream in (page._rows, page._writer):
            with suppress(Exception):
                stream.close()
        raise
    packed = io.BytesIO()  # openpyxl also leaves its archive open when a write to disk fails
    book.save(packed)
    path.write_bytes(packed.getbuffer())


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    _lay_out(page, sheet)
    header = _text_cells(page, len(sheet.columns))
    for cell in header:
        cell.font = Font(bold=True)
    page.append(_filled(header, list(sheet.columns)))
    # A row is written as it is appended, so one set of styled cells serves them all.
    cells = _text_cells(page, len(sheet.columns))
    for row in sheet.rows:
        page.append(_filled(cells, row))
    page.auto_filter.ref = f"A1:{get_column_letter(len(cells))}{sheet.row_count + 1}"
    page.close()


def _lay_out(page: Any, sheet: Sheet) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    page.freeze_panes = "B2"
    for number, width in enumerate(sheet.columns.values(), 1):
        column = page.column_dimensions[get_column_letter(number)]
        column.width, column.number_format = width, _TEXT_FORMAT
    for drop_down in sheet.drop_downs:
        options = f'"{",".join(drop_down.options)}"'
        page.data_validations.append(
            DataValidation("list", options, allow_blank=True, sqref=drop_down.cells)
        )


def _text_cells(page: Any, count: int) -> list[Any]:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    cells = [WriteOnlyCell(page) for _ in range(count)]
    for cell in cells:
        cell.number_format = _TEXT_FORMAT
        cell.alignment = Alignment(vertical="top", wrap_text=True)
    return cells


def _filled(cells: list[Any], texts: Sequence[str]) -> list[Any]:
    for cell, text in zip(cells, texts, strict=True):
        cell.value = _NEEDS_ESCAPE.sub(_escape, guarded_as_text(tidied(text))) or None
        # openpyxl has taken `=…` for a formula and `#N/A` for an error.
        cell.data_type = "n" if cell.value is None else "s"
    return cells


def _escape(found: re.Match[str]) -> str:
    return f"_x{ord(found[0]):04X}_"
