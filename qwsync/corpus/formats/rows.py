"""A table's rows, as workbooks and CSV give them."""

from dataclasses import dataclass

from qwsync.corpus.records import MAX_CELLS, BadCell, BadFileError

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
