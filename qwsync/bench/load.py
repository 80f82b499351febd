"""Choose the source for a bench, by its address or by a file's content, and read it."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from qwsync.bench.assemble import assemble
from qwsync.bench.live import selections_for
from qwsync.bench.rows import CORE_TABLES, Excerpt, SiteRows
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.progress import working
from qwsync.files import CHUNK_BYTES, read_chunks

_SQLITE = b"SQLite format 3\0"
_XML = re.compile(rb"\s*<|.{0,4096}?<\?xml\b.{0,4096}?<rss\b", re.DOTALL)
_SQL = re.compile(
    rb"(?:^|\r)[ \t]*(?:-- |/\*M?!|SET\s|USE\s|(?:CREATE|DROP|LOCK)\s+(?:TABLE|DATABASE)"
    rb"|(?:INSERT|REPLACE)\s+(?:INTO|IGNORE))",
    re.IGNORECASE | re.MULTILINE,
)
_OPENS_AS_SQL = re.compile(rb"\s*(?:--|/\*|#|SET\b|CREATE\b|DROP\b|LOCK\b|INSERT\b|REPLACE\b)")
_ARCHIVE = re.compile(rb"PK\x03\x04|BZh[1-9]|\xfd7zXZ|\x28\xb5\x2f\xfd|\x1f\x8b|.{257}ustar", re.S)
# All-in-One WP Migration puts this header before each file: its name, size, time and folder.
_WPRESS_HEADER = re.compile(
    rb"(?=(?P<name>[^\0]+)\0).{255}(?=(?P<size>[0-9]{1,13})\0).{14}[0-9\0]{12}(?P<folder>[^\0]*)\0",
    re.DOTALL,
)
_WPRESS_HEADER_BYTES = 4377
_KINDS = "a SQL dump (.sql, .sql.gz, .wpress), a WXR export (.xml) or a qwsync snapshot"


@working("Reading the bench")
def read_file(path: Path, prefix: str | None, details: bool = False) -> SiteRows:
    """`prefix` chooses among a dump's sites; the other kinds hold one site."""
    from qwsync.bench.dump.reader import read_dump

    if path.is_dir():
        return _read_wxr(path, details)
    if path.exists() and not path.is_file():
        raise QwsyncError(f"{path} is a pipe or a device. Save the bench to a file first.")
    with closing(read_chunks(path)) as chunks:
        start = next(chunks, b"")
    if start.startswith(_SQLITE):
        from qwsync.bench.snapshot import read_snapshot

        return read_snapshot(path, details)
    if _WPRESS_HEADER.match(start[:_WPRESS_HEADER_BYTES]):
        return read_dump(path, prefix, details, _dump_in_wpress)
    if _ARCHIVE.match(start):
        raise QwsyncError(
            f"{path} is an archive or a workbook. A bench is {_KINDS}: unpack it first. "
            "Question files go before --bench, not after it."
        )
    if _XML.match(start) and not _OPENS_AS_SQL.match(start):
        return _read_wxr(path, details)
    if _SQL.search(start):
        return read_dump(path, prefix, details)
    what = "is not a bench" if start.strip() else "is empty"
    raise QwsyncError(f"{path} {what}. Give {_KINDS}.")


def _dump_in_wpress(path: Path) -> Generator[bytes, None, None]:
    left = 0
    with path.open("rb") as file:
        while header := _WPRESS_HEADER.match(file.read(_WPRESS_HEADER_BYTES)):
            if header["name"] == b"database.sql" and header["folder"] in (b".", b""):
                left = int(header["size"])
                break
            file.seek(int(header["size"]), os.SEEK_CUR)
        is_whole = 0 < left <= path.stat().st_size - file.tell()
        if not is_whole or not _OPENS_AS_SQL.match(file.peek()):
            raise QwsyncError(
                f"{path} is a .wpress archive of All-in-One WP Migration that is cut short, "
                "encrypted, compressed or without a database. Export it again with the database "
                "and with no password or compression, or give a SQL dump."
            )
        while chunk := file.read(min(left, CHUNK_BYTES)):
            left -= len(chunk)
            yield chunk


def _read_wxr(path: Path, details: bool) -> SiteRows:
    from qwsync.bench.wxr import read_wxr

    return read_wxr(path, details)


def load_bench(
    bench: BenchSettings,
    config: Config,
    ask_plugin: Request | None = None,
    *,
    details: bool = False,
    index: bool = True,
) -> Bench:
    """With `ask_plugin`, WP-CLI also runs the plugin's own checks for that request.

    `details` adds what plans need: the site's history and the posts' dates. Without `index`, a
    live site's plugin tables are not read.
    """
    return assemble(
        read_rows(bench, config, ask_plugin, details=details, index=index), config.plugin
    )


@contextmanager
def loading_bench(
    bench: BenchSettings, config: Config, ask_plugin: Request | None, *, details: bool
) -> Iterator[Bench]:
    """Like `load_bench`, but the plugin's checks run on the site during the block.

    Their answers are in the bench's `plugin` only after it.
    """
    if bench.file is not None or bench.wp is None or ask_plugin is None:
        yield load_bench(bench, config, ask_plugin, details=details)
        return
    from qwsync.bench.wpcli import reading_wpcli

    selections = selections_for(details, None, config.plugin.columns)
    with reading_wpcli(bench, config, ask_plugin, selections) as rows:
        site = assemble(rows.moved(), config.plugin)
        yield site
    site.plugin = rows.plugin


def read_rows(
    bench: BenchSettings,
    config: Config,
    ask_plugin: Request | None = None,
    *,
    details: bool = False,
    index: bool = True,
    excerpt: Excerpt | None = None,
) -> SiteRows:
    """A file is read whole, whatever the `excerpt`."""
    if bench.file is not None:
        return read_file(bench.file, bench.prefix, details)
    selections = selections_for(details, excerpt, config.plugin.columns)
    if not index:
        selections = {name: one for name, one in selections.items() if one.table in CORE_TABLES}
    # Each source loads only when it is used: SQLAlchemy alone takes longer than a small audit.
    if bench.wp is not None:
        from qwsync.bench.wpcli import read_wpcli

        return read_wpcli(bench, config, ask_plugin, selections)
    from qwsync.bench.mysql.reader import read_mysql

    return read_mysql(bench, config, selections)
