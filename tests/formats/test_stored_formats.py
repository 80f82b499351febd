"""What a release stored opens whole in every later one. Never edit the samples in v1/."""

import json
import re
import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from qwsync import api
from qwsync.apply.journal import Journal
from qwsync.audit.history import load_history
from qwsync.config import load_config
from qwsync.core.capacity import Request
from qwsync.decisions import load_decisions
from qwsync.plan.file import read_plan
from qwsync.screens.models.cache import Cache
from qwsync.screens.templates.drift import DriftHistory

PACK, PADDED = "pack.csv", "machine-written.csv"


@pytest.fixture(autouse=True)
def _among_the_samples(tmp_path):
    shutil.copytree(Path(__file__).with_name("v1"), tmp_path, dirs_exist_ok=True)


def stored_json(name):
    return json.loads(Path(name).read_bytes())


def as_given(model):
    return model.model_dump(mode="json", exclude_unset=True)


def test_config_and_decisions():
    assert as_given(load_config()) == tomllib.loads(Path("qwsync.toml").read_text())
    assert as_given(load_decisions(Path())) == tomllib.loads(Path("decisions.toml").read_text())


def test_a_verdict_still_settles_its_pair():
    assert api.plan(PACK, output="new.json").metrics["plan.review"] == 0
    Path("decisions.toml").unlink()
    assert api.plan(PACK, output="new.json").metrics["plan.review"] == 1
    assert api.decide("review.csv").metrics["decide.added"] == 1
    assert api.plan(PACK, output="new.json").metrics["plan.review"] == 0


@pytest.mark.parametrize("name", ["decisions.toml", "review.csv"])
def test_the_verdicts_of_version_2_still_hold(name):
    Path("decisions.toml").unlink()
    shutil.copy(Path(__file__).with_name("v2") / name, name)
    if name == "review.csv":
        api.decide(name)
    assert api.plan(PACK, output="new.json").metrics["plan.update"] == 1
    assert api.screen_flaws(PADDED).metrics["flaw.dismissed"] == 1


def test_snapshot():
    then = stored_json("status/2026-12-25.json")["metrics"]
    assert api.audit().metrics.items() >= then.items()


def test_plan():
    stored = stored_json("plan.json")
    plan = read_plan(Path("plan.json"))
    assert (plan.id, plan.home_url) == (stored["id"], stored["home_url"])
    assert (plan.request, plan.forecast) == (Request(**stored["request"]), stored["forecast"])
    entries = {one.ref: one for one in (*plan.question_changes, *plan.set_aside)}
    assert len(entries) == len(stored["steps"])
    for step in stored["steps"]:
        entry = entries[step["ref"]]
        assert (entry.action, entry.reason) == (step["action"], step["reason"])
        if after := step.get("after"):
            assert (entry.key, entry.after.source) == (step["key"], step["source"])
            assert (entry.after.status, entry.after.digest) == (after["status"], after["digest"])
        else:
            assert entry.verdict_key == step.get("verdict_key")


def test_import_keys_and_digests_stay_as_sites_hold_them():
    def marks(name):
        return {(step.key, step.after.digest) for step in read_plan(Path(name)).changes}

    api.plan(PACK, output="new.json", publish=True)
    assert len(marks("plan.json")) == 7
    assert marks("plan.json") <= marks("new.json")


def test_an_exported_table_is_still_known_as_untouched():
    metrics = api.plan("bank.csv", output="new.json").metrics
    assert (metrics["plan.create"], metrics["plan.update"], metrics["plan.review"]) == (0, 0, 0)


def test_journal():
    last = stored_json("applied.json.journal")["runs"][-1]
    assert as_given(Journal(Path("applied.json")).last_run(last["plan_id"])) == last


def test_status_history_and_baseline():
    then = stored_json("status/.qwsync/history.json")["recommendations"]
    report = api.status(dir="status")
    assert not report.fails()
    assert {(one["id"], one["key"]) for one in then} <= {
        (one.id, one.key) for one in report.recommendations
    }
    assert not api.audit(baseline="status/2026-12-25.json").fails()


def test_status_history_of_version_2():
    path = Path(__file__).with_name("v2") / "status/.qwsync/history.json"
    assert load_history(path).to_json() == path.read_text("utf-8")
    shutil.copy(path, "status/.qwsync")
    assert not api.status(dir="status").fails()


def test_review_cache():
    with closing(sqlite3.connect("review-cache.sqlite")) as database:
        replies = dict(database.execute("SELECT request, reply FROM replies"))
        (url,) = database.execute("SELECT url FROM calibrations").fetchone()
    with closing(Cache(Path("review-cache.sqlite"))) as cache:
        assert {key: cache.reply(key) for key in replies} == replies != {}
    judge = {"provider": "openai", "model": "scripted", "base_url": url.rsplit("/", 2)[0]}
    report = api.screen_review(PADDED, cache="review-cache.sqlite", dry_run=True, **judge)
    assert "wrong_key" in api.render(report, "json")


def test_template_forest_and_history():
    assert api.screen_templates(PADDED, forest="forest.json").metrics["templates.flagged"] == 6
    stored = stored_json("template-history.json")
    del stored["format"], stored["format_version"]
    assert as_given(DriftHistory.load(Path("template-history.json"))) == stored


OPENERS = {
    "qwsync.toml": lambda: api.audit(),
    "decisions.toml": lambda: api.audit(),
    "site.sqlite": lambda: api.audit(),
    "plan.json": lambda: api.export("plan.json", output="sheet.csv"),
    "review.csv": lambda: api.decide("review.csv"),
    "applied.json.journal": lambda: Journal(Path("applied.json")),
    "status/.qwsync/history.json": lambda: api.status(dir="status"),
    "status/2026-12-25.json": lambda: api.audit(baseline="status/2026-12-25.json"),
    "review-cache.sqlite": lambda: api.screen_review(
        PADDED, judge="local", cache="review-cache.sqlite", dry_run=True
    ),
    "forest.json": lambda: api.screen_templates(PADDED, forest="forest.json"),
    "template-history.json": lambda: api.screen_templates(PADDED, history="template-history.json"),
}


@pytest.mark.parametrize("name", OPENERS)
def test_a_newer_version_is_refused_and_left_alone(name):
    path = Path(name)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        version = rb'((?:format_version|"schema)"? ?[:=] |,v)1\b'
        path.write_bytes(re.sub(version, rb"\g<1>99", path.read_bytes()))
    newer = path.read_bytes()
    with pytest.raises(api.QwsyncError, match=r"99.*newer"):
        OPENERS[name]()
    assert path.read_bytes() == newer
