"""Throwaway MariaDB and MySQL servers, and the databases on them."""

import contextlib
import gzip
import itertools
import secrets
from pathlib import Path

import pymysql

from tests.support.site.downloads import CACHE
from tests.support.site.processes import IS_ROOT, Daemon, MissingProgramError, program, run


class Database:
    """One database: the admin can do anything in it, and the user `reader` can only SELECT."""

    def __init__(self, server, charset="utf8mb4"):
        self.server = server
        self.database = server.new_name()
        self.reader_password = server.reader_password
        server.execute(
            f"CREATE DATABASE {self.database} CHARACTER SET {charset}",
            f"GRANT SELECT ON {self.database}.* TO reader",
        )

    def connect(self):
        return self.server.connect(self.database)

    def sql(self, query, params=None):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(query, params)
            return list(cursor.fetchall())

    def tables(self):
        return [name for (name,) in self.sql("SHOW TABLES")]

    def checksums(self):
        names = ", ".join(f"`{table}`" for table in self.tables())
        rows = self.sql(f"CHECKSUM TABLE {names}")
        return {name.removeprefix(f"{self.database}."): checksum for name, checksum in rows}

    def mysql_url(self, socket=False):
        url = f"mysql://reader@127.0.0.1:{self.server.port}/{self.database}"
        return f"{url}?unix_socket={self.server.socket}" if socket else url

    def run_script(self, script):
        """Feed bytes to the command-line client, and return its tab-separated rows."""
        return run([*self._client("mariadb"), "--skip-column-names", self.database], stdin=script)

    def load_dump(self, path):
        path = Path(path)
        data = path.read_bytes()
        self.run_script(gzip.decompress(data) if path.suffix == ".gz" else data)

    def dump(self, path, *extra_options):
        path = Path(path)
        data = run([*self._client("mariadb-dump"), self.database, *extra_options])
        path.write_bytes(gzip.compress(data, compresslevel=1) if path.suffix == ".gz" else data)
        return path

    def drop(self):
        # A connection that a test left inside a transaction would block the DROP.
        sessions = "SELECT id FROM information_schema.processlist WHERE db = %s"
        with self.server.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sessions, [self.database])
            for (session,) in cursor.fetchall():
                with contextlib.suppress(pymysql.MySQLError):  # It has just ended by itself.
                    cursor.execute("KILL %s", [session])
            cursor.execute(f"DROP DATABASE IF EXISTS {self.database}")

    def _client(self, name):
        return [
            program(name),
            "--no-defaults",
            f"--socket={self.server.socket}",
            "--user=root",
            "--default-character-set=utf8mb4",
            "--max-allowed-packet=256M",
        ]


class DatabaseServer(Daemon):
    """The admin has no password, so it is let in only through the socket in our private folder."""

    def __init__(self):
        self._numbers = itertools.count(1)
        self.reader_password = f"pw-{secrets.token_hex(8)}"
        super().__init__()
        self.execute(
            "DROP USER IF EXISTS root@'127.0.0.1', root@'::1'",
            f"CREATE USER reader IDENTIFIED BY '{self.reader_password}'",
        )

    @property
    def socket(self):
        return self.folder / "db.sock"

    def new_name(self):
        return f"bench{next(self._numbers)}"

    def database(self):
        return Database(self)

    def connect(self, database=None):
        return pymysql.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            # As in WordPress's own sessions: drafts have zero dates.
            sql_mode="NO_ENGINE_SUBSTITUTION",
        )

    def execute(self, *statements):
        with self.connect() as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)

    def _storage_options(self):
        as_root = ["--user=root"] if IS_ROOT else []
        return ["--no-defaults", f"--datadir={self.folder / 'data'}", *as_root]

    def _server_options(self):
        return [
            *self._storage_options(),
            f"--socket={self.socket}",
            f"--port={self.port}",
            f"--tmpdir={self.folder}",
            "--bind-address=127.0.0.1",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--max-allowed-packet=256M",
            "--innodb-buffer-pool-size=512M",
            # Nothing here has to survive a power cut.
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-doublewrite=0",
            "--innodb-file-per-table=0",
        ]

    def _is_ready(self):
        if not self.socket.exists():
            return False
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True


class MariaDB(DatabaseServer):
    def _prepare(self):
        options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        options += ["--skip-name-resolve", f"--tmpdir={self.folder}", "--innodb-log-file-size=32M"]
        run([program("mariadb-install-db"), *self._storage_options(), *options])

    def _command(self):
        options = ["--innodb-log-file-size=32M", "--debug-no-sync"]
        return [program("mariadbd"), *self._server_options(), *options]


class MySQL(DatabaseServer):
    BINARY = CACHE / "mysql" / "bin" / "mysqld"

    def _prepare(self):
        if not self.BINARY.exists():
            raise MissingProgramError(f"MySQL is not at {self.BINARY}: see docs/testing.md")
        run([self.BINARY, *self._storage_options(), "--initialize-insecure"])

    def _command(self):
        return [self.BINARY, *self._server_options(), "--mysqlx=OFF", "--skip-log-bin"]
