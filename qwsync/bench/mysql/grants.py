"""What the database user may read, and what else it may do."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from pymysql.constants import ER
from sqlalchemy import Connection, select, table, text
from sqlalchemy.exc import DBAPIError

from qwsync.bench.live import TABLES
from qwsync.bench.mysql.address import Address
from qwsync.bench.prefix import choose_prefix
from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed

_DENIED = (ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR)
_GRANT = re.compile(
    r"GRANT (?P<rights>.+?) ON (?:(?:PROCEDURE|FUNCTION) )?"
    r"(?:\*|(?P<quote>[`\"])(?P<database>.+?)(?P=quote))\."
)


class MissingGrantError(QwsyncError):
    """With no tables, the whole database is closed to the account."""

    def __init__(self, account: str, database: str, tables: Sequence[str]) -> None:
        whole = f"GRANT SELECT ON {_quoted(database)}.* TO {account};"
        if not tables:
            super().__init__(
                f"{account} may not read a database named {database}. "
                f"If that name is right, run: {whole}"
            )
            return
        each = [f"GRANT SELECT ON {_quoted(database)}.{_quoted(t)} TO {account};" for t in tables]
        super().__init__(
            f"{account} may not read {listed(tables)}. Run: {' '.join(each)} "
            f"If that fails because a table does not exist, run this instead: {whole}"
        )


def readable_site(
    connection: Connection, address: Address, visible: Collection[str], given: str | None
) -> tuple[str, set[str]]:
    """The site's prefix and which of our tables it has, once none of them is closed to us."""
    try:
        prefix = choose_prefix(visible, given, f"The database {address.database}")
    except QwsyncError:
        # A server hides the tables that a user may not read: they may not be missing at all.
        seen = Counter(t.removesuffix(n) for t in visible for n in TABLES if t.endswith(n))
        if given is None and seen:
            _present(connection, address, seen.most_common(1)[0][0], visible)
        elif given is not None and (given in seen or not seen):
            _present(connection, address, given, visible)
        raise
    return prefix, _present(connection, address, prefix, visible)


def rights_beyond_select(connection: Connection) -> list[str]:
    """The account's other rights on the whole server or in this database."""
    rights: set[str] = set()
    # These lines can hold a password's hash, so only the names of rights are kept.
    for grant in connection.exec_driver_sql("SHOW GRANTS").scalars().all():
        found = _GRANT.match(grant)
        if found and _covers_this_database(connection, found["database"]):
            without_columns = re.sub(r" \(.*?\)", "", found["rights"])
            rights.update(right.strip() for right in without_columns.split(","))
            if "WITH GRANT OPTION" in grant:
                rights.add("GRANT OPTION")
    return sorted(rights - {"SELECT", "USAGE"})


def error_code(error: Exception) -> object:
    cause = error.orig if isinstance(error, DBAPIError) else error
    return cause.args[0] if cause and cause.args else None


def _covers_this_database(connection: Connection, pattern: str | None) -> bool:
    """A grant names its databases by a LIKE pattern, or has none and covers them all."""
    if pattern is None:
        return True
    matches = text("SELECT DATABASE() LIKE :pattern")
    return bool(connection.scalar(matches, {"pattern": pattern.replace("``", "`")}))


def _present(
    connection: Connection, address: Address, prefix: str, visible: Collection[str]
) -> set[str]:
    present, denied = set(), []
    for name in TABLES:
        try:
            connection.execute(select(text("*")).select_from(table(prefix + name)).limit(0))
            present.add(name)
        except DBAPIError as error:
            if error_code(error) in _DENIED:
                denied.append(prefix + name)
            elif error_code(error) != ER.NO_SUCH_TABLE or prefix + name in visible:
                raise
    if denied:
        current: str = connection.exec_driver_sql("SELECT CURRENT_USER()").scalar_one()
        user, _, host = current.replace("'", "''").rpartition("@")
        raise MissingGrantError(f"'{user}'@'{host}'", address.database, denied) from None
    return present


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
