"""Read the sheet that `export --translate` wrote and a translator filled in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice

from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.core.words import listed
from qwsync.corpus.layout import Layout
from qwsync.corpus.model import Corpus, TranslationRow, TranslationStamp
from qwsync.corpus.names import compact, unrepeated
from qwsync.corpus.records import BadFileError, Part, Record, RecordError, text_of

FORMAT_VERSION = 1
LETTERS = "ABCDEFGH"
STAMP, SITE = "qwsync_original", "qwsync_site"
# The heading of each cell to fill, and of the original's beside it.
BESIDE = {
    "Question": "Original question",
    **{f"Option {letter}": f"Original {letter}" for letter in LETTERS},
    "Explanation": "Original explanation",
}
_OPTIONS = [f"Option {letter}" for letter in LETTERS]
_HEADINGS = {compact(name): name for name in (*BESIDE, *BESIDE.values(), STAMP, SITE)}
_TELLING = {"Original question", "Original A", "Option A"}  # such a sheet, even without its stamps
_STAMP = re.compile(r"v1:([0-9]{1,19}):([\w-]+):([2-8]):([0-7]):([0-9a-f]{16})")
_GARBLED_BYTE_ORDER_MARK = re.compile(r"^[^\0-~]{1,3}")
_LAYOUT = Layout(
    stem="Question",
    choices=_OPTIONS,
    labels=tuple(LETTERS.lower()),
    keys=[STAMP],
    details={"explanation": "Explanation", "lang": "its language"},
)


def stamp_text(stamp: TranslationStamp) -> str:
    return ":".join(map(str, (f"v{FORMAT_VERSION}", *stamp)))


def with_translations(part: Part, corpus: Corpus) -> Part:
    """The part, with a fixed layout if it is such a sheet. Its rows are then added to `corpus`."""
    if part.layout:
        return part
    first = list(islice(rest := iter(part.records), 1))
    part = replace(part, records=chain(first, rest))
    names = [name for record in first for name in record.values]
    headings: dict[str, str] = {}
    repeated = []
    for name in names:
        plain = _GARBLED_BYTE_ORDER_MARK.sub("", unrepeated(name))
        if (ours := _HEADINGS.get(compact(plain))) and headings.setdefault(ours, name) != name:
            repeated.append(ours)
    if STAMP not in headings and not headings.keys() >= _TELLING:
        return part
    if repeated:
        raise BadFileError(f'two columns are headed "{repeated[0]}"; rename or delete one')
    for needed in ("Question", STAMP):
        if needed not in headings:
            raise BadFileError(f'it is a sheet to translate, but has lost the column "{needed}"')
    rows = corpus.translations = corpus.translations or {}
    return replace(
        part, records=_records(part, headings, rows), layout=_LAYOUT, key_reading="from_0"
    )


def _records(
    part: Part, headings: Mapping[str, str], rows: dict[str, TranslationRow]
) -> Iterator[Record]:
    blank: dict[str, object] = dict.fromkeys([*BESIDE, STAMP, "its language"], "")
    for record in part.records:
        read = Record(record.number, blank, record.problem)
        try:
            cells = {ours: text_of(record.values.get(name)) for ours, name in headings.items()}
            typed = {name: cells[name] for name in BESIDE if cells.get(name)}
            read.values = blank | typed
            if typed and not record.problem:
                row = _filled_row(cells)
                read.values |= {STAMP: str(row.stamp.key), "its language": row.stamp.lang}
                rows[f"#{part.sheet}:{record.number}" if part.sheet else f":{record.number}"] = row
        except RecordError as error:
            read.problem = read.problem or error
        yield read


def _filled_row(cells: Mapping[str, str]) -> TranslationRow:
    stamp = _stamp(cells.get(STAMP, ""))
    needed, spare = ["Question", *_OPTIONS[: stamp.choices]], _OPTIONS[stamp.choices :]
    if empty := [name for name in needed if not cells.get(name)]:
        raise RecordError(f"the row is half filled: it lacks {listed(empty)}")
    if extra := [name for name in spare if cells.get(name)]:
        raise RecordError(f"the original has no choice for {listed(extra)}")
    names = [*needed, "Explanation"]
    typed = tuple(cells.get(name, "") for name in names)
    shown = tuple(cells.get(BESIDE[name], "") for name in names)
    return TranslationRow(stamp, cells.get(SITE, ""), typed, shown)


def _stamp(text: str) -> TranslationStamp:
    if version := re.match("v([0-9]{1,9}):", text):
        try:
            require_known_version(int(version[1]), FORMAT_VERSION, "this sheet")
        except QwsyncError as error:
            raise BadFileError(str(error).rstrip(".")) from None
    found = _STAMP.fullmatch(text)
    if not found or int(found[4]) >= int(found[3]):
        raise RecordError(f"its {STAMP} is missing or was changed; copy it from a new export")
    return TranslationStamp(int(found[1]), found[2], int(found[3]), int(found[4]), found[5])
