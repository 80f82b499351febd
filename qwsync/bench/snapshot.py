"""A bench's rows in one SQLite file: question data and the home URL, nothing else."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice, starmap
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from qwsync.bench.rows import PostRow, RawTable, SiteRows, TermRow
from qwsync.core.bench import Origin
from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.storage.atomic import replacing

FORMAT_VERSION = 1  # stored as SQLite's user_version

_APPLICATION_ID = b"qwsy"
_APPLICATION_ID_AT = 68  # in the file's header
_BATCH_ROWS = 10_000  # part of the format: the checksum runs over batches
_TABLES = {
    "about": ("json",),
    "questions": PostRow._fields,
    "quizzes": ("id", "status"),
    "meta": ("meta_id", "post_id", "meta_key", "meta_value"),
    "terms": TermRow._fields,
    "links": ("post_id", "term_taxonomy_id"),
    "plugin_tables": ("role", "name", "columns_json"),
}
_PLUGIN_TABLES = ("index", "subject_rows")

Row = tuple[Any, ...]


@dataclass
class _About:
    taken_at: datetime
    origin: Origin
    charsets: dict[str, str]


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


def read_snapshot(path: Path) -> SiteRows:
    if not is_snapshot(path):
        raise QwsyncError(f"{path} is a SQLite database, but not one that `qwsync snapshot` wrote.")
    # `immutable` takes no lock and makes no journal, so a read-only folder will do.
    address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            require_known_version(version, FORMAT_VERSION, f"The snapshot {path}")
            return _read_rows(database, path.name)
    except (sqlite3.Error, ValueError, TypeError, OverflowError):
        raise QwsyncError(
            f"The snapshot {path} is damaged, cut short or edited. Copy or take it again."
        ) from None


def _contents(rows: SiteRows) -> dict[str, Iterable[Row]]:
    question_ids = {question.id for question in rows.questions}
    term_ids = {term.term_taxonomy_id for term in rows.terms}
    # The label can name a database user or a host.
    origin = replace(rows.origin, label="")
    about = _About(datetime.now(UTC).replace(microsecond=0), origin, rows.charsets)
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
    }


def _write_tables(database: sqlite3.Connection, contents: dict[str, Iterable[Row]]) -> None:
    database.execute("CREATE TABLE checksums (name, crc32)")
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        insert = f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})"
        checksum = 0
        for batch in _batches(contents[table]):
            database.executemany(insert, batch)
            checksum = _checksum(batch, checksum)
        database.execute("INSERT INTO checksums VALUES (?, ?)", (table, checksum))


def _read_rows(database: sqlite3.Connection, label: str) -> SiteRows:
    if database.execute("SELECT 1 FROM sqlite_master WHERE type <> 'table'").fetchone():
        raise ValueError("a view could run without end")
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
        setattr(rows, role, RawTable(name, json.loads(columns)))
    return rows


def _read_table(database: sqlite3.Connection, table: str) -> Iterator[Row]:
    """SQLite notices damage to its own structure, but not to the values."""
    checksum = 0
    for batch in _batches(database.execute(f"SELECT * FROM {table} ORDER BY rowid")):
        checksum = _checksum(batch, checksum)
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
