"""The sheet in which an editor gives verdicts: written, and read back."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, get_args

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import Fields
from qwsync.core.report import Results
from qwsync.core.versions import require_known_version
from qwsync.core.words import counted, excerpt
from qwsync.corpus.files import open_source
from qwsync.corpus.formats.delimited import rows_under
from qwsync.corpus.formats.sheet import DropDown, Sheet, unguarded, write_csv, write_xlsx
from qwsync.corpus.formats.table import Row
from qwsync.corpus.names import compact
from qwsync.corpus.records import BadCell, BadFileError, NoCorpusError
from qwsync.decide.items import Item, calls_for_fix
from qwsync.decisions import Verdict, VerdictWord
from qwsync.files import replacing

FORMAT_VERSION = 2
VERDICT, SOURCE, KEY = "Verdict", "Made from", "qwsync_key"
# So named that reading never takes the sheet for a question file.
STEMS = ("Record's question", "Other's question")
_COLUMNS = {
    VERDICT: 12,
    "Possible verdicts": 34,
    "Reason": 40,
    **dict.fromkeys(STEMS, 45),
    **dict.fromkeys(("Record's answer", "Other's answer"), 20),
    **dict.fromkeys(("Record's choices", "Other's choices"), 28),
    **dict.fromkeys(("Record's explanation", "Other's explanation"), 35),
    **dict.fromkeys(("Record's details", "Other's details"), 22),
    **dict.fromkeys(("Record", "Other"), 24),
    "Action": 14,
    SOURCE: 20,
    KEY: 38,
}
_LONGEST_SHOWN = 16_000  # fits a cell even as emoji; the site takes a quarter of it
_ROW_KEY = re.compile(
    r"v([0-9]{1,9}):([a-z /]+):([0-9a-f]{16}|[0-9a-f]{12}-[0-9a-f]{12})(?::([0-9a-f]{16}))?"
)
_WORDS: dict[str, VerdictWord] = {word: word for word in get_args(VerdictWord)}
_BETWEEN_WORDS = re.compile(r"[\s_-]+")
_PROBLEMS_SHOWN = 20
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class RowKey(NamedTuple):
    """All that `decide` needs of a row, in one cell, so that any row can stand alone."""

    version: int
    verdicts: tuple[str, ...]
    key: str
    wording: str | None  # for `replace`

    def __str__(self) -> str:
        parts = (f"v{self.version}", "/".join(self.verdicts), self.key, self.wording)
        return ":".join(filter(None, parts))

    @classmethod
    def parse(cls, text: str) -> "RowKey | None":
        found = _ROW_KEY.fullmatch(text.lower())
        if found is None or ("replace" in found[2] and not found[4]):
            return None
        return cls(int(found[1]), tuple(found[2].split("/")), found[3], found[4])


def write_review(items: Sequence[Item], source: Sequence[str], form: str, path: Path) -> Results:
    """`source` is the plan's path, or the flags that name the bench."""
    rows = sorted(items, key=lambda one: (not one.verdicts, [*one.verdicts], one.kind == "reject"))
    cells = (_row(one, shlex.join(source)) for one in rows)
    sheet = Sheet("Review", _COLUMNS, cells, len(rows), _drop_downs(rows))
    with replacing(path) as partial:
        (write_xlsx if form == "xlsx" else write_csv)(sheet, partial)
    results = Results()
    results.measure("export.written", len(rows))
    results.measure("export.to_decide", sum(bool(item.key) for item in rows))
    return results


def _drop_downs(items: list[Item]) -> list[DropDown]:
    drop_downs, first = [], 2
    for verdicts, alike in groupby(items, key=lambda item: tuple(item.verdicts)):
        following = first + len(list(alike))
        if verdicts:
            drop_downs.append(DropDown(f"A{first}:A{following - 1}", verdicts))
        first = following
    return drop_downs


def _row(item: Item, source: str) -> list[str]:
    other, verdicts = item.other, tuple(item.verdicts)
    sides = zip(_side(item.fields), _side(other.fields if other else None), strict=True)
    cells = [
        "",
        "\n".join(f"{word}: {says}" for word, says in item.verdicts.items()),
        item.reason,
        *(text for pair in sides for text in pair),
        item.ref,
        other.ref if other else "",
        item.kind,
        source,
        str(RowKey(FORMAT_VERSION, verdicts, item.key, item.wording)) if item.key else "",
    ]
    return list(map(_showable, cells))


def _side(fields: Fields | None) -> list[str]:
    if fields is None:
        return [""] * 5
    details = (fields.status, fields.type, fields.lang, fields.difficulty, *fields.subjects)
    return [
        fields.stem,
        fields.answer,
        "\n".join(fields.choices),
        fields.explanation,
        ", ".join(filter(None, details)),
    ]


def _showable(text: str) -> str:
    cut = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}… (cut)"
    return _HALF_CHARACTER.sub("\ufffd", cut)


class _SheetRow(NamedTuple):
    ref: str
    place: str  # in words
    verdict: str
    row_key: str
    action: str
    source: str
    stems: tuple[str, ...]
    problem: str | None


class _RowError(Exception):
    pass


@dataclass
class SheetVerdicts:
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by key
    blank: list[str] = field(default_factory=list)  # the keys of rows without a verdict
    is_of_bench: bool = True  # no verdict is on a plan's record, so no plan waits for it
    needs_fix: bool = False
    sources: set[str] = field(default_factory=set)  # of the rows with a verdict
    unused: list[str] = field(default_factory=list)  # refs of rows that no verdict can settle

    @property
    def undecided(self) -> int:
        """Rows that share a key are all settled by a verdict on one."""
        return sum(key not in self.verdicts for key in self.blank)

    @property
    def source(self) -> list[str]:
        """As `write_review` got it. It has passed through an editor's hands since."""
        try:
            return shlex.split(min(self.sources)) if len(self.sources) == 1 else []
        except ValueError:
            return []


def read_verdicts(path: Path) -> SheetVerdicts:
    marked, problems = SheetVerdicts(), []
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


def _take(row: _SheetRow, marked: SheetVerdicts, first_places: dict[str, str], path: Path) -> None:
    if row.problem:
        raise _RowError(row.problem)
    row_key = RowKey.parse(row.row_key)
    if row_key:
        require_known_version(row_key.version, FORMAT_VERSION, str(path))
    if not row.verdict:
        marked.blank += [row_key.key if row_key else row.row_key] if row.row_key else []
        return
    word = _WORDS.get(_BETWEEN_WORDS.sub(" ", row.verdict.lower()))
    if word is None or (row_key and word not in row_key.verdicts):
        wanted = " or ".join(f'"{one}"' for one in row_key.verdicts) if row_key else "nothing"
        raise _RowError(f'"{excerpt(row.verdict, 40)}" is no verdict for this row; write {wanted}')
    if not row.row_key:
        marked.unused.append(row.ref)
        return
    if row_key is None:
        raise _RowError(f"its {KEY} was changed; copy it from a new sheet")
    wording = row_key.wording if word == "replace" else None
    verdict = Verdict(verdict=word, about=row.stems, wording=wording)
    earlier = marked.verdicts.setdefault(row_key.key, verdict)
    marked.is_of_bench &= row.action not in ("", "review")
    marked.needs_fix |= calls_for_fix(row.action, word)
    marked.sources.add(row.source)
    first_place = first_places.setdefault(row_key.key, row.place)
    if (earlier.verdict, earlier.wording) != (word, wording):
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
            "`qwsync decide --to-sheet review.xlsx`. An edited bank goes to `qwsync plan`."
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
        row_key=text(KEY),
        action=text("Action"),
        source=text(SOURCE),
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
