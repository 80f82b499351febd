"""Runs that are killed, or that meet. benchmarks/apply_kills.py tries many more moments."""

import json
import random
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from qwsync import api
from tests.support.site import kills
from tests.support.site.plans import create, read_site, run, save_plan, seed, update

PLAN = Path("plan.json")


@pytest.fixture(scope="module")
def course(site_host):
    """A bench, steps for it, and how many queries each command makes."""
    site, trial = site_host.site(), site_host.site()
    bench = seed(site, 7, subjects=("old",))
    steps = [create(number, subjects=("fresh", "old")) for number in range(8)]
    for post in bench.posts[:2]:
        steps.insert(3 * post.id, update(bench, post, choices=("a", "b"), correct_idx=1))
    plan = save_plan(site.path / "plan.json", site, steps, {"fresh": "Fresh"})
    trial.copy_from(site)
    before = kills.contents(bench)
    expected = {"apply": kills.after_steps(before, steps), "rollback": before}
    queries = {
        command: kills.count_queries(trial, lambda name=command: run(name, plan, trial))
        for command in expected
    }
    yield SimpleNamespace(site=site, steps=steps, plan=plan, expected=expected, queries=queries)
    site.remove()
    trial.remove()


@pytest.fixture
def site(make_site, course):
    site = make_site()
    site.copy_from(course.site)
    PLAN.write_bytes(course.plan.read_bytes())
    return site


@pytest.mark.parametrize(
    ("victim", "engine"),
    [("client", "InnoDB"), ("php", "InnoDB"), ("connection", "InnoDB"), ("php", "MyISAM")],
)
def test_a_killed_run_is_finished_by_the_next(site, course, victim, engine):
    chance = random.Random(victim + engine)
    whole = course.steps
    if engine == "MyISAM":
        site.use_myisam()
        whole = [step for step in whole if step.action == "create"]
    for command, expected in course.expected.items():
        moment = int(course.queries[command] * chance.uniform(0.3, 0.7))
        status = kills.run_and_kill(victim, moment, command, PLAN, site)
        assert status == (-9 if victim == "client" else 2)
        kills.assert_none_half_made(site, whole)
        if victim != "php":
            Path("plan.json.journal").unlink()
        assert run(command, PLAN, site).findings == []
        kills.assert_holds(site, expected)


def test_a_half_applied_plan_is_rolled_back(site, course):
    site.use_myisam()
    kills.run_and_kill("connection", course.queries["apply"] // 2, "apply", PLAN, site)
    assert len(read_site(site).posts) > 7
    previews = []
    report = run("rollback", PLAN, site, confirm=lambda shown: previews.append(shown) is None)
    assert report.findings == [] and "which did not finish" in str(previews[0])
    bench = kills.assert_holds(site, course.expected["rollback"])
    assert list(bench.slug_by_id.values()) == ["old"]


def test_a_second_apply_waits_or_is_refused_and_doubles_nothing(site, course):
    waiting = "SELECT 1 FROM information_schema.processlist WHERE state = 'User lock' AND db = %s"
    with kills.paused_at(course.queries["apply"] // 2, "apply", PLAN, site) as first:
        Path("impatient.toml").write_text("timeout = 5\n")
        with pytest.raises(api.QwsyncError, match="another apply or rollback"):
            run("apply", PLAN, site, config="impatient.toml")
        second = kills.start("apply", PLAN, site)
        while second.poll() is None and not site.sql(waiting, [site.database]):
            time.sleep(0.05)
    reports = [json.loads(client.communicate()[0]) for client in (first.client, second)]
    assert [report["findings"] for report in reports] == [[], []]
    assert [report["metrics"]["apply.created"] for report in reports] == [8, 0]
    kills.assert_holds(site, course.expected["apply"])
