"""Stop a running command at a chosen query, and kill a part of it there."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass

from qwsync.core.fields import post_digest
from qwsync.core.marks import import_mark
from tests.support.site.plans import read_site
from tests.support.site.wordpress import PHP_FILES

VICTIMS = ("client", "php", "connection")


@dataclass
class Paused:
    client: subprocess.Popen
    php_pid: int
    connection_id: int


def start(command, plan, site):
    words = [command, plan, "--wp", site.wp_command, "--yes", "--format", "json"]
    return subprocess.Popen(
        [sys.executable, "-m", "qwsync", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def count_queries(site, action):
    _arm(site, 0)
    action()
    return (site.path / "queries").stat().st_size


@contextmanager
def paused_at(moment, command, plan, site):
    _arm(site, moment)
    flag = site.path / "paused"
    client = start(command, plan, site)
    try:
        while not flag.exists():
            assert client.poll() is None, f"it ended before query {moment}: {client.communicate()}"
            time.sleep(0.01)
        yield Paused(client, *map(int, flag.read_text().split()))
    finally:
        flag.unlink(missing_ok=True)


def run_and_kill(victim, moment, command, plan, site):
    """Returns the client's exit status. After a kill of the client, its PHP runs on."""
    with paused_at(moment, command, plan, site) as run:
        if victim == "client":
            run.client.kill()
        elif victim == "php":
            os.kill(run.php_pid, signal.SIGKILL)
        else:
            site.sql("KILL CONNECTION %s", [run.connection_id])
    _, complaint = run.client.communicate()
    assert "Traceback" not in complaint, complaint
    return run.client.returncode


def assert_none_half_made(site, steps):
    """Each published question of these steps is wholly as before, or wholly as after."""
    bench = read_site(site)
    by_target = {step.key or step.post_id: step for step in steps}
    for post in bench.published:
        mark = import_mark(post.guid)
        step = by_target.get(post.id) or by_target.get(mark and mark.key)
        if step:
            whole = [state.digest for state in (step.before, step.after) if state]
            assert post_digest(bench, post) in whole, post


def assert_holds(site, expected):
    """The untrashed questions are exactly these (status, digest), and the index matches them."""
    bench = read_site(site)
    assert contents(bench) == expected
    assert sorted(row.question_id for row in bench.tables.index) == [p.id for p in bench.published]
    links = [(post.id, term_id) for post in bench.published for term_id in post.subject_ids]
    assert sorted(bench.tables.subject_rows) == links
    guids = [post.guid for post in bench.posts]
    assert len(set(guids)) == len(guids)
    return bench


def contents(bench):
    live = [post for post in bench.posts if post.status != "trash"]
    return Counter((post.status, post_digest(bench, post)) for post in live)


def after_steps(before, steps):
    after = Counter(before)
    after.subtract((step.before.status, step.before.digest) for step in steps if step.before)
    after.update((step.after.status, step.after.digest) for step in steps)
    return +after


def _arm(site, moment):
    site.add_mu_plugin("pause", (PHP_FILES / "pause.php").read_text())
    (site.path / "queries").write_text("")
    (site.path / "pause").write_text(str(moment))
