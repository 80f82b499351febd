"""A site that changes, or an operator who gives up, while qwsync reads."""

import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import Connection

from benchmarks.synthetic import fill
from qwsync import api


class Editor:
    """Another client, which gives five questions a new language, in meta and index at once."""

    def __init__(self, connection):
        self._connection = connection
        self._turns = itertools.count(1)
        self._one_at_a_time = threading.Lock()

    def edit(self):
        with self._one_at_a_time, self._connection.cursor() as cursor:
            lang = f"en-t{next(self._turns)}"
            self._connection.begin()
            cursor.execute(
                "UPDATE wp_postmeta SET meta_value = %s"
                " WHERE post_id <= 5 AND meta_key = 'qw_lang'",
                [lang],
            )
            cursor.execute(
                "UPDATE wp_qwizz_question_index SET lang = %s WHERE question_id <= 5", [lang]
            )
            self._connection.commit()

    @contextmanager
    def busy(self):
        stop = threading.Event()

        def keep_editing():
            while not stop.wait(0.001):
                self.edit()

        with ThreadPoolExecutor(1) as pool:
            editing = pool.submit(keep_editing)
            try:
                yield
            finally:
                stop.set()
            editing.result()


@pytest.fixture
def editor(site, monkeypatch):
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", site.reader_password)
    fill(site, 300)
    with site.connect() as connection:
        yield Editor(connection)


def audit(site, route):
    target = api.Target(site.mysql_url()) if route == "mysql" else api.Target(wp=site.wp_command)
    return api.audit(bench=target, near=False, plugin_checks=False).metrics


@pytest.mark.parametrize("route", ["mysql", "wp-cli"])
def test_each_audit_sees_one_state(site, editor, route):
    seen = []
    with editor.busy():
        for _ in range(20):
            editor.edit()  # A new state for this audit, however late the busy thread is.
            seen.append(audit(site, route))
    assert [metrics["drift.field_mismatch"] for metrics in seen] == [0] * 20
    states = {key for metrics in seen for key in metrics if key.startswith("index.lang.en-t")}
    assert len(states) == 20


def test_an_edit_before_each_query_is_drift_only_without_the_snapshot(site, editor, monkeypatch):
    send = Connection.execute

    def send_after_an_edit(*args):
        editor.edit()
        return send(*args)

    monkeypatch.setattr(Connection, "execute", send_after_an_edit)
    assert audit(site, "mysql")["drift.field_mismatch"] == 0
    each_query_alone = ("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",)
    monkeypatch.setattr("qwsync.bench.mysql.connection.BEGIN_SNAPSHOT", each_query_alone)
    assert audit(site, "mysql")["drift.field_mismatch"] == 5


@pytest.mark.parametrize("route", ["mysql", "wp-cli"])
def test_ctrl_c_leaves_no_file(site, route):
    bench = ["--bench", site.mysql_url()] if route == "mysql" else ["--wp", site.wp_command]
    waiting = (
        "SELECT 1 FROM information_schema.processlist WHERE db = %s AND state LIKE 'Waiting%%'"
    )
    with site.connect() as holder, holder.cursor() as cursor:
        cursor.execute("LOCK TABLES wp_qwizz_question_subjects WRITE")
        process = subprocess.Popen(
            [sys.executable, "-m", "qwsync", "snapshot", *bench, "-o", "site.sqlite"],
            env=os.environ | {"QWSYNC_DB_PASSWORD": site.reader_password},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A shell's background job starts with SIGINT ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while process.poll() is None and not site.sql(waiting, [site.database]):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, b"")
    assert b"Traceback" not in err and b"internal error" not in err
    assert not list(Path().iterdir())
