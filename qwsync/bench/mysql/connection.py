"""Open a read-only transaction, see what its user may do, and turn errors into messages."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import pymysql
from pymysql.constants import CR, ER
from sqlalchemy import Connection, NullPool, create_engine, select, table, text
from sqlalchemy.exc import DBAPIError

from qwsync.bench.live import BEGIN_SNAPSHOT, TABLES
from qwsync.bench.mysql.address import PASSWORD_VARIABLE, Address, tls_arguments
from qwsync.bench.rows import choose_prefix
from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed

_DENIED = (ER.TABLEACCESS_DENIED_ERROR, ER.COLUMNACCESS_DENIED_ERROR)
_LOGIN_REFUSED = (ER.ACCESS_DENIED_ERROR, 1698)  # 1698: the account logs in by socket only
_GRANT = re.compile(
    r"GRANT (?P<rights>.+?) ON (?:(?:PROCEDURE|FUNCTION) )?"
    r"(?:\*|(?P<quote>[`\"])(?P<database>.+?)(?P=quote))\."
)


class MissingGrantError(QwsyncError):
    """Gives the GRANT for `tables` or, if none are named, for the whole database."""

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


@contextmanager
def read_only_transaction(address: Address, timeout: float) -> Iterator[Connection]:
    engine = create_engine(
        "mysql+pymysql://",
        creator=lambda: _connect(address, timeout),
        poolclass=NullPool,
        pool_reset_on_return=None,
    )
    try:
        with engine.connect() as connection:
            for statement in BEGIN_SNAPSHOT:
                connection.exec_driver_sql(statement)
            yield connection
    except (DBAPIError, pymysql.MySQLError) as error:
        raise _explained(error, address, timeout) from None


def readable_site(
    connection: Connection, address: Address, visible: Collection[str], given: str | None
) -> tuple[str, set[str]]:
    """The site's prefix and which of our tables it has. Raises if one may not be read."""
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


def _error_code(error: Exception) -> object:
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
            if _error_code(error) in _DENIED:
                denied.append(prefix + name)
            elif _error_code(error) != ER.NO_SUCH_TABLE or prefix + name in visible:
                raise
    if denied:
        current: str = connection.exec_driver_sql("SELECT CURRENT_USER()").scalar_one()
        user, _, host = current.replace("'", "''").rpartition("@")
        raise MissingGrantError(f"'{user}'@'{host}'", address.database, denied) from None
    return present


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _connect(address: Address, timeout: float) -> "pymysql.Connection[pymysql.cursors.Cursor]":
    def log_in(password: str) -> "pymysql.Connection[pymysql.cursors.Cursor]":
        return pymysql.connect(
            host=address.host,
            port=address.port,
            unix_socket=address.socket,
            user=address.user,
            password=os.fsencode(password),  # PyMySQL would encode text as latin1.
            database=address.database,
            charset="utf8mb4",
            connect_timeout=timeout,
            read_timeout=timeout,
            write_timeout=timeout,
            **tls_arguments(address),
        )

    try:
        return log_in(address.passwords[0])
    except pymysql.OperationalError as error:
        if _error_code(error) in _LOGIN_REFUSED and len(address.passwords) > 1:
            return log_in(address.passwords[1])
        raise
    except (ValueError, RuntimeError) as error:
        raise QwsyncError(f"Could not log in to {address.label}: {error}.") from None


def _explained(error: Exception, address: Address, timeout: float) -> QwsyncError:
    cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
    code, said = _error_code(error), str(cause.args[-1] if cause.args else cause).rstrip(".")
    if code == ER.DBACCESS_DENIED_ERROR and (account := re.search(r"'.*?'@'.*?'", said)):
        return MissingGrantError(account[0], address.database, [])
    if code in _LOGIN_REFUSED:
        fix = (
            f"Check the user, and the password from {address.password_source}."
            if address.password_source
            else f"No password was given: set {PASSWORD_VARIABLE}, or put one in a my.cnf."
        )
        return QwsyncError(f"{address.label} refused the login: {said}. {fix}")
    if code == CR.CR_SSL_CONNECTION_ERROR:
        return QwsyncError(
            f"{address.label} offers no TLS, so qwsync did not log in. Turn TLS on there, or "
            "use an ssh tunnel. To read it unencrypted, put ssl_mode=disabled in the URL, as in "
            "mysql://USER@HOST/DATABASE?ssl_mode=disabled."
        )
    if "timed out" in said:
        return QwsyncError(
            f"{address.label} was silent for {timeout:g} seconds. Check that it is a MySQL server "
            "and that nothing has locked its tables, or raise timeout in qwsync.toml."
        )
    if code == CR.CR_CONN_HOST_ERROR:
        return QwsyncError(
            f"Could not connect to {address.label}: {said}. "
            "Check that the server runs, and the URL's host, port, socket and TLS options."
        )
    if code in (CR.CR_SERVER_LOST, CR.CR_SERVER_GONE_ERROR):
        return QwsyncError(f"The connection to {address.label} was lost: {said}. Try again.")
    return QwsyncError(f"Could not read {address.label}: {said}.")
