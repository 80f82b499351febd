import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from qwsync.core.errors import QwsyncError
from qwsync.screens.models.cache import Cache

PATH = Path("cache.sqlite")


def run_sql(statement):
    with closing(sqlite3.connect(PATH)) as database:
        database.executescript(statement)


def test_a_reply_is_on_disk_at_once():
    with closing(Cache(PATH)) as writer, closing(Cache(PATH, create=False)) as reader:
        writer.store_reply("request", "{}")
        assert (reader.reply("request"), reader.reply("other")) == ("{}", None)


def test_a_newer_format_is_refused():
    Cache(PATH).close()
    run_sql("PRAGMA user_version = 2")
    with pytest.raises(QwsyncError, match="newer qwsync"):
        Cache(PATH)


def test_another_database_is_left_alone():
    run_sql("CREATE TABLE posts (id)")
    before = PATH.read_bytes()
    with pytest.raises(QwsyncError, match="not a review cache"):
        Cache(PATH)
    assert PATH.read_bytes() == before
