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
from qwsync.plan.changes import SubjectFields
from tests.support.cli import assert_no_crash
from tests.support.site.plans import create, plan_wanted, read_site, run, save_plan, seed, update
from tests.support.site.wordpress import PHP_FILES

VICTIMS = ("client", "php", "connection")
_TERM_TABLES = ("termmeta", "term_relationships", "qwizz_question_index", "qwizz_question_subjects")


@dataclass
class Paused:
    client: subprocess.Popen
    php_pid: int
    connection_id: int


class Course:
    """A plan of creations and updates, what each command must leave, and its number of queries."""

    def __init__(self, host, created):
        self._original, trial = host.site(), host.site()
        bench = seed(self._original, 10, subjects=("old",))
        self.steps = [create(number, subjects=("fresh", "old")) for number in range(created)]
        for post in bench.posts[:3]:
            changes = {"choices": ("a", "b"), "correct_idx": 1, "subjects": ("fresh",)}
            self.steps.insert(post.id * created // 4, update(bench, post, **changes))
        before = contents(bench)
        self.expected = {"apply": after_steps(before, self.steps), "rollback": before}
        plan = self.set_up(trial)
        self.queries = {command: _count_queries(command, plan, trial) for command in self.expected}
        trial.remove()

    def set_up(self, site, engine="InnoDB"):
        """Give an empty site the bench, and return the plan's path."""
        site.copy_from(self._original)
        if engine == "MyISAM":
            site.use_myisam()
        return save_plan(site.path / "plan.json", site, self.steps, {"fresh": "Fresh"})

    def kill_and_resume(self, victim, moment, command, site, engine, loses_journal):
        """Returns the killed run's exit status, and the report of the next."""
        plan = site.path / "plan.json"
        status = run_and_kill(victim, moment, command, plan, site)
        # Without transactions, only a new question can be kept from view until it is whole.
        steps = [step for step in self.steps if engine == "InnoDB" or step.action == "create"]
        assert_none_half_made(site, steps)
        if loses_journal:
            (site.path / "plan.json.journal").unlink(missing_ok=True)
        report = run(command, plan, site)
        assert not report.findings, report.findings
        bench = assert_holds(site, self.expected[command])
        assert ("fresh" in bench.slug_by_id.values()) == (command == "apply")
        return status, report


class SubjectCourse:
    """A plan with every kind of change to subjects, and the same interface as `Course`."""

    def __init__(self, host):
        self._original, trial = host.site(), host.site()
        self._original.php((PHP_FILES / "subjects.php").read_text())
        plan = self.set_up(trial)
        self.queries = {one: _count_queries(one, plan, trial) for one in ("apply", "rollback")}
        trial.remove()

    def set_up(self, site, engine="InnoDB", holds_slugs=True):
        site.copy_from(self._original)
        if holds_slugs:
            site.sql("ALTER TABLE wp_qwizz_question_subjects CHANGE term_id slug VARCHAR(191)")
            site.wp("qwizz", "reindex")
        if engine == "MyISAM":
            site.use_myisam()
        self._before = term_rows(site)
        subjects = {
            "math": None,
            "empty": None,
            "algebra": SubjectFields("algebra", "Algebra", "science"),
            "art": SubjectFields("arts", "Arts & <crafts>"),
            "physics": SubjectFields("physics", "Physics", "science"),
            "optics": SubjectFields("optics", "Optics", "physics"),
        }
        edits = {post_id: {"subjects": ("science",)} for post_id in (1, 3)}
        edits |= {5: {"status": "trash", "title": "Retired"}, 6: {"status": "publish"}}
        return plan_wanted(site.path / "plan.json", site, edits, subjects)

    def assert_applied(self, site):
        bench = read_site(site)
        tree = {one.slug: (one.name, bench.slug_by_id.get(one.parent)) for one in bench.subjects}
        assert tree == {
            "algebra": ("Algebra", "science"),
            "arts": ("Arts & <crafts>", None),
            "optics": ("Optics", "physics"),
            "physics": ("Physics", "science"),
            "science": ("Science", None),
        }
        assert [(post.status, *bench.question(post).subjects) for post in bench.posts] == [
            ("publish", "science"),
            ("publish", "algebra"),
            ("trash", "science"),
            ("publish", "arts"),
            ("trash", "arts"),
            ("publish", "optics"),
            ("auto-draft",),
        ]
        assert_holds(site, contents(bench))
        counts = site.sql("SELECT slug, count FROM wp_terms JOIN wp_term_taxonomy USING (term_id)")
        assert dict(counts).items() >= {"science": 1, "arts": 1, "optics": 1}.items()

    def kill_and_resume(self, victim, moment, command, site, engine, loses_journal):
        plan = site.path / "plan.json"
        status = run_and_kill(victim, moment, command, plan, site)
        if loses_journal:
            (site.path / "plan.json.journal").unlink(missing_ok=True)
        report = run(command, plan, site, **forced(command))
        assert not report.findings, report.findings
        if command == "apply":
            self.assert_applied(site)
        else:
            assert term_rows(site) == self._before
        return status, report


def term_rows(site):
    """Every row about terms, and the plugin's index. A term that a kill left half made is none."""
    queries = [
        "SELECT * FROM wp_terms JOIN wp_term_taxonomy USING (term_id)",
        "SELECT ID, post_status, post_title, post_date, post_date_gmt FROM wp_posts",
        *(f"SELECT * FROM wp_{table}" for table in _TERM_TABLES),
    ]
    return [sorted(site.sql(query), key=repr) for query in queries]


def forced(command):
    return {"force": True} if command == "apply" else {}


def start(command, plan, site):
    words = [command, plan, "--wp", site.wp_command, "--yes", "--format", "json"]
    words += ["--force"] if command == "apply" else []
    return subprocess.Popen(
        [sys.executable, "-m", "qwsync", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def _count_queries(command, plan, site):
    arm(site, 0)
    run(command, plan, site, **forced(command))
    return (site.path / "queries").stat().st_size


@contextmanager
def paused_at(moment, command, plan, site):
    arm(site, moment)
    flag = site.path / "paused"
    flag.unlink(missing_ok=True)  # the PHP of a client that was killed earlier may have left one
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
    with paused_at(moment, command, plan, site) as paused:
        if victim == "client":
            paused.client.kill()
        elif victim == "php":
            os.kill(paused.php_pid, signal.SIGKILL)
        else:
            site.sql("KILL CONNECTION %s", [paused.connection_id])
    _, complaint = paused.client.communicate()
    assert_no_crash(complaint)
    return paused.client.returncode


def assert_none_half_made(site, steps):
    """Each published question of these steps is wholly as before, or wholly as after."""
    bench = read_site(site)
    by_target = {step.key if step.action == "create" else step.post_id: step for step in steps}
    for post in bench.published:
        mark = import_mark(post.guid)
        step = by_target.get(post.id) or by_target.get(mark and mark.key)
        if step:
            whole = [step.after.digest, getattr(step, "before", step.after).digest]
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
    edits = [step for step in steps if step.action != "create"]
    after.subtract((step.before.status, step.before.digest) for step in edits)
    after.update((step.after.status, step.after.digest) for step in steps)
    return +after


def arm(site, moment):
    site.add_mu_plugin("pause", (PHP_FILES / "pause.php").read_text())
    (site.path / "queries").write_text("")
    (site.path / "pause").write_text(str(moment))
