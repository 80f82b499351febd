"""Ids and the operator's statuses are the same in `audit` as in `status`."""

from dataclasses import replace
from pathlib import Path

import pytest

from qwsync import api
from tests.support.benches import bench, post

TWINS = [post(1), replace(post(1), id=2)]
BROKEN = post(7, correct_idx=9)


@pytest.fixture
def posts(monkeypatch):
    """The posts of the default bench."""
    posts = [BROKEN, *TWINS]
    monkeypatch.setattr("qwsync.bench.load.load_bench", lambda *_, **__: bench(posts))
    Path("site.sql").touch()
    Path("qwsync.toml").write_text('default_bench = "a"\n[benches.a]\nfile = "site.sql"\n')
    return posts


def set_status(name, status):
    Path("decisions.toml").write_text(f'[recommendations."{name}"]\nstatus = "{status}"\n')


def merge(report):
    (one,) = [one for one in report.recommendations if one.key == "duplicate:1,2"]
    return one


def about_notes(report):
    return [one.rule for one in report.findings if one.rule.startswith(("done_", "recommendation"))]


@pytest.mark.parametrize("folder", ["status", ".", "docs/quiz/status"])
def test_a_status_follows_its_recommendation_when_the_list_shifts(posts, folder):
    assert merge(api.status(dir=folder)).id == "QC-02"
    set_status("QC-02", "retracted")
    posts.remove(BROKEN)
    report = api.audit()
    assert [(one.id, one.status) for one in report.recommendations] == [
        ("QC-03", "open"),
        ("QC-02", "retracted"),
    ]
    assert about_notes(report) == []
    assert "Merge posts" not in api.render(report, "text")
    assert "Merge posts" in api.render(report, "md").partition("Settled")[2]
    assert 'QC-02 <span class="badge">retracted' in api.render(report, "html")
    assert report.fails(), "a status settles the advice, not the fault"


def test_done_is_called_out_while_the_finding_is_there(posts):
    set_status(merge(api.status(dir="status")).id, "done")
    report = api.audit()
    assert (merge(report).still_found, about_notes(report)) == (True, ["done_but_found"])
    assert "done, but still found" in api.render(report, "text")
    assert not api.audit(baseline=next(Path("status").glob("*.json"))).fails("warning")


def test_without_a_status_folder_an_id_counts_and_the_lasting_name_is_given(posts):
    set_status("QC-02", "blocked(the editor)")
    report = api.audit()
    assert merge(report).status == "blocked(the editor)"
    assert '[recommendations."duplicate:1,2"]' in report.findings[-1].message

    set_status("duplicate:1,2", "blocked(the editor)")
    posts.remove(BROKEN)
    for report in (api.audit(), api.status(dir="status")):
        assert (merge(report).status, about_notes(report)) == ("blocked(the editor)", [])
    posts.pop()
    assert about_notes(api.audit()) == []


def test_the_operators_own_recommendation_is_in_the_audit(posts):
    Path("decisions.toml").write_text('[recommendations.OWN-1]\ntext = "Commission maps."\n')
    assert "Commission maps." in api.render(api.audit(), "text")


def test_a_damaged_history_stops_an_audit_only_if_statuses_need_it(posts):
    api.status(dir="status")
    Path("status/.qwsync/history.json").write_text("<<<<<<< HEAD")
    assert merge(api.audit()).id == "QC-02"
    set_status("QC-02", "done")
    with pytest.raises(api.QwsyncError, match=r"history\.json is damaged"):
        api.audit()
