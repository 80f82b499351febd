"""Open a read-only snapshot, and turn the driver's errors into messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import pymysql
from pymysql.constants import CR, ER
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from qwsync.bench.live import BEGIN_SNAPSHOT
from qwsync.bench.mysql.address import PASSWORD_VARIABLE, Address
from qwsync.bench.mysql.grants import MissingGrantError, error_code
from qwsync.bench.mysql.tls import tls_arguments
from qwsync.core.errors import QwsyncError

_LOGIN_REFUSED = (ER.ACCESS_DENIED_ERROR, 1698)  # 1698: the account logs in by socket only


@contextmanager
def snapshot(address: Address, timeout: float) -> Iterator[Connection]:
    engine = create_engine(
        "mysql+pymysql://",
        creator=lambda: _connect(address, timeout),
        poolclass=NullPool,
        pool_reset_on_return=None,
    )
    try:
        with engine.connect() as connection:
            if "ssl" in tls_arguments(address.tls):
                _require_tls(connection, address)
            for statement in BEGIN_SNAPSHOT:
                connection.exec_driver_sql(statement)
            yield connection
    except (DBAPIError, pymysql.MySQLError) as error:
        raise _explained(error, address, timeout) from None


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
            **tls_arguments(address.tls),
        )

    try:
        return log_in(address.passwords[0])
    except pymysql.OperationalError as error:
        if error_code(error) in _LOGIN_REFUSED and len(address.passwords) > 1:
            return log_in(address.passwords[1])
        raise
    except (ValueError, RuntimeError) as error:
        raise QwsyncError(f"Could not log in to {address.label}: {error}.") from None


def _require_tls(connection: Connection, address: Address) -> None:
    """Older PyMySQL carries on in the clear when the server offers no TLS."""
    _, cipher = connection.exec_driver_sql("SHOW SESSION STATUS LIKE 'Ssl_cipher'").one()
    if not cipher:
        raise QwsyncError(f"{address.label} offers no TLS, which the URL's options ask for.")


def _explained(error: Exception, address: Address, timeout: float) -> QwsyncError:
    cause = error.orig if isinstance(error, DBAPIError) and error.orig else error
    code, said = error_code(error), str(cause.args[-1] if cause.args else cause).rstrip(".")
    if code == ER.DBACCESS_DENIED_ERROR and (account := re.search(r"'.*?'@'.*?'", said)):
        return MissingGrantError(account[0], address.database, [])
    if code in _LOGIN_REFUSED:
        fix = (
            f"Check the user, and the password from {address.password_source}."
            if address.password_source
            else f"No password was given: set {PASSWORD_VARIABLE}, or put one in a my.cnf."
        )
        return QwsyncError(f"{address.label} refused the login: {said}. {fix}")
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
