"""A site that changes, or an operator who gives up, while qwsync reads."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from benchmarks.synthetic import fill
from qwsync import api


@pytest.fixture
def busy_site(site, monkeypatch):
    """Another client keeps changing a question's language, in its meta and the index at once."""
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", site.reader_password)
    fill(site, 300)
    stop = threading.Event()

    def edit():
        with site.connect() as connection, connection.cursor() as cursor:
            turn = 0
            while not stop.wait(0.001):
                turn += 1
                lang = f"en-t{turn}"
                connection.begin()
                cursor.execute(
                    "UPDATE wp_postmeta SET meta_value = %s"
                    " WHERE post_id <= 5 AND meta_key = 'qw_lang'",
                    [lang],
                )
                cursor.execute(
                    "UPDATE wp_qwizz_question_index SET lang = %s WHERE question_id <= 5", [lang]
                )
                connection.commit()

    editor = threading.Thread(target=edit)
    editor.start()
    yield site
    stop.set()
    editor.join()


def audits(site, route, times):
    target = api.Target(site.mysql_url()) if route == "mysql" else api.Target(wp=site.wp_command)
    return [api.audit(bench=target, near=False, plugin_checks=False).metrics for _ in range(times)]


@pytest.mark.parametrize("route", ["mysql", "wp-cli"])
def test_each_audit_sees_one_state(busy_site, route):
    seen = audits(busy_site, route, 20)
    assert [metrics["drift.field_mismatch"] for metrics in seen] == [0] * 20
    states = {key for metrics in seen for key in metrics if key.startswith("index.lang.en-t")}
    assert len(states) == 20


def test_without_the_snapshot_the_same_edits_show_as_drift(busy_site, monkeypatch):
    each_query_alone = ("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",)
    monkeypatch.setattr("qwsync.bench.mysql.connection.BEGIN_SNAPSHOT", each_query_alone)
    assert any(metrics["drift.field_mismatch"] for metrics in audits(busy_site, "mysql", 5))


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
