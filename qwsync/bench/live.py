"""What the two live sources share: which rows to select, and how to collect them.

Fetching rows one by one is slow in Python, so the server or PHP packs thousands into one value.
Each field is UTF-8 followed by the byte 0xFF, which UTF-8 never holds.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from sys import intern
from typing import NamedTuple

from qwsync.bench import rows as stored
from qwsync.bench.columns import question_columns
from qwsync.bench.rows import Excerpt, PostRow, RawTable, SiteRows, TermRow
from qwsync.core.assumptions import Columns
from qwsync.core.bench import Details, Origin, PostDates
from qwsync.core.marks import HISTORY_OPTIONS, UNDO_META
from qwsync.core.rules.live import NO_SNAPSHOT
from qwsync.core.words import listed

READING = "Reading the site's rows"
END_OF_VALUE = b"\xff"
TABLES = (*stored.CORE_TABLES, stored.INDEX_TABLE, stored.SUBJECTS_TABLE)

# Under READ COMMITTED, a server ignores WITH CONSISTENT SNAPSHOT.
BEGIN_SNAPSHOT = (
    "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT",
)
CATALOG_QUERY = (
    "SELECT t.table_name, t.engine, t.table_collation, e.transactions"
    " FROM information_schema.tables t"
    " LEFT JOIN information_schema.engines e ON e.engine = t.engine"
    " WHERE t.table_schema = DATABASE()"
)
DATABASE_QUERY = "SELECT @@hostname, @@port, DATABASE()"

Block = dict[str, list[str]]  # values by column


class CatalogRow(NamedTuple):
    """A view has only its name."""

    name: str
    engine: str | None
    collation: str | None
    transactions: str | None


@dataclass(frozen=True)
class Selection:
    table: str  # without the prefix
    columns: tuple[str, ...] = ()  # none: all columns of a table that need not exist
    where: str | None = None  # a column, whose value must be `among` these
    among: tuple[str, ...] = ()
    like: str | None = None  # or else fit this pattern
    of_posts: str | None = None  # or else be the ID of a post of this type
    post_ids: tuple[str, ...] = ()  # and if there are any, be about one of these posts
    post_column: tuple[str, ...] = ()  # in lower case: the first of these that the table has

    @property
    def is_short(self) -> bool:
        """Whether an index finds its few rows at once."""
        return bool(self.post_ids or self.of_posts)


_POST_COLUMNS = ("ID", "post_status", "post_title", "post_content", "guid")
# Taxonomies come before the terms and links that are filtered by them.
SELECTIONS = {
    "home": Selection("options", ("option_value",), "option_name", ("home",)),
    "questions": Selection("posts", _POST_COLUMNS, "post_type", (stored.QUESTION_TYPE,)),
    "quizzes": Selection("posts", ("ID", "post_status"), "post_type", (stored.QUIZ_TYPE,)),
    "quiz_meta": Selection(
        "postmeta", ("post_id", "meta_key", "meta_value"), "post_id", of_posts=stored.QUIZ_TYPE
    ),
    "meta": Selection(
        "postmeta", ("meta_id", "post_id", "meta_key", "meta_value"), "meta_key", stored.META_KEYS
    ),
    "taxonomies": Selection(
        "term_taxonomy",
        ("term_id", "term_taxonomy_id", "taxonomy", "parent"),
        "taxonomy",
        (stored.DIFFICULTY_TAXONOMY, stored.SUBJECT_TAXONOMY),
    ),
    "terms": Selection("terms", ("term_id", "name", "slug")),
    "links": Selection("term_relationships", ("object_id", "term_taxonomy_id")),
    "index": Selection(stored.INDEX_TABLE),
    "subject_rows": Selection(stored.SUBJECTS_TABLE),
}
_DETAILS = {
    "dates": Selection("posts", ("ID", *stored.DATE_COLUMNS), "post_type", (stored.QUESTION_TYPE,)),
    "history": Selection(
        "options",
        ("option_id", "option_name", "option_value"),
        "option_name",
        like=HISTORY_OPTIONS.replace("_", r"\_") + "%",
    ),
    "undo_marks": Selection(
        "postmeta", ("post_id", "meta_key"), "meta_key", like=UNDO_META.replace("_", r"\_") + "%"
    ),
}
_STEMS = replace(SELECTIONS["questions"], columns=("ID", "post_title", "post_content"))


def selections_for(
    details: bool, excerpt: Excerpt | None, columns: Columns
) -> dict[str, Selection]:
    selections = SELECTIONS | _DETAILS if details else SELECTIONS
    if excerpt is None:
        return selections
    post_columns = {
        **dict.fromkeys(("questions", "dates"), ("id",)),
        **dict.fromkeys(("meta", "undo_marks"), ("post_id",)),
        "links": ("object_id",),
        "index": question_columns(columns.index_question),
        "subject_rows": question_columns(columns.subjects_question),
    }
    post_ids = tuple(map(str, excerpt.post_ids))
    narrowed = {
        name: replace(selections[name], post_ids=post_ids, post_column=names)
        for name, names in post_columns.items()
        if name in selections
    }
    return selections | narrowed | ({"stems": _STEMS} if excerpt.with_stems else {})


def is_whole(packed: bytes, columns: Sequence[str], count: int) -> bool:
    """Whether no value of `count` rows is missing or cut short."""
    return packed[-1:] in END_OF_VALUE and packed.count(END_OF_VALUE) == count * len(columns)


def unpack(packed: bytes, columns: Sequence[str]) -> Block:
    # Decoding as Latin-1 is quick and right for ASCII. Other values are decoded again as UTF-8.
    values = packed.decode("latin-1").split(END_OF_VALUE.decode("latin-1"))
    return {name: _as_utf8(values[at : -1 : len(columns)]) for at, name in enumerate(columns)}


def _as_utf8(values: list[str]) -> list[str]:
    if "".join(values).isascii():
        return values
    return [
        value if value.isascii() else value.encode("latin-1").decode(errors="replace")
        for value in values
    ]


class Collector:
    """Builds `rows` from blocks, which come in the order of `selections`."""

    def __init__(self, origin: Origin, selections: dict[str, Selection]) -> None:
        self._details = Details()
        self._quiz_meta: list[tuple[int, str, str]] = []
        details = self._details if _DETAILS.keys() <= selections.keys() else None
        self.rows = SiteRows(origin, quiz_meta=self._quiz_meta, details=details)
        self.selections = selections
        self.rows_read = 0
        self._taxonomies: dict[str, list[tuple[int, str, int]]] = {}

    def describe(
        self, prefix: str, catalog: Iterable[CatalogRow], database: Iterable[object]
    ) -> None:
        """`database` is the answer to DATABASE_QUERY."""
        self.rows.origin.prefix = prefix
        place = "/".join(map(str, (*database, prefix)))
        self.rows.origin.database = hashlib.sha256(place.encode()).hexdigest()[:16]
        by_name = {table.name: table for table in catalog}
        ours = {name: by_name[prefix + name] for name in TABLES if prefix + name in by_name}
        for name, table in ours.items():
            if table.collation:
                self.rows.charsets[name] = table.collation.partition("_")[0]
        unsafe = [f"{t.name} ({t.engine})" for t in ours.values() if t.transactions == "NO"]
        if unsafe:
            message = f"An edit during the read can show as drift: {listed(unsafe)} can't be read "
            self.rows.origin.findings.append(NO_SNAPSHOT.finding(message + "in one snapshot."))

    def add(self, selection: str, block: Block) -> None:
        rows = self.rows
        columns = list(block.values())
        self.rows_read += len(columns[0])
        match selection:
            case "home":
                rows.origin.home_url = next(iter(columns[0]), rows.origin.home_url)
            case "questions":
                self._add_questions(*columns)
            case "quizzes":
                rows.quizzes.update(zip(map(int, columns[0]), columns[1], strict=True))
            case "meta":
                meta_ids, post_ids, keys, values = columns
                numbers = map(int, meta_ids), map(int, post_ids)
                rows.meta.add(zip(*numbers, keys, self._share(values), strict=True))
            case "taxonomies":
                for term_id, own_id, taxonomy, parent in zip(*columns, strict=True):
                    uses = self._taxonomies.setdefault(term_id, [])
                    uses.append((int(own_id), taxonomy, int(parent)))
            case "terms":
                self._add_terms(columns)
            case "links":
                self._add_links(*columns)
            case "index":
                rows.index = self._extended(rows.index, stored.INDEX_TABLE, block)
            case "subject_rows":
                rows.subject_rows = self._extended(rows.subject_rows, stored.SUBJECTS_TABLE, block)
            case _:
                self._add_by_id(selection, map(int, columns[0]), *columns[1:])

    def _add_by_id(self, selection: str, ids: Iterable[int], *columns: list[str]) -> None:
        details = self._details
        match selection:
            case "dates":
                dates = map(PostDates, *map(self._share, columns))
                details.dates.update(zip(ids, dates, strict=True))
            case "history":
                details.history += zip(ids, columns[0], columns[1], strict=True)
            case "undo_marks":
                plan_ids = (key.removeprefix(UNDO_META) for key in columns[0])
                details.undo_marks += zip(ids, plan_ids, strict=True)
            case "quiz_meta":
                rows = zip(ids, columns[0], columns[1], strict=True)
                self._quiz_meta += (row for row in rows if row[1] not in stored.META_KEYS)
            case "stems":
                stems = [
                    text if text.strip() else title for title, text in zip(*columns, strict=True)
                ]
                self.rows.stems.update(zip(ids, stems, strict=True))

    def _add_questions(self, *columns: list[str]) -> None:
        self.rows.questions += [
            PostRow(int(id_), intern(status), title, title if title == content else content, guid)
            for id_, status, title, content, guid in zip(*columns, strict=True)
        ]

    def _add_terms(self, columns: list[list[str]]) -> None:
        for term_id, name, slug in zip(*columns, strict=True):
            for own_id, taxonomy, parent in self._taxonomies.get(term_id, ()):
                self.rows.terms.append(TermRow(int(term_id), own_id, taxonomy, name, slug, parent))

    def _add_links(self, post_ids: list[str], taxonomy_ids: list[str]) -> None:
        ours = {str(term.term_taxonomy_id): term.term_taxonomy_id for term in self.rows.terms}
        self.rows.links += [
            (int(post_id), ours[taxonomy_id])
            for post_id, taxonomy_id in zip(post_ids, taxonomy_ids, strict=True)
            if taxonomy_id in ours
        ]

    def _extended(self, table: RawTable | None, name: str, block: Block) -> RawTable:
        table = table or RawTable(f"{self.rows.origin.prefix}{name}", {key: [] for key in block})
        for column, values in block.items():
            table.columns[column] += self._share(values)
        return table

    @staticmethod
    def _share(values: list[str]) -> Iterable[str]:
        """The same values, with equal ones held once."""
        seen: dict[str, str] = {}
        return map(seen.setdefault, values, values)
