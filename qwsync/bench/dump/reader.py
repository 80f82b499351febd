"""Go through a dump's statements, choose one site, and check that its rows can be trusted."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from qwsync.bench.dump.scanner import BadRowError, Scanner
from qwsync.bench.dump.schema import NAME, default_columns, name_of, names_in, parse_schema
from qwsync.bench.dump.site import NEEDED_COLUMNS, SiteCollector, Table
from qwsync.bench.rows import CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE, SiteRows, choose_prefix
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding
from qwsync.core.rules import files as rules
from qwsync.core.words import listed
from qwsync.files import read_chunks

_KINDS = (*CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE)
_MAX_COLUMNS = 256
_MAX_PREFIXES = 50_000
_MAX_DELIMITERS = 16
_LONG_RUN = 100  # after this many like INSERTs, compiling a pattern to skip them saves time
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


def _head(pattern: bytes) -> re.Pattern[bytes]:
    table = rb"\s*+(?:(?P<database>%s)\.)?(?P<table>%s)\s*+" % (NAME, NAME)
    spelled_out = pattern.replace(b" ", rb"\s++").replace(b"<table>", table)
    return re.compile(spelled_out, re.IGNORECASE | re.DOTALL)


_INSERT = _head(
    rb"(?:INSERT|REPLACE)(?: (?:LOW_PRIORITY|DELAYED|HIGH_PRIORITY|IGNORE|INTO)\b)*<table>"
    rb"(?:\((?P<columns>[^()]*+)\)\s*+)?(?:VALUES?\s*+(?:--\s[^\n]*+\s*+)*)?"
)
_CREATE = _head(rb"CREATE (?:OR REPLACE )?TABLE(?: IF NOT EXISTS)?<table>(?=\()")
_LOCK = _head(rb"(?:LOCK TABLES|/\*![0-9]+ ALTER TABLE)<table>")
_EDIT = _head(
    rb"(?:UPDATE(?: IGNORE)?|DELETE FROM|TRUNCATE(?: TABLE)?|DROP TABLE(?: IF EXISTS)?)<table>"
)
_USE = _head(rb"USE\b\s*+(%s)" % NAME)
_DELIMITER = _head(rb"DELIMITER[\t\x20]++(\S{1,16})")
_SET_NAMES = _head(rb"""(?:/\*![0-9]*+\s*+)?SET NAMES ['"]?(\w+)""")
_REST = re.compile(rb".*", re.DOTALL)


def read_dump(path: Path, prefix: str | None) -> SiteRows:
    return _read(path, prefix, keep_all_links=False)


def _read(path: Path, given: str | None, keep_all_links: bool) -> SiteRows:
    with closing(read_chunks(path)) as chunks:
        scanner = Scanner(chunks, str(path))
        statements = _Statements(scanner, path.name, given, keep_all_links)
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
    """If several databases use one prefix, the user names a site as `database.prefix`."""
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


class _Statements:
    def __init__(
        self, scanner: Scanner, label: str, prefix: str | None, keep_all_links: bool
    ) -> None:
        """With a `prefix`, the rows of other sites are skipped."""
        self.sites: dict[tuple[str, str], SiteCollector] = {}  # by database and prefix
        self._scanner = scanner
        self._label = label
        self._only_prefix = prefix
        self._keep_all_links = keep_all_links
        self._database = ""
        self._charset: str | None = None
        self._skipped_head = b""
        self._skipped_run = 0
        self._delimiters: set[bytes] = set()

    def read(self) -> None:
        scanner = self._scanner
        while scanner.next_statement():
            if head := scanner.peek(_INSERT):
                self._insert(head)
            elif head := scanner.peek(_DELIMITER):
                self._change_delimiter(head)
            else:
                self._note_statement()
                scanner.skip_statement()

    def _change_delimiter(self, head: re.Match[bytes]) -> None:
        self._delimiters.add(head[1])
        if len(self._delimiters) > _MAX_DELIMITERS:
            raise self._scanner.over_limit(f"{_MAX_DELIMITERS} different delimiters")
        self._scanner.delimiter = head[1]
        self._scanner.move_past(head)

    def _note_statement(self) -> None:
        peek = self._scanner.peek
        if head := peek(_CREATE):
            self._create(head)
        elif head := peek(_LOCK):
            self._locate(head)  # the only trace of an empty table, where CREATE is left out
        elif head := peek(_EDIT):
            self._edit(head)
        elif head := peek(_USE):
            self._database = name_of(head[1])
        elif head := peek(_SET_NAMES):
            self._charset = head[1].decode().lower()

    def _split(self, head: re.Match[bytes]) -> tuple[tuple[str, str], str] | None:
        """The site and the kind of a table, if it is of a kind that is read."""
        name = name_of(head["table"])
        database = name_of(head["database"]) if head["database"] else self._database
        for kind in _KINDS:
            if name.endswith(kind):
                return (database, name.removesuffix(kind)), kind
        return None

    def _locate(self, head: re.Match[bytes]) -> tuple[SiteCollector, str] | None:
        """Record that a table exists, and say where its rows go, if they are wanted."""
        if (found := self._split(head)) is None:
            return None
        (database, prefix), kind = found
        if (database, prefix) not in self.sites:
            if len(self.sites) == _MAX_PREFIXES:
                raise self._scanner.over_limit(f"{_MAX_PREFIXES:,} table prefixes")
            self.sites[database, prefix] = SiteCollector(self._label, self._keep_all_links)
        site = self.sites[database, prefix]
        site.tables.setdefault(kind, Table())
        wanted = self._only_prefix in (None, prefix, f"{database}.{prefix}")
        return (site, kind) if wanted and site.problem is None else None

    def _create(self, head: re.Match[bytes]) -> None:
        if (found := self._locate(head)) is None:
            return
        site, kind = found
        if site.tables[kind].has_rows:
            name = name_of(head["table"])
            site.problem = f"{name} is created again after its rows, as when two dumps are joined"
        self._scanner.move_past(head)
        definition = self._scanner.peek(_REST)
        schema = parse_schema(definition[0] if definition else b"")
        site.tables[kind].columns = schema.columns
        if schema.charset:
            site.rows.charsets[kind] = schema.charset

    def _edit(self, head: re.Match[bytes]) -> None:
        if (found := self._split(head)) and (site := self.sites.get(found[0])):
            kind = found[1]
            if site.tables.get(kind, Table()).has_rows:
                site.edited_tables.add(name_of(head["table"]))

    def _insert(self, head: re.Match[bytes]) -> None:
        found = self._locate(head)
        if found is None:
            # Some dumps have an INSERT for each row. Skipping many at once is much faster.
            self._skipped_run = self._skipped_run + 1 if head[0] == self._skipped_head else 0
            self._skipped_head = head[0]
            self._scanner.skip_statement(head[0] if self._skipped_run >= _LONG_RUN else None)
            return
        site, kind = found
        try:
            self._read_rows(head, site, kind)
        except BadRowError as error:
            site.problem = f"in {name_of(head['table'])}, {error}"
        self._scanner.skip_statement()

    def _read_rows(self, head: re.Match[bytes], site: SiteCollector, kind: str) -> None:
        table = site.tables[kind]
        if head["columns"]:
            columns = names_in(head["columns"])
            table.columns = table.columns or columns
        else:
            columns = table.columns or default_columns(kind, self._scanner.width(head[0]))
        places = _places(kind, columns)
        site.client_charset = self._charset
        for batch in self._scanner.rows(head[0], len(columns), list(places)):
            by_column = zip(*batch, strict=True)
            site.add(kind, dict(zip(places.values(), by_column, strict=False)))
            table.has_rows = True


def _places(kind: str, columns: list[str]) -> dict[int, str]:
    """The columns to read, by their place in a row."""
    if not columns:
        raise BadRowError("the list of columns can't be read")
    if len(columns) > _MAX_COLUMNS:
        raise BadRowError(f"the columns are over the limit of {_MAX_COLUMNS}")
    if kind not in NEEDED_COLUMNS:
        return dict(enumerate(columns))
    names = [name.lower() for name in columns]
    for name in NEEDED_COLUMNS[kind]:
        if name not in names:
            raise BadRowError(f"the column {name} is missing")
    return {place: name for place, name in enumerate(names) if name in NEEDED_COLUMNS[kind]}
