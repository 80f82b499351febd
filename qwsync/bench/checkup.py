"""Read a bench for `doctor`, which reports the faults that would stop an audit."""

from dataclasses import dataclass, field, replace

from qwsync.bench.assemble import assemble
from qwsync.bench.columns import describe_columns, plugin_tables
from qwsync.bench.load import read_rows
from qwsync.bench.rows import SiteRows
from qwsync.config import BenchSettings, Config
from qwsync.core.assumptions import Columns
from qwsync.core.bench import Bench, Origin
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import NotEvaluated

NO_ACCOUNT = NotEvaluated("only a mysql:// bench has a database user of its own")
NOT_READ = NotEvaluated("the bench could not be read without the missing grant")


@dataclass(frozen=True)
class BenchRead:
    """If one of the plugin's columns is unknown, `bench` is made without the plugin's tables."""

    rows: SiteRows
    bench: Bench
    columns_in_use: list[str] = field(default_factory=list)  # sentences
    column_faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Denial:
    message: str  # holds the GRANT that fixes it


@dataclass(frozen=True)
class Checkup:
    origin: Origin
    outcome: BenchRead | Denial
    other_rights: list[str] | NotEvaluated = NO_ACCOUNT


def check_up(source: BenchSettings, config: Config, request: Request) -> Checkup:
    if source.url is not None:
        return _check_database(source, config)
    reading = _reading(read_rows(source, config, ask_plugin=request), config)
    return Checkup(reading.bench.origin, reading)


def _check_database(source: BenchSettings, config: Config) -> Checkup:
    # SQLAlchemy is slow to load, and the other sources don't need it.
    from qwsync.bench.mysql.address import parse_address
    from qwsync.bench.mysql.connection import (
        MissingGrantError,
        read_only_transaction,
        rights_beyond_select,
    )

    address = parse_address(source)
    rights: list[str] | NotEvaluated = NOT_READ
    try:
        with read_only_transaction(address, config.timeout) as connection:
            rights = rights_beyond_select(connection)
        reading = _reading(read_rows(source, config), config)
    except MissingGrantError as error:
        return Checkup(Origin("mysql", address.label), Denial(str(error)), rights)
    return Checkup(reading.bench.origin, reading, rights)


def _reading(rows: SiteRows, config: Config) -> BenchRead:
    in_use, faults = _identify_columns(rows, config.plugin.columns)
    usable = replace(rows, index=None, subject_rows=None) if faults else rows
    return BenchRead(rows, assemble(usable, config.plugin), in_use, faults)


def _identify_columns(rows: SiteRows, settings: Columns) -> tuple[list[str], list[str]]:
    """Each table is tried alone, so that a fault in one does not hide a fault in the other."""
    in_use, faults = [], []
    for one_table in (replace(rows, subject_rows=None), replace(rows, index=None)):
        try:
            in_use += describe_columns(one_table, settings)
        except QwsyncError as error:
            faults.append(str(error))
    if not faults:
        try:
            plugin_tables(rows, settings)  # A column with the usual name can hold something else.
        except QwsyncError as error:
            return [], [str(error)]
    return in_use, faults
