"""Whether a dump's rows are the site's rows: not cut short, edited later, or lossily encoded."""

import re
from collections.abc import Iterator

from qwsync.bench.dump.scanner import SINGLE_QUOTED
from qwsync.bench.dump.schema import NAME, name_of
from qwsync.bench.dump.site import SiteCollector
from qwsync.bench.rows import INDEX_TABLE, SUBJECTS_TABLE, SiteRows
from qwsync.core.errors import QwsyncError
from qwsync.core.rules import files as rules
from qwsync.wordpress.phpserial import is_readable, looks_serialized

_SET = rb"(?:/\*![0-9]+ +)?SET +"
_CHARSET_SETTING = rb"(?:CHARACTER_SET_CLIENT|COLLATION_CONNECTION)"
_RESTORES = _SET + _CHARSET_SETTING + rb" *= *(?:IFNULL\()?@OLD_|-- Dump completed"
_WP_MIGRATE = b"# WordPress MySQL database migration"
# A comment or statement that a program writes first, and the one that it then writes last.
_FIRST_AND_LAST = {
    re.compile(first): re.compile(last)
    for first, last in {
        rb"-- (?:MySQL|MariaDB) dump": _RESTORES,
        # mysqldump without comments, UpdraftPlus and others save settings and restore them.
        _SET + rb"@OLD_" + _CHARSET_SETTING: _RESTORES,
        rb"-- phpMyAdmin SQL Dump": _RESTORES + rb"|COMMIT;",
        rb"-- Adminer ": rb"-- [0-9]{4}-[0-9]{2}-[0-9]{2} ",
        rb"/\* DUPLICATOR-": rb"/\* DUPLICATOR_MYSQLDUMP_EOF",
        _WP_MIGRATE: rb"# Add constraints back in",
    }.items()
}
_ANY_FIRST = re.compile(b"|".join(first.pattern for first in _FIRST_AND_LAST))

_TOKEN = re.compile(
    rb"%s|/\*(?!M?!).*?(?:\*/|\Z)|(?:--\s|#)[^\n]*|(?P<end>;)|(?:(?P<database>%s)\.)?(?P<name>%s)"
    % (SINGLE_QUOTED, NAME, NAME),
    re.DOTALL,
)
# phpMyAdmin adds keys with ALTER TABLE after the rows, and that changes none of them.
_ALTERS_ROWS = re.compile(
    rb"\b(?:IGNORE|RENAME|CHANGE|TRUNCATE|EXCHANGE|DROP(?! (?:KEY|INDEX|PRIMARY|FOREIGN|CONSTR)))\b"
)

# The character sets that can be read, each with the ones that hold more than it does.
_WIDER_CHARSETS = {
    None: (),
    "binary": (),
    "utf8mb4": (),
    "utf8": ("utf8mb4",),
    "utf8mb3": ("utf8mb4",),
    "latin1": ("utf8", "utf8mb3", "utf8mb4"),
}
_NEEDS_UTF8MB4 = re.compile("[\U00010000-\U0010ffff]")
_DUMP_AGAIN = "Dump again with --default-character-set=utf8mb4."


class Program:
    """What the comments and settings tell of the program that wrote the dump."""

    def __init__(self) -> None:
        self.has_closed = False
        # WP Migrate always writes SET NAMES utf8, though it reads in the site's character set.
        self.names_its_charset = True
        self._last_line: re.Pattern[bytes] | None = None

    @property
    def is_cut_short(self) -> bool:
        return self._last_line is not None

    def see(self, start: bytes) -> None:
        """Take the first bytes of a comment, or of a statement that is no INSERT."""
        if self._last_line:
            if self._last_line.match(start):
                self._last_line, self.has_closed = None, True
        elif _ANY_FIRST.match(start):
            self._last_line = next(v for k, v in _FIRST_AND_LAST.items() if k.match(start))
            self.names_its_charset &= not start.startswith(_WP_MIGRATE)
        elif start.startswith(b"-- Dump completed"):
            self.has_closed = True


def edited_names(verb: str, statement: bytes) -> Iterator[tuple[str | None, str]]:
    """Each name in a statement that may edit rows, with its database if it is given."""
    names = []
    for token in _TOKEN.finditer(statement):
        if token["end"]:
            break
        if token["name"]:
            names.append(token)
    words = b" ".join(token[0] for token in names if token[0].isalpha()).upper()
    if verb != "ALTER" or _ALTERS_ROWS.search(words):
        for token in names:
            yield name_of(token["database"]) if token["database"] else None, name_of(token["name"])


def cut_short(where: str) -> QwsyncError:
    return QwsyncError(
        f"{where} is cut short: it lacks the closing lines that its program writes last, so rows "
        "may be missing. Make or copy it again."
    )


def check_ending(site: SiteCollector, last_table: str | None, where: str) -> None:
    """For a dump with no closing line, as from --compact: only its last table can lack rows.

    Programs write tables in the order of their names, so of ours, `terms` comes last.
    """
    if last_table in (INDEX_TABLE, SUBJECTS_TABLE):
        site.rows.index = site.rows.subject_rows = None
        message = (
            f"The dump has no closing line and ends in {site.rows.origin.prefix}{last_table}, "
            "which may be cut short. The plugin's tables are left out."
        )
        site.rows.origin.findings.append(rules.DUMP_UNFINISHED.finding(message))
    lacks_terms = last_table == "terms" and site.has_unnamed_terms
    ends_early = last_table not in (None, "terms", INDEX_TABLE, SUBJECTS_TABLE)
    if lacks_terms or ends_early or not site.tables["terms"].has_rows:
        raise QwsyncError(
            f"{where} may be cut short: it has no closing line, and stops before the site's "
            "tables are known to be whole. Dump the whole database again, without --compact."
        )


def check_charset(site: SiteCollector, program: Program, where: str) -> None:
    charset, rows = site.client_charset, site.rows
    if charset not in _WIDER_CHARSETS:
        raise QwsyncError(
            f"{where} is in the character set {charset}, which qwsync does not read. {_DUMP_AGAIN}"
        )
    stored = {rows.charsets.get(kind) for kind in ("posts", "postmeta")}
    wider = [name for name in _WIDER_CHARSETS[charset] if name in stored]
    if wider and program.names_its_charset and not _has_emoji(rows):
        cause = f"was made in the character set {charset}, but the tables are {wider[-1]}"
        if any(map(_has_lost_characters, rows.meta.first_values("qw_choices").values())):
            raise QwsyncError(
                f"{where} {cause}. Characters such as emoji became ?, so sound questions would "
                f"be reported as broken. {_DUMP_AGAIN}"
            )
        message = f"The dump {cause}. An emoji in a stem or explanation became ?. {_DUMP_AGAIN}"
        rows.origin.findings.append(rules.DUMP_CHARSET.finding(message))
    if site.text.met_latin1 and charset not in (None, "latin1", "binary"):
        message = f"The dump says that it is {charset}, but some text had to be read as latin1."
        rows.origin.findings.append(rules.FILE_NOT_UTF8.finding(message))


def _has_emoji(rows: SiteRows) -> bool:
    """One character that only utf8mb4 holds proves that the dump lost none."""
    return any(_NEEDS_UTF8MB4.search(post.content) for post in rows.questions) or any(
        _NEEDS_UTF8MB4.search(value or "") for *_, value in rows.meta
    )


def _has_lost_characters(choices: str) -> bool:
    return "?" in choices and looks_serialized(choices) and not is_readable(choices)
