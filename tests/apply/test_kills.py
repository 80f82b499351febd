"""Runs that are killed, or that meet. benchmarks/apply_kills.py tries many more moments."""

import json
import random
import time
from pathlib import Path

import pytest

from qwsync import api
from tests.support.site import kills
from tests.support.site.plans import read_site, run


@pytest.fixture(scope="module")
def course(site_host):
    return kills.Course(site_host, created=8)


@pytest.mark.parametrize(
    ("victim", "engine"), [("client", "InnoDB"), ("php", "MyISAM"), ("connection", "InnoDB")]
)
def test_a_killed_run_is_finished_by_the_next(site, course, victim, engine):
    chance = random.Random(victim)
    course.set_up(site, engine)
    for command, queries in course.queries.items():
        moment = int(queries * chance.uniform(0.3, 0.7))
        status, _ = course.kill_and_resume(
            victim, moment, command, site, engine, loses_journal=victim != "connection"
        )
        assert status == (-9 if victim == "client" else 2)


def test_a_half_applied_plan_is_rolled_back(site, course):
    plan = course.set_up(site, "MyISAM")
    kills.run_and_kill("connection", course.queries["apply"] // 2, "apply", plan, site)
    assert 10 < len(read_site(site).posts) < 18
    report = run("rollback", plan, site, confirm=lambda shown: "did not finish" in str(shown))
    assert report.findings == []
    bench = kills.assert_holds(site, course.expected["rollback"])
    assert list(bench.slug_by_id.values()) == ["old"]


def test_a_second_apply_waits_or_is_refused_and_doubles_nothing(site, course):
    plan = course.set_up(site)
    waiting = "SELECT 1 FROM information_schema.processlist WHERE state = 'User lock' AND db = %s"
    with kills.paused_at(course.queries["apply"] // 2, "apply", plan, site) as first:
        Path("impatient.toml").write_text("timeout = 10\n")
        with pytest.raises(api.QwsyncError, match="another apply or rollback"):
            run("apply", plan, site, config="impatient.toml")
        second = kills.start("apply", plan, site)
        while second.poll() is None and not site.sql(waiting, [site.database]):
            time.sleep(0.05)
    reports = [json.loads(client.communicate()[0]) for client in (first.client, second)]
    assert [report["findings"] for report in reports] == [[], []]
    assert [report["metrics"]["apply.created"] for report in reports] == [8, 0]
    kills.assert_holds(site, course.expected["apply"])
