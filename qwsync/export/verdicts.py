"""Read the verdicts out of a review sheet, however it was sorted, filtered or saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, get_args

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.core.words import counted, excerpt
from qwsync.corpus.files import open_source
from qwsync.corpus.formats.delimited import rows_under
from qwsync.corpus.formats.sheet import unguarded
from qwsync.corpus.formats.table import Row
from qwsync.corpus.names import compact
from qwsync.corpus.records import BadCell, BadFileError, NoCorpusError
from qwsync.decisions import Verdict, VerdictWord
from qwsync.export.review_sheet import FORMAT_VERSION, KEY, STEMS, VERDICT, Ticket

_WORDS: dict[str, VerdictWord] = {word: word for word in get_args(VerdictWord)}
_BETWEEN_WORDS = re.compile(r"[\s_-]+")
_PROBLEMS_SHOWN = 20


class _SheetRow(NamedTuple):
    ref: str
    place: str  # in words
    verdict: str
    ticket: str
    stems: tuple[str, ...]
    problem: str | None


class _RowError(Exception):
    pass


@dataclass
class Marked:
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by key
    undecided: int = 0
    unused: list[str] = field(default_factory=list)  # refs of rows that no verdict can settle


def read_verdicts(path: Path) -> Marked:
    marked, problems = Marked(), []
    first_places: dict[str, str] = {}
    for row in _sheet_rows(path):
        try:
            _take(row, marked, first_places, path)
        except _RowError as error:
            problems.append(f"  {row.place}: {error}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        head = f"{path}: nothing was stored. Mend {counted(len(problems), 'row')} and run again:"
        rest = [f"  and {more:,} more"] if more > 0 else []
        raise QwsyncError("\n".join([head, *problems[:_PROBLEMS_SHOWN], *rest]))
    return marked


def _take(row: _SheetRow, marked: Marked, first_places: dict[str, str], path: Path) -> None:
    if row.problem:
        raise _RowError(row.problem)
    ticket = Ticket.parse(row.ticket)
    if ticket:
        require_known_version(ticket.version, FORMAT_VERSION, str(path))
    if not row.verdict:
        marked.undecided += bool(row.ticket)
        return
    word = _WORDS.get(_BETWEEN_WORDS.sub(" ", row.verdict.lower()))
    if word is None or (ticket and word not in ticket.verdicts):
        wanted = " or ".join(f'"{one}"' for one in ticket.verdicts) if ticket else "nothing"
        raise _RowError(f'"{excerpt(row.verdict, 40)}" is no verdict for this row; write {wanted}')
    if not row.ticket:
        marked.unused.append(row.ref)
        return
    if ticket is None:
        raise _RowError(f"its {KEY} was changed; copy it from a new export of the plan")
    earlier = marked.verdicts.setdefault(ticket.key, Verdict(verdict=word, about=row.stems))
    first_place = first_places.setdefault(ticket.key, row.place)
    if earlier.verdict != word:
        raise _RowError(f'{first_place} is about the same questions, and says "{earlier.verdict}"')


def _sheet_rows(path: Path) -> Iterator[_SheetRow]:
    is_review = False
    for title, rows in _tables(path).items():
        # Sorting can move the header to any row.
        header = next((row for row in rows if KEY in (str(c).lower() for c in row.cells)), None)
        if header is None:
            continue
        headings = [compact(str(cell)) for cell in header.cells]
        if headings.count(compact(VERDICT)) != 1:
            raise QwsyncError(f'{path} must have exactly one column headed "{VERDICT}".')
        is_review = True
        for row in rows:
            is_title = row.number < header.number and len(set(row.cells) - {""}) == 1
            if row.cells != header.cells and not (is_title and not row.problem):
                yield _sheet_row(row, headings, path, title)
    if not is_review:
        raise QwsyncError(
            f"{path} is no review sheet: it has no {KEY} column. Make one with "
            "`qwsync export plan.json -o review.xlsx`. An edited bank goes to `qwsync plan`."
        )


def _sheet_row(row: Row, headings: list[str], path: Path, title: str) -> _SheetRow:
    cells = dict(zip(headings, row.cells, strict=False))

    def text(heading: str) -> str:
        cell = cells.get(compact(heading), "")
        return "" if isinstance(cell, BadCell) else unguarded(cell)

    needed = (cells.get(compact(heading)) for heading in (VERDICT, KEY))
    bad_cell = next((cell.reason for cell in needed if isinstance(cell, BadCell)), None)
    return _SheetRow(
        ref=f"{path}#{title}:{row.number}" if title else f"{path}:{row.number}",
        place=f"row {row.number} of {title}" if title else f"row {row.number}",
        verdict=text(VERDICT),
        ticket=text(KEY),
        stems=tuple(excerpt(stem, 200) for stem in map(text, STEMS) if stem),
        problem=row.problem or bad_cell,
    )


def _tables(path: Path) -> dict[str, list[Row]]:
    source = open_source(path, Pinned())
    if not source.is_zip:
        return {"": rows_under(KEY, source.text)}
    from qwsync.corpus.formats.workbook import sheets_of

    try:
        return sheets_of(source)
    except (BadFileError, NoCorpusError) as error:
        raise QwsyncError(f"Cannot read {path}: {error}.") from None
