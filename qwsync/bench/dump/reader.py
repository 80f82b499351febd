"""Read one site out of a dump, and say what casts doubt on it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from qwsync.bench.dump.scanner import Scanner
from qwsync.bench.dump.site import SiteCollector
from qwsync.bench.dump.statements import Statements
from qwsync.bench.rows import SiteRows, choose_prefix
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding
from qwsync.core.rules import files as rules
from qwsync.core.words import listed
from qwsync.files import read_chunks

# The character sets that can be read, each with the ones that hold more than it does.
_WIDER_CHARSETS = {
    None: (),
    "binary": (),
    "utf8mb4": (),
    "utf8": ("utf8mb4",),
    "utf8mb3": ("utf8mb4",),
    "latin1": ("utf8", "utf8mb3", "utf8mb4"),
}
_DUMP_AGAIN = "Dump again with --default-character-set=utf8mb4."
_PHPMYADMIN_END = re.compile(rb"(?:COMMIT|@OLD_COLLATION_CONNECTION \*/);\s*\Z")


def read_dump(path: Path, prefix: str | None) -> SiteRows:
    return _read(path, prefix, keep_all_links=False)


def _read(path: Path, given: str | None, keep_all_links: bool) -> SiteRows:
    with closing(read_chunks(path)) as chunks:
        scanner = Scanner(chunks, str(path))
        statements = Statements(scanner, path.name, given, keep_all_links)
        statements.read()
    complete = _has_closing_line(scanner)
    try:
        database, prefix = _choose_site(statements.sites, given, str(path))
    except QwsyncError as error:
        hint = "" if complete else " The dump has no closing line, so it may be cut short."
        raise QwsyncError(f"{error}{hint}") from None
    site = statements.sites[database, prefix]
    _require_readable(site, path)
    if site.dropped_links_early:
        del statements, site
        return _read(path, given, keep_all_links=True)
    rows = site.finish(prefix)
    rows.origin.findings += _doubts(site, complete)
    return rows


def _choose_site(
    sites: dict[tuple[str, str], SiteCollector], given: str | None, where: str
) -> tuple[str, str]:
    """Where several databases use one prefix, it goes by `database.prefix`."""
    likely = [key for key, site in sites.items() if len(site.tables) > 1]
    uses = Counter(prefix for _, prefix in likely)
    names = {}
    for database, prefix in likely:
        full_name = f"{database}.{prefix}"
        needs_database = uses[prefix] > 1 or given == full_name
        names[full_name if needs_database else prefix] = (database, prefix)
    tables = {name + kind for name, key in names.items() for kind in sites[key].tables}
    return names[choose_prefix(tables, given, where)]


def _require_readable(site: SiteCollector, path: Path) -> None:
    if site.problem:
        raise QwsyncError(f"Cannot read {path}: {site.problem}. Make a fresh dump of the site.")
    if not any(table.has_rows for table in site.tables.values()):
        raise QwsyncError(f"{path} has the site's tables but no rows. Dump without --no-data.")
    if site.client_charset not in _WIDER_CHARSETS:
        raise QwsyncError(
            f"{path} is in the character set {site.client_charset}, which qwsync does not read. "
            + _DUMP_AGAIN
        )


def _has_closing_line(scanner: Scanner) -> bool:
    if b"phpMyAdmin" in scanner.opening:
        return _PHPMYADMIN_END.search(scanner.ending) is not None
    return any(line.startswith(b"-- Dump completed") for line in scanner.ending.splitlines())


def _doubts(site: SiteCollector, complete: bool) -> Iterator[Finding]:
    if not complete:
        yield rules.DUMP_UNFINISHED.finding(
            "The dump has no closing line. Unless it was made with --compact or "
            "--skip-comments, it is cut short and rows may be missing."
        )
    if site.edited_tables:
        yield rules.DUMP_EDITS_IGNORED.finding(
            f"The dump changes or deletes rows of {listed(sorted(site.edited_tables))} after "
            "inserting them. The figures are those of the rows as inserted."
        )
    charset = site.client_charset
    stored = {site.rows.charsets.get(kind) for kind in ("posts", "postmeta")}
    if wider := [name for name in _WIDER_CHARSETS[charset] if name in stored]:
        yield rules.DUMP_CHARSET.finding(
            f"The dump was made in the character set {charset}, but the tables are {wider[-1]}. "
            "Each character that did not fit, such as an emoji, became ?, which makes its "
            f"question's choices unreadable here though not on the site. {_DUMP_AGAIN}"
        )
    if site.text.met_latin1 and charset not in (None, "latin1", "binary"):
        yield rules.FILE_NOT_UTF8.finding(
            f"The dump says that it is {charset}, but some of its text is not, and was read as "
            "latin1."
        )
