"""Read the rows of a table that `export` wrote, cell by cell.

Such a row edits its post, so nothing about it is guessed: only qwsync's own headings count, and a
column that is missing says nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from string import ascii_uppercase

from qwsync.config import Pinned
from qwsync.core.rules.export import COLUMN_IGNORED
from qwsync.core.words import excerpt, listed
from qwsync.corpus.choices import items_of
from qwsync.corpus.drafts import subjects_in
from qwsync.corpus.layout import Layout, pinned_names, same_name
from qwsync.corpus.model import TableRow
from qwsync.corpus.names import meaning_of, unrepeated
from qwsync.corpus.records import (
    HEADER_WITHIN_ROWS,
    NoCorpusError,
    Note,
    Part,
    Record,
    RecordError,
    Source,
    text_of,
)

_OPTIONS = tuple(f"option {letter}" for letter in "abcdefghij")
# Each role's heading in a table, then its name in JSON Lines. A space stands for `_` too.
_HEADINGS = {
    "stem": ("question", "stem"),
    "choices": ("choices",),
    **{option: (option,) for option in _OPTIONS},
    "key": ("correct letter",),
    "index": ("correct idx",),
    "explanation": ("explanation",),
    "type": ("type",),
    "lang": ("language", "lang"),
    "difficulty": ("difficulty",),
    "subjects": ("subjects",),
    "source": ("source",),
    "review": ("qwsync key",),
    **{role: (f"qwsync {role}",) for role in ("status", "post", "site", "digest")},
}
_DETAILS = ("type", "explanation", "lang", "difficulty", "subjects", "source")
_TEXTS = ("stem", "type", "explanation", "lang", "difficulty", "source", "status")
_GARBLED_BYTE_ORDER_MARK = re.compile(r"^(?:[^\0-~]{1,3}|\?{1,3})")
_POST_ID = re.compile(r"([0-9]{1,19}|[0-9]{1,3}(?:[,.'\s][0-9]{3}){1,5})(?:[.,]00?)?")
_LETTERS = {str(at): letter for at, letter in enumerate(ascii_uppercase)}
_Columns = Mapping[str, Sequence[str]]  # by role: its headings, several where one is repeated


def with_rows(part: Part, source: Source, rows: dict[str, TableRow]) -> Iterator[Part]:
    """The part, with a fixed layout if qwsync exported it. Its rows are then added to `rows`."""
    if part.layout:
        yield part
        return
    sample = list(islice(rest := iter(part.records), HEADER_WITHIN_ROWS))
    part = replace(part, records=chain(sample, rest))
    roles = {role for one in sample for role in _columns(tuple(one.values), source.pinned)}
    if "review" in roles:
        raise NoCorpusError("it is a review sheet; give it to `qwsync decide`")
    if "post" not in roles:
        if "digest" in roles:
            lost = "without its column qwsync_post, it can add questions but edit none"
            source.notes.append(Note(COLUMN_IGNORED, lost))
        yield part
        return
    own: list[Record] = []
    others: list[Record] = []  # a line that was added to JSON Lines can have any shape
    for record in part.records:
        columns = _columns(tuple(record.values), source.pinned)
        is_own = "post" in columns or {"stem", "choices", "index"} <= columns.keys()
        (own if is_own else others).append(record)
    names = tuple(dict.fromkeys(name for record in own for name in record.values))
    layout = _layout(_columns(names, source.pinned), names)
    is_cells = part.sheet is not None or part.node in ("csv", "tsv")
    # An exported CSV file starts with a byte order mark, so one in plain ASCII has been recoded.
    is_text = is_cells and not source.is_zip
    is_unicode = not is_text or (source.decoded[1].startswith("utf") and not source.data.isascii())
    for record in own:
        row = TableRow(is_cells, is_unicode)
        _fill(row, record.values, _columns(tuple(record.values), source.pinned))
        row.problem = record.problem.reason if record.problem else row.problem
        rows[f"#{part.sheet}:{record.number}" if part.sheet else f":{record.number}"] = row
        record.problem = record.problem or _why_no_question(row, layout)
        record.values = dict.fromkeys(names) | record.values
    if ignored := [name for name in layout.extras if meaning_of(name) and unrepeated(name) == name]:
        shown = listed([f'"{excerpt(name, 40)}"' for name in ignored], 5)
        source.notes.append(Note(COLUMN_IGNORED, f"only qwsync's own columns count, not {shown}"))
    counts_from_0 = "index" in roles and "key" not in roles
    yield replace(part, records=own, layout=layout, key_reading="from_0" if counts_from_0 else None)
    if others:
        yield replace(part, records=others)


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...], pinned: Pinned) -> _Columns:
    by_heading = defaultdict(list)
    for name in names:
        heading = _GARBLED_BYTE_ORDER_MARK.sub("", unrepeated(name)).strip('" ')
        by_heading[re.sub(r"[\s_-]+", " ", heading.lower())].append(name)
    columns = {}
    for role, headings in _HEADINGS.items():
        if heading := next((one for one in headings if one in by_heading), ""):
            columns[role] = by_heading[heading]
    for role, wanted in pinned_names(pinned).items():
        found = [name for name in names if same_name(name, wanted[0])]
        if found and role in ("stem", "key", *_DETAILS):
            columns[role] = found
    return columns


def _layout(columns: _Columns, names: Sequence[str]) -> Layout:
    first = {role: headings[0] for role, headings in columns.items()}
    options = [option for option in _OPTIONS if option in first]
    layout = Layout(
        stem=first.get("stem"),
        choices=[first[role] for role in options or ["choices"] if role in first],
        labels=tuple(option[-1] for option in options),
        keys=[first[role] for role in ("key", "index") if role in first][:1],
        details={role: first[role] for role in _DETAILS if role in first},
    )
    used = {name for of_field in layout.places().values() for name in of_field}
    layout.extras = [name for name in names if name not in used]
    return layout


def _why_no_question(row: TableRow, layout: Layout) -> RecordError | None:
    """Such a row is not taken for an empty one, since it may well be an edit."""
    if row.cells.get("stem") and row.options:
        return None
    if row.problem:
        return RecordError(row.problem)
    if row.post_id:
        return RecordError("the row holds only a part of its question", "unsupported")
    return None if layout.stem else RecordError("the row names no post, and holds no question")


def _fill(row: TableRow, values: Mapping[str, object], columns: _Columns) -> None:
    for role, (name, *repeats) in columns.items():
        try:
            if any(values[other] != values[name] for other in repeats):
                raise RecordError(f'two columns are headed "{name}", and differ; rename one')
            _take(row, role, values[name])
        except RecordError as error:
            row.problem = row.problem or error.reason


def _take(row: TableRow, role: str, value: object) -> None:
    if role in _TEXTS:
        row.cells[role] = text_of(value)
    elif role in _OPTIONS:
        row.options[_OPTIONS.index(role)] = text_of(value)
        row.lists_all_options = False
    elif role == "choices":
        row.options = dict(enumerate(map(text_of, items_of(value))))
        row.lists_all_options = True
    elif role == "subjects":
        row.subjects = subjects_in(value, "subjects")
    elif role == "key":
        row.key = text_of(value)
    elif role == "index" and row.key is None:
        row.key = _LETTERS.get(text_of(value), "")
    elif role == "site":
        row.site = text_of(value)
    elif role == "digest":
        row.stamp = text_of(value)
    elif role == "post" and (text := text_of(value)):
        if not (found := _POST_ID.fullmatch(text)):
            raise RecordError(f'its qwsync_post "{excerpt(text, 40)}" is no post ID')
        row.post_id = int(re.sub("[^0-9]", "", found[1])) or None
