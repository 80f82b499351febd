"""A bench's rows in one SQLite file: questions, quizzes, the home URL and qwsync's history."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice, starmap
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter

from qwsync.bench.rows import PostRow, RawTable, SiteRows, TermRow
from qwsync.core.bench import Details, Origin, PostDates
from qwsync.core.errors import QwsyncError
from qwsync.core.report import utc_now
from qwsync.core.versions import require_known_version
from qwsync.files import replacing

FORMAT_VERSION = 2  # stored as SQLite's user_version

_APPLICATION_ID = b"qwsy"
_APPLICATION_ID_AT = 68  # in the file's header
_BATCH_ROWS = 10_000  # part of the format: the checksum runs over batches
_TABLES: dict[str, dict[str, type]] = {
    "about": {"json": str},
    "questions": {"id": int, "status": str, "title": str, "content": str, "guid": str},
    "quizzes": {"id": int, "status": str},
    "meta": {"meta_id": int, "post_id": int, "meta_key": str, "meta_value": str},
    "terms": get_type_hints(TermRow),
    "links": {"post_id": int, "term_taxonomy_id": int},
    "plugin_tables": {"role": str, "name": str, "columns_json": str},
}
_DETAIL_TABLES: dict[str, dict[str, type]] = {  # since version 2
    "dates": {"id": int, **get_type_hints(PostDates)},
    "history": {"option_id": int, "name": str, "value": str},
    "undo_marks": {"post_id": int, "plan_id": str},
    "quiz_meta": {"quiz_id": int, "meta_key": str, "meta_value": str},
}
_ALL_TABLES = _TABLES | _DETAIL_TABLES
_PLUGIN_TABLES = ("index", "subject_rows")

Row = tuple[Any, ...]


@dataclass
class _About:
    __pydantic_config__ = ConfigDict(extra="forbid")

    taken_at: datetime
    origin: Origin
    charsets: dict[str, str]
    has_details: bool = False  # not where the snapshot was made from one of version 1


def is_snapshot(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            header = file.read(100)
    except OSError as error:
        raise QwsyncError(f"Cannot read {path}: {error.strerror}.") from None
    return header.startswith(b"SQLite") and header.startswith(_APPLICATION_ID, _APPLICATION_ID_AT)


def write_snapshot(rows: SiteRows, path: Path) -> None:
    try:
        with replacing(path) as partial, closing(sqlite3.connect(partial)) as database:
            # The file is moved into place only when whole, so it needs no journal.
            database.execute("PRAGMA journal_mode = OFF")
            database.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            _write_tables(database, _contents(rows))
            database.commit()
    except sqlite3.Error as error:
        raise QwsyncError(f"Cannot write {path}: {error}.") from None


def read_snapshot(path: Path, details: bool = False) -> SiteRows:
    if not is_snapshot(path):
        raise QwsyncError(
            f"{path} holds a SQLite database, but not as `qwsync snapshot` writes one. "
            "If it is a gzipped snapshot, unpack it first."
        )
    # `immutable` takes no lock and makes no journal, so a read-only folder will do.
    address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            require_known_version(version, FORMAT_VERSION, f"The snapshot {path}")
            return _read_rows(database, path.name, version, details)
    except (sqlite3.Error, ValueError, TypeError, OverflowError):
        raise QwsyncError(
            f"The snapshot {path} is damaged, cut short or edited. Copy or take it again."
        ) from None


def _contents(rows: SiteRows) -> dict[str, Iterable[Row]]:
    question_ids = {question.id for question in rows.questions}
    term_ids = {term.term_taxonomy_id for term in rows.terms}
    # The label can name a database user or a host.
    origin = replace(rows.origin, label="")
    about = _About(utc_now(), origin, rows.charsets, rows.details is not None)
    details = rows.details or Details()
    plugin_tables = {role: getattr(rows, role) for role in _PLUGIN_TABLES}
    return {
        "about": [(TypeAdapter(_About).dump_json(about).decode(),)],
        "questions": rows.questions,
        "quizzes": rows.quizzes.items(),
        "meta": (row for row in rows.meta if row[1] in question_ids),
        "terms": rows.terms,
        "links": (link for link in rows.links if link[0] in question_ids and link[1] in term_ids),
        "plugin_tables": (
            (role, table.name, json.dumps(table.columns))
            for role, table in plugin_tables.items()
            if table is not None
        ),
        "dates": ((post_id, *dates) for post_id, dates in details.dates.items()),
        "history": details.history,
        "undo_marks": details.undo_marks,
        "quiz_meta": rows.quiz_meta or [],
    }


def _write_tables(database: sqlite3.Connection, contents: dict[str, Iterable[Row]]) -> None:
    for statement in _schema(FORMAT_VERSION):
        database.execute(statement)
    for table, columns in _ALL_TABLES.items():
        insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
        checksum = 0
        for batch in _batches(contents[table]):
            database.executemany(insert, batch)
            checksum = _checksum(batch, checksum)
        database.execute("INSERT INTO checksums VALUES (?, ?)", (table, checksum))


def _read_rows(database: sqlite3.Connection, label: str, version: int, details: bool) -> SiteRows:
    _require_sound(database, version)
    ((about_json,),) = _read_table(database, "about")
    about = TypeAdapter(_About).validate_json(about_json)
    taken = (
        f"The snapshot was taken on {about.taken_at:%Y-%m-%d at %H:%M} UTC "
        f"(source: {about.origin.kind})."
    )
    detected = [*about.origin.detected, taken]
    rows = SiteRows(
        origin=replace(about.origin, kind="snapshot", label=label, detected=detected),
        questions=list(starmap(PostRow, _read_table(database, "questions"))),
        quizzes=dict(_read_table(database, "quizzes")),
        terms=list(starmap(TermRow, _read_table(database, "terms"))),
        links=list(_read_table(database, "links")),
        charsets=about.charsets,
    )
    rows.meta.add(_read_table(database, "meta"))
    for role, name, columns in list(_read_table(database, "plugin_tables")):
        table = RawTable(name, TypeAdapter(dict[str, list[str]]).validate_json(columns))
        if role not in _PLUGIN_TABLES or len(set(map(len, table.columns.values()))) > 1:
            raise ValueError("not a plugin table")
        setattr(rows, role, table)
    rows.quiz_meta = list(_read_table(database, "quiz_meta")) if about.has_details else None
    if details and about.has_details:
        rows.details = Details(
            {post_id: PostDates(*dates) for post_id, *dates in _read_table(database, "dates")},
            list(_read_table(database, "history")),
            list(_read_table(database, "undo_marks")),
        )
    return rows


def _schema(version: int) -> list[str]:
    tables = {"checksums": ("name", "crc32"), **(_TABLES if version == 1 else _ALL_TABLES)}
    return [f"CREATE TABLE {table} ({', '.join(columns)})" for table, columns in tables.items()]


def _require_sound(database: sqlite3.Connection, version: int) -> None:
    """With views, computed columns or pages used twice, a small file could yield endless rows."""
    if [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")] != _schema(version):
        raise ValueError("the schema differs")
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise ValueError("the pages are damaged")


def _read_table(database: sqlite3.Connection, table: str) -> Iterator[Row]:
    """SQLite notices damage to its own structure, but not to the values."""
    checksum = 0
    for batch in _batches(database.execute(f"SELECT * FROM {table} ORDER BY rowid")):
        checksum = _checksum(batch, checksum)
        for values, kind in zip(zip(*batch, strict=True), _ALL_TABLES[table].values(), strict=True):
            if set(map(type, values)) != {kind}:
                raise ValueError(f"{table} has a value of the wrong type")
        yield from batch
    stored = database.execute("SELECT crc32 FROM checksums WHERE name = ?", (table,)).fetchone()
    if stored != (checksum,):
        raise ValueError(f"the checksum of {table} differs")


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        yield batch


def _checksum(batch: list[Row], so_far: int) -> int:
    return zlib.crc32(json.dumps(batch, check_circular=False).encode(), so_far)
