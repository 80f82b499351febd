"""xlsx workbooks.

openpyxl's public read-only rows hide merged ranges, trust the stored dimensions and can't tell an
uncalculated formula from an empty cell, so sheets go through the parser beneath those rows.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import iterparse as fast_iterparse

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, MERGE_TAG, ROW_TAG, WorkSheetParser
from openpyxl.worksheet.merge import MergeCells
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

from qwsync.corpus.formats import NO_TABLE
from qwsync.corpus.formats.displayed import displayed
from qwsync.corpus.formats.table import (
    Cell,
    Row,
    placeholder_records,
    records_of,
    require_few_cells,
    row_of,
)
from qwsync.corpus.records import (
    ENTITIES,
    MAX_WORKBOOK_BYTES,
    BadCell,
    BadFileError,
    NoCorpusError,
    Part,
    Source,
    past_expansion,
    refusal,
)

_UNCALCULATED = BadCell("a formula was never calculated (open the workbook and save it)")
_ERROR = BadCell("a cell holds an error, such as #REF!")
_MAIN = f"{{{SHEET_MAIN_NS}}}"
_DAMAGED = "the workbook is damaged or cut short; save it again as xlsx"


def _elements(xml: Any) -> Iterator[Any]:
    """Each element as it ends."""
    # Entities can be declared only above the root, so the slow, safe parser stops there.
    next(iterparse(xml, events=("start",)))
    xml.seek(0)
    return (element for _, element in fast_iterparse(xml))


class _SheetParser(WorkSheetParser):
    def parse(self) -> Any:
        for element in _elements(self.source):
            if element.tag == ROW_TAG:
                yield self.parse_row(element)
                element.clear()
            elif element.tag == MERGE_TAG:
                self.merged_cells = MergeCells.from_tree(element)

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        # A formula that gave an empty text is stored with the type "str".
        is_empty = cell["value"] is None and element.get("t") != "str"
        if is_empty and element.find(FORMULA_TAG) is not None:
            cell["value"] = _UNCALCULATED
        return cell


class _BookReader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own half undoes escapes, so that a typed `_x000D_` would be decoded twice."""
        part = next((o for o in self.package.Override if o.ContentType == SHARED_STRINGS), None)
        if part is None:
            return
        with self.archive.open(part.PartName[1:]) as xml:
            for node in _elements(xml):
                if node.tag == f"{_MAIN}si":
                    runs = node.findall(f"{_MAIN}t") + node.findall(f"{_MAIN}r/{_MAIN}t")
                    self.shared_strings.append("".join(run.text or "" for run in runs))
                    node.clear()


def read_workbook(source: Source) -> list[Part] | None:
    if not any(source.members(lambda name: name.startswith("xl/workbook"))):
        return None
    sheets = sheets_of(source)
    parts = []
    has_table = False
    for title, rows in sheets.items():
        records = records_of(rows, source.pinned)
        has_table = has_table or records is not None
        if (records := records or placeholder_records(rows, source.pinned)) is not None:
            parts.append(Part(title, records, sheet=title))
    if not has_table:
        raise NoCorpusError(refusal("a workbook", NO_TABLE))
    return parts


def sheets_of(source: Source) -> dict[str, list[Row]]:
    try:
        _check_archive(source)
        with warnings.catch_warnings(action="ignore"):
            data = io.BytesIO(source.data)
            reader = _BookReader(data, read_only=True, data_only=True, keep_links=False)
            reader.read()
            return {sheet.title: _rows(sheet) for sheet in reader.wb.worksheets}
    except (BadFileError, NoCorpusError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever error the damage causes
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise BadFileError(ENTITIES) from None
        raise BadFileError(_DAMAGED) from None


def _check_archive(source: Source) -> None:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        members = archive.infolist()
    # zipfile never reads past a member's stated size, so the sum is a true bound.
    size = sum(member.file_size for member in members)
    if limit := past_expansion(len(source.data), size, MAX_WORKBOOK_BYTES):
        raise BadFileError(limit)


def _rows(sheet: Any) -> list[Row]:
    book = sheet.parent
    grid: dict[int, list[Cell]] = {}
    size = 0
    with sheet._get_source() as xml:
        parser = _SheetParser(
            xml,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, parsed in parser.parse():
            filled = [cell for cell in parsed if cell["value"] is not None]
            if not filled:
                continue
            width = max(cell["column"] for cell in filled)
            require_few_cells(size := size + width)
            cells = grid[number] = [""] * width
            for cell in filled:
                cells[cell["column"] - 1] = _shown(cell, sheet)
    if parser.merged_cells:
        _fill_merged(grid, [merged.bounds for merged in parser.merged_cells.mergeCell], size)
    rows = [row for number in sorted(grid) if (row := row_of(number, grid[number]))]
    pictured = set(_rows_under_pictures(book._archive, sheet._worksheet_path))
    for row in rows:
        row.has_picture = row.number in pictured
    return rows


def _rows_under_pictures(archive: zipfile.ZipFile, sheet_path: str) -> Iterator[int]:
    """The rows in which a floating picture has its top edge."""
    links = get_rels_path(sheet_path)  # type: ignore[no-untyped-call]
    if links not in archive.NameToInfo:
        return
    for link in get_dependents(archive, links).find(f"{REL_NS}/drawing"):
        if link.target not in archive.NameToInfo:
            continue
        with archive.open(link.target) as xml:
            for _, node in iterparse(xml):
                if node.tag.endswith("Anchor") and node.find("{*}pic") is not None:
                    yield int(node.findtext("{*}from/{*}row", "-1")) + 1


def _shown(cell: dict[str, Any], sheet: Any) -> Cell:
    value = cell["value"]
    if isinstance(value, BadCell):
        return value
    if cell["data_type"] == "e":
        return _ERROR
    if isinstance(value, str):
        return (unescape(value) if "_x" in value else value).strip()
    return displayed(value, ReadOnlyCell(sheet, **cell).number_format)


def _fill_merged(grid: dict[int, list[Cell]], ranges: list[tuple[int, ...]], size: int) -> None:
    """Rows that hold nothing of their own stay blank: a tall merged row is still one row."""
    last_row = max(grid, default=0)
    for left, top, right, bottom in ranges:
        first = grid.get(top, [])
        if len(first) < left or first[left - 1] == "":
            continue
        numbers = range(top, min(bottom, last_row) + 1)
        require_few_cells(size := size + len(numbers) * right)
        for cells in filter(None, map(grid.get, numbers)):
            cells += [""] * (right - len(cells))
            cells[left - 1 : right] = [first[left - 1]] * (right - left + 1)
