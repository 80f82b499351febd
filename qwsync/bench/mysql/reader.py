"""Read a site's tables in one snapshot. The server packs each block of rows into one value."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    cast,
    column,
    func,
    literal_column,
    select,
    table,
    text,
)
from sqlalchemy.dialects.mysql import BINARY, CHAR

from qwsync.bench.live import (
    CATALOG_QUERY,
    DATABASE_QUERY,
    END_OF_VALUE,
    READING,
    Block,
    CatalogRow,
    Collector,
    Selection,
    is_whole,
    unpack,
)
from qwsync.bench.mysql.address import parse_address
from qwsync.bench.mysql.connection import read_only_transaction, readable_site
from qwsync.bench.rows import QUESTION_TYPE, SiteRows
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Origin, Recount
from qwsync.core.errors import QwsyncError
from qwsync.core.progress import working

BLOCK_ROWS = 20_000
_FEWEST_BLOCK_ROWS = 200
_MOST_BLOCK_BYTES = 32 << 20

_COLUMNS = text(
    "SELECT column_name, data_type, character_set_name FROM information_schema.columns"
    " WHERE table_schema = DATABASE() AND table_name = :name ORDER BY ordinal_position"
)
_PRIMARY_KEY = text(
    "SELECT column_name FROM information_schema.statistics WHERE table_schema = DATABASE()"
    " AND table_name = :name AND index_name = 'PRIMARY' AND seq_in_index = 1"
)


class _Packed(NamedTuple):
    values: bytes
    columns: list[str]


_Fetched = Block | _Packed


class _Column(NamedTuple):
    name: str
    type: str
    charset: str | None

    @property
    def is_integer(self) -> bool:
        return self.type in ("tinyint", "smallint", "mediumint", "int", "bigint")

    def as_utf8(self) -> ColumnElement[Any]:
        value: ColumnElement[Any] = column(self.name)
        if self.type == "bit":
            value = value.op("+")(0)
        elif not self.is_integer and self.charset != "utf8mb4":
            value = cast(value, CHAR(charset="utf8mb4"))
        # As bytes, or the server would try to read END_OF_VALUE as text.
        return cast(func.ifnull(value, ""), BINARY)


def read_mysql(bench: BenchSettings, config: Config, selections: dict[str, Selection]) -> SiteRows:
    address = parse_address(bench)
    collector = Collector(Origin("mysql", address.label), selections)
    with read_only_transaction(address, config.timeout) as connection:
        catalog = [CatalogRow(*row) for row in connection.exec_driver_sql(CATALOG_QUERY)]
        names = {entry.name for entry in catalog}
        prefix, present = readable_site(connection, address, names, bench.prefix)
        collector.describe(prefix, catalog, connection.exec_driver_sql(DATABASE_QUERY).one())
        blocks = (
            (name, block)
            for name, selection in selections.items()
            if selection.table in present
            for block in _read_blocks(connection, prefix, selection)
        )
        _collect(blocks, collector)
        if selections["questions"].post_ids:
            return collector.rows
        published = connection.execute(
            select(func.count())
            .select_from(table(f"{prefix}posts"))
            .where(column("post_type") == QUESTION_TYPE, column("post_status") == "publish")
        ).scalar_one()
    collector.rows.origin.recount = Recount("a plain COUNT(*)", published)
    return collector.rows


def _collect(blocks: Iterable[tuple[str, _Fetched]], collector: Collector) -> None:
    """A second thread unpacks each block while the server packs the next."""
    with working(READING) as step, ThreadPoolExecutor(1) as thread:
        last = thread.submit(lambda: None)
        for name, block in blocks:
            last.result()
            step.done = collector.rows_read
            last = thread.submit(_add, collector, name, block)
        last.result()


def _add(collector: Collector, name: str, block: _Fetched) -> None:
    collector.add(name, block if isinstance(block, dict) else unpack(*block))


def _read_blocks(connection: Connection, prefix: str, selection: Selection) -> Iterator[_Fetched]:
    """Yield at least one block. Blocks end at existing keys, so gaps between IDs cost nothing."""
    name = prefix + selection.table
    columns = [_Column(*row) for row in connection.execute(_COLUMNS, {"name": name})]
    values = _values(name, columns, selection)
    key_name = connection.scalar(_PRIMARY_KEY, {"name": name})
    has_key = any(found.name == key_name and found.is_integer for found in columns)
    _allow_long_values(connection)

    source = table(name)
    remaining: Select[Any] = select().select_from(source)
    wanted = _conditions(prefix, selection)
    present = [found.name.lower() for found in columns]
    post_columns = [name for name in selection.post_column if name in present]
    wanted += [column(name).in_(selection.post_ids) for name in post_columns[:1]]
    if selection.is_short or not has_key:
        everything = remaining.where(*wanted)
        yield _packed(connection, everything, values) or _plain(connection, everything, values)
        return

    # If the server chose another index, it would scan the whole table for every block.
    rows = remaining = remaining.with_hint(source, "FORCE INDEX (PRIMARY)")
    key: ColumnElement[int] = column(key_name)
    size = BLOCK_ROWS
    while True:
        last = connection.scalar(remaining.add_columns(key).order_by(key).offset(size).limit(1))
        query = remaining.where(*wanted) if last is None else remaining.where(key <= last, *wanted)
        block: _Fetched | None = _packed(connection, query, values)
        if block is None:
            block = _plain(connection, query, values)
            size = max(size // 2, _FEWEST_BLOCK_ROWS)
        yield block
        if last is None:
            return
        remaining = rows.where(key > last)


def _conditions(prefix: str, selection: Selection) -> list[ColumnElement[bool]]:
    if selection.where is None:
        return []
    if selection.like:
        return [column(selection.where).like(selection.like)]
    if selection.of_posts:
        posts: Select[Any] = select(column("ID")).select_from(table(f"{prefix}posts"))
        return [column(selection.where).in_(posts.where(column("post_type") == selection.of_posts))]
    return [column(selection.where).in_(selection.among)]


def _allow_long_values(connection: Connection) -> None:
    packet: int = connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar_one()
    limit = min(packet - 1024, _MOST_BLOCK_BYTES)  # A packet also holds the count and a header.
    connection.exec_driver_sql(f"SET SESSION group_concat_max_len = {limit:d}")


def _values(
    name: str, columns: list[_Column], selection: Selection
) -> dict[str, ColumnElement[Any]]:
    by_name = {found.name.lower(): found for found in columns}
    wanted = selection.columns or [found.name for found in columns]
    for column_name in wanted:
        if column_name.lower() not in by_name:
            raise QwsyncError(f"{name} has no column {column_name}. Is it WordPress's table?")
    return {column_name: by_name[column_name.lower()].as_utf8() for column_name in wanted}


def _packed(
    connection: Connection, rows: Select[Any], values: dict[str, ColumnElement[Any]]
) -> _Packed | None:
    """None if the server cut the block short, which it does with no more than a warning."""
    end: ColumnElement[Any] = literal_column(f"_binary X'{END_OF_VALUE.hex()}'")
    row = func.concat_ws(end, *values.values(), "")
    packing = func.group_concat(row.op("SEPARATOR")(literal_column("''")))
    count, packed = connection.execute(rows.add_columns(func.count(), packing)).one()
    block = _Packed(packed or b"", list(values))
    return block if is_whole(*block, count) else None


def _plain(
    connection: Connection, rows: Select[Any], values: dict[str, ColumnElement[Any]]
) -> Block:
    found = connection.execute(rows.add_columns(*values.values())).all()
    return {
        name: [row[at].decode(errors="replace") for row in found] for at, name in enumerate(values)
    }
