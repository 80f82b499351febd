import gzip
import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync import api
from qwsync.bench.load import read_file
from qwsync.bench.rows import PostRow, RawTable
from qwsync.bench.snapshot import read_snapshot, write_snapshot
from qwsync.core.errors import QwsyncError
from tests.support.bench_files import DUMP, WXR, content, doubts, read, saved
from tests.support.cli import assert_refused, qwsync


@pytest.fixture
def snapshot(tmp_path):
    api.snapshot(saved(tmp_path, DUMP, "site.sql"), tmp_path / "site.sqlite")
    return tmp_path / "site.sqlite"


def edit(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize("data", [DUMP, WXR], ids=["dump", "export"])
def test_it_keeps_what_its_source_knew_and_doubted(tmp_path, snapshot, data):
    source = saved(tmp_path, data)
    api.snapshot(source, snapshot)
    assert content(read(snapshot)) == content(read(source))
    assert doubts(read(snapshot)) == doubts(read(source))
    assert api.audit(bench=snapshot).not_evaluated == api.audit(bench=source).not_evaluated
    assert b"hunter2" not in snapshot.read_bytes()


def test_any_text_round_trips(snapshot):
    rows = read_snapshot(snapshot)

    @settings(max_examples=40)
    @given(st.text(), st.integers(0, 2**63 - 1))
    def check(text, post_id):
        rows.questions = [PostRow(post_id, text, text, text, text)]
        rows.index = RawTable("index", {text: [text]})
        write_snapshot(rows, snapshot)
        again = read_snapshot(snapshot)
        assert (again.questions, again.index) == (rows.questions, rows.index)

    check()


def test_a_newer_version_is_refused(snapshot):
    edit(snapshot, "PRAGMA user_version = 3; DROP TABLE meta")
    assert_refused(qwsync("audit", "--bench", snapshot), "version 3", "upgrade")


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE questions SET status = 'draft'",
        "DELETE FROM links",
        "ALTER TABLE links ADD COLUMN vast AS (zeroblob(900000000))",
        "DROP TABLE links; CREATE VIEW links AS"
        " WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i, i FROM n",
    ],
)
def test_an_edited_snapshot_is_refused(snapshot, script):
    edit(snapshot, script)
    with pytest.raises(QwsyncError, match="edited"):
        read(snapshot)


@pytest.mark.parametrize(
    "change",
    [
        {"questions": [PostRow(7, "publish", None, 5, "")]},
        {"index": RawTable("index", {"id": ["1"], "lang": []})},
        {"index": RawTable("index", {"id": [[1]]})},
    ],
)
def test_wrong_values_are_refused_though_the_checksums_hold(snapshot, change):
    rows = read_snapshot(snapshot)
    vars(rows).update(change)
    write_snapshot(rows, snapshot)
    with pytest.raises(QwsyncError, match="damaged"):
        read(snapshot)


def test_damage_never_changes_the_result(tmp_path, snapshot):
    data, want, rng = snapshot.read_bytes(), content(read(snapshot)), random.Random(1)
    places = rng.sample([at for at, byte in enumerate(data) if byte], 400)
    files = [data[:at] + rng.randbytes(1) + data[at + 1 :] for at in places]
    files += [data[:length] for length in range(0, len(data), 499)]
    refused = 0
    for file in files:
        try:
            assert content(read(saved(tmp_path, file))) == want
        except QwsyncError:
            refused += 1
    assert refused > 400


def test_a_gzipped_snapshot_gets_advice(tmp_path, snapshot):
    with pytest.raises(QwsyncError, match="unpack it first"):
        read_file(saved(tmp_path, gzip.compress(snapshot.read_bytes())), None)


def test_no_other_file_is_replaced(tmp_path, snapshot):
    notes, before = saved(tmp_path, b"my notes"), snapshot.read_bytes()
    with pytest.raises(QwsyncError, match="not a snapshot"):
        api.snapshot(snapshot, notes)
    with pytest.raises(QwsyncError, match="being read"):
        api.snapshot(snapshot, snapshot)
    with pytest.raises(QwsyncError, match="cut short"):
        api.snapshot(saved(tmp_path, DUMP[:400], "cut.sql"), snapshot)
    assert (notes.read_bytes(), snapshot.read_bytes()) == (b"my notes", before)
