"""Go through a dump's statements, and hand each site's rows to its collector."""

import re

from qwsync.bench.dump.scanner import BadRowError, Scanner
from qwsync.bench.dump.schema import NAME, default_columns, name_of, names_in, parse_schema
from qwsync.bench.dump.site import NEEDED_COLUMNS, SiteCollector, Table
from qwsync.bench.rows import CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE

_KINDS = (*CORE_TABLES, INDEX_TABLE, SUBJECTS_TABLE)
_MAX_COLUMNS = 256
_MAX_PREFIXES = 50_000
_MAX_DELIMITERS = 16
_LONG_RUN = 100  # statements with one head, enough to pay for a pattern of their own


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


class Statements:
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
            # A dump with a statement for each row is passed a run at a time.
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
