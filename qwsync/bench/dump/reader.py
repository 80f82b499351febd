"""Go through a dump's statements, and hand each site's rows to its collector."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

from qwsync.bench.dump import soundness
from qwsync.bench.dump.scanner import LINE_START, BadRowError, Scanner
from qwsync.bench.dump.schema import NAME, default_columns, name_of, names_in, parse_schema
from qwsync.bench.dump.site import (
    DETAIL_COLUMNS,
    NEEDED_COLUMNS,
    REPEATED,
    FirstPass,
    SiteCollector,
    Table,
)
from qwsync.bench.rows import CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE, SiteRows, choose_prefix
from qwsync.core.errors import QwsyncError
from qwsync.files import read_chunks

_KINDS = (*CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE)
_MAX_COLUMNS = 256
_MAX_PREFIXES = 50_000
_MAX_DELIMITERS = 16
_LONG_RUN = 100  # after this many like INSERTs, compiling a pattern to skip them saves time

_SiteKey = tuple[str, str]  # database and prefix


def _head(pattern: bytes) -> re.Pattern[bytes]:
    table = rb"\s*+(?:(?P<database>%s)\.)?(?P<table>%s)\s*+" % (NAME, NAME)
    spelled_out = pattern.replace(b" ", rb"\s++").replace(b"<table>", table)
    return re.compile(spelled_out, re.IGNORECASE | re.DOTALL)


_INSERT = _head(
    rb"(?:INSERT|REPLACE)(?: (?:LOW_PRIORITY|DELAYED|HIGH_PRIORITY|IGNORE|INTO)\b)*<table>"
    rb"(?:\((?P<columns>[^()]*+)\)\s*+)?(?:VALUES?\s*+(?:--\s[^\n]*+\s*+)*)?"
)
_CREATE = _head(rb"CREATE (?:OR REPLACE )?TABLE(?: IF NOT EXISTS)?<table>(?=\()")
_LOCK = _head(rb"(?:LOCK TABLES|/\*![0-9]+ ALTER TABLE(?=[^;]{0,200}?ABLE KEYS))<table>")
_EDIT = _head(
    rb"(?:/\*M?![0-9]*+\s*+)?"
    rb"(UPDATE|DELETE|TRUNCATE|WITH|LOAD|RENAME|ALTER|ROLLBACK|CALL"
    rb"|DROP (?:TABLES?|DATABASE|SCHEMA))\b"
)
_UNLOCK = _head(rb"UNLOCK TABLES")
_USE = _head(rb"USE\b\s*+(%s)" % NAME)
_DELIMITER = _head(rb"DELIMITER[\t\x20]++(\S{1,16})")
_SET_NAMES = _head(rb"""(?:/\*![0-9]*+\s*+)?SET NAMES ['"]?(\w+)""")


def read_dump(
    path: Path,
    prefix: str | None,
    details: bool,
    open_dump: Callable[[Path], Generator[bytes, None, None]] = read_chunks,
    earlier: FirstPass | None = None,
) -> SiteRows:
    where, program = str(path), soundness.Program()
    with closing(open_dump(path)) as chunks:
        scanner = Scanner(chunks, where, program.see)
        statements = _Statements(scanner, program, path.name, prefix, earlier, details)
        statements.read()
    if program.is_cut_short:
        raise soundness.cut_short(where)
    try:
        key = _choose_site(statements.sites, prefix, where)
    except QwsyncError as error:
        hint = "" if program.has_closed else " It has no closing line, so it may be cut short."
        raise QwsyncError(f"{error}{hint}") from None
    site = statements.sites[key]
    _require_readable(site, key[1], where)
    if first_pass := site.to_read_again:
        del statements, site
        return read_dump(path, prefix, details, open_dump, first_pass)
    rows = site.finish(key[1])
    if not program.has_closed:
        last_site, last_table = statements.last_table or (None, None)
        soundness.check_ending(site, last_table if last_site == key else None, where)
    soundness.check_charset(site, program, where)
    return rows


def _require_readable(site: SiteCollector, prefix: str, where: str) -> None:
    problem = site.problem
    if not problem and (kind := site.table_with_repeats()):
        problem = f"in {prefix}{kind}, {REPEATED}"
    if problem:
        raise QwsyncError(f"Cannot read {where}: {problem}. Make a fresh dump of the site.")
    if not any(table.has_rows for table in site.tables.values()):
        raise QwsyncError(f"{where} has the site's tables but no rows. Dump without --no-data.")


def _choose_site(sites: dict[_SiteKey, SiteCollector], given: str | None, where: str) -> _SiteKey:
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


class _Statements:
    def __init__(
        self,
        scanner: Scanner,
        program: soundness.Program,
        label: str,
        prefix: str | None,
        earlier: FirstPass | None,
        details: bool,
    ) -> None:
        """With a `prefix`, the rows of other sites are skipped."""
        self.sites: dict[_SiteKey, SiteCollector] = {}
        # The table that is being written, if it is of a kind that is read.
        self.last_table: tuple[_SiteKey, str] | None = None
        self._filled: dict[str, set[tuple[_SiteKey, str]]] = defaultdict(set)  # by database
        self._scanner = scanner
        self._program = program
        self._label = label
        self._only_prefix = prefix
        self._earlier = earlier
        self._details = details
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
        self._program.see(self._scanner.ahead(LINE_START))
        if head := peek(_CREATE):
            self._create(head)
        elif head := peek(_LOCK):
            self._locate(head)  # the only trace of an empty table, where CREATE is left out
        elif head := peek(_EDIT):
            self._edit(" ".join(head[1].decode().upper().split()))
        elif peek(_UNLOCK):
            self.last_table = None
        elif head := peek(_USE):
            self._database = name_of(head[1])
        elif head := peek(_SET_NAMES):
            self._charset = head[1].decode().lower()

    def _split(self, name: str, database: str | None) -> tuple[_SiteKey, str] | None:
        """The site and the kind of a table, if it is of a kind that is read."""
        for kind in _KINDS:
            if name.endswith(kind):
                return (database or self._database, name.removesuffix(kind)), kind
        return None

    def _locate(self, head: re.Match[bytes]) -> tuple[SiteCollector, str] | None:
        """Record that a table exists, and say where its rows go, if they are wanted."""
        self.last_table = self._split(name_of(head["table"]), name_of(head["database"] or b""))
        if self.last_table is None:
            return None
        (database, prefix), kind = self.last_table
        if (database, prefix) not in self.sites:
            if len(self.sites) == _MAX_PREFIXES:
                raise self._scanner.over_limit(f"{_MAX_PREFIXES:,} table prefixes")
            self.sites[database, prefix] = SiteCollector(self._label, self._details, self._earlier)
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
        schema = parse_schema(self._scanner.ahead())
        site.tables[kind].primary_key = schema.primary_key
        site.tables[kind].columns = schema.columns
        if schema.charset:
            site.rows.charsets[kind] = schema.charset

    def _edit(self, verb: str) -> None:
        """qwsync executes nothing, so it can't know the rows of a site that a statement edits."""
        names = list(soundness.edited_names(verb, self._scanner.ahead()))
        if verb in ("ROLLBACK", "CALL"):
            tables = self._take_filled([self._database])
        elif verb in ("DROP DATABASE", "DROP SCHEMA"):
            tables = self._take_filled(["", *(name for _, name in names)])
        else:
            tables = list(filter(None, (self._split(name, database) for database, name in names)))
        for key, kind in tables:
            site = self.sites.get(key)
            if site is None or site.problem:
                continue
            # Dumps may empty a table before they fill it, but these two bring rows from elsewhere.
            if verb in ("LOAD", "RENAME") or site.tables.get(kind, Table()).has_rows:
                site.problem = (
                    f"the {verb} near line {self._scanner.line:,} changes the rows of "
                    f"{key[1]}{kind}, and qwsync executes no SQL"
                )

    def _take_filled(self, databases: list[str]) -> list[tuple[_SiteKey, str]]:
        return sorted(table for name in databases for table in self._filled.pop(name, ()))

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
        assert self.last_table
        (database, _), _ = self.last_table
        self._filled[database].add(self.last_table)
        if head["columns"]:
            columns = names_in(head["columns"])
            table.columns = table.columns or columns
        else:
            columns = table.columns or default_columns(kind, self._scanner.width(head[0]))
        places = _places(kind, columns, self._details)
        site.client_charset = self._charset
        for batch in self._scanner.rows(head[0], len(columns), list(places)):
            by_column = zip(*batch, strict=True)
            site.add(kind, dict(zip(places.values(), by_column, strict=False)))
            table.has_rows = True


def _places(kind: str, columns: list[str], details: bool) -> dict[int, str]:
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
    wanted = NEEDED_COLUMNS[kind] + (DETAIL_COLUMNS.get(kind, ()) if details else ())
    return {place: name for place, name in enumerate(names) if name in wanted}
