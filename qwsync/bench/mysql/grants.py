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
            f"If a table does not exist, only this lets qwsync see so: {whole}"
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
        if seen and (given is None or given in seen):
            _present(connection, address, given or seen.most_common(1)[0][0], visible)
        raise
    return prefix, _present(connection, address, prefix, visible)


def rights_beyond_select(connection: Connection) -> list[str]:
    rights: set[str] = set()
    # These lines can hold a password's hash, so only the names of rights are kept.
    for grant in connection.exec_driver_sql("SHOW GRANTS").scalars():
        if found := re.match(r"GRANT (.+?) ON ", grant):
            rights.update(re.sub(r" \(.*?\)", "", found[1]).replace(", ", ",").split(","))
        if "WITH GRANT OPTION" in grant:
            rights.add("GRANT OPTION")
    return sorted(rights - {"SELECT", "USAGE"})


def error_code(error: Exception) -> object:
    cause = error.orig if isinstance(error, DBAPIError) else error
    return cause.args[0] if cause and cause.args else None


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
