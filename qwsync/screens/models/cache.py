"""Valid replies and judges' calibrations, kept in SQLite so that nothing is paid for twice."""

import hashlib
import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.screens.models.http import Json, StopError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x71777263  # "qwrc"
_CREATE = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS calibrations (
        url TEXT, model TEXT, name TEXT, result TEXT NOT NULL, PRIMARY KEY (url, model, name)
    );
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""
_HEADER = """
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
    FROM pragma_application_id, pragma_user_version
"""


def request_key(url: str, body: Json) -> str:
    """The body names the model, and holds no API key."""
    return hashlib.sha256(json.dumps([url, body]).encode()).hexdigest()


class Cache:
    """Threads and processes may share one. With `create` off, a missing file stays missing."""

    def __init__(self, path: Path, create: bool = True) -> None:
        self._path = path
        self._lock = threading.Lock()
        place = path if create or (path.exists() and path.stat().st_size) else ":memory:"
        try:
            self._database = sqlite3.connect(
                place, timeout=30, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._unusable(error) from None
        try:
            self._check_or_create()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def reply(self, key: str) -> str | None:
        rows = self._run("SELECT reply FROM replies WHERE request = ?", key)
        return str(rows[0][0]) if rows else None

    def store_reply(self, key: str, reply: str) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, reply)

    def calibration(self, url: str, model: str) -> list[str]:
        query = "SELECT result FROM calibrations WHERE url = ? AND model = ? ORDER BY rowid"
        return [result for (result,) in self._run(query, url, model)]

    def store_calibration(self, url: str, model: str, name: str, result: str) -> None:
        """It replaces the judge's earlier result of that name."""
        query = "INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?, ?)"
        self._run(query, url, model, name, result)

    def _check_or_create(self) -> None:
        ((application, version, tables),) = self._run(_HEADER)
        if application == _APPLICATION_ID:
            require_known_version(version, FORMAT_VERSION, f"The cache {self._path}")
        elif tables:
            raise QwsyncError(f"{self._path} is not a review cache. Give --cache another file.")
        else:
            try:
                self._database.executescript(_CREATE)
            except sqlite3.Error as error:
                raise self._unusable(error) from None

    def _run(self, query: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: sqlite3.Error) -> StopError:
        return StopError(f"Cannot use the cache {self._path}: {error}. Give --cache another file.")
