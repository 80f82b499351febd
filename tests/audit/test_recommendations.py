"""The command that each recommendation names."""

import shlex
from pathlib import Path

from openpyxl import load_workbook

from qwsync import api
from qwsync.audit.tracking import track, with_statuses
from qwsync.core.bench import Subject
from qwsync.decisions import RecommendationNote
from qwsync.demo.folder import CORPORA, lay_out
from tests.support.benches import audit, bench, post
from tests.support.cli import qwsync
from tests.support.needs import shared_data
from tests.support.site.plans import run


def test_the_commands_run_as_they_are_given(monkeypatch):
    lay_out(Path("demo"))
    monkeypatch.chdir("demo")
    report = api.audit(CORPORA, count=12)
    commands = {one.kind: one.command for one in report.recommendations}
    assert (
        commands["duplicate"] == commands["lang_invalid"] == "qwsync fix --bench live -o fix.json"
    )
    assert (
        commands["thin_pool"] == "qwsync subjects roll-up --bench live --count 12 -o roll-up.json"
    )
    for paths, start in (([CORPORA], "plan corpora"), ([], "subjects suggest")):
        advice = api.audit(paths, count=40).recommendations
        (commands[start],) = (one.command for one in advice if one.key == "thin_pool")
        assert commands[start].startswith(f"qwsync {start} --bench live --count 40 --fill-gaps")
    one_of_each = {tuple(command.split()[1:3]): command for command in commands.values()}
    for command in one_of_each.values():
        done = qwsync(*shlex.split(command)[1:])
        assert done.code in (0, 1), (command, done.err)


def test_status_gives_commands_but_does_not_store_them(monkeypatch):
    lay_out(Path("demo"))
    monkeypatch.chdir("demo")
    report = api.status(dir="status")
    assert report.recommendations[0].command == "qwsync fix --bench live -o fix.json"
    assert "qwsync fix --bench" not in next(Path("status").rglob("*history.json")).read_text()


def test_the_advice_on_a_site_is_carried_out_and_verified(site):
    site.load_bench(shared_data("reference/bench.sql.gz"))
    site.php(
        "update_post_meta(409, 'items', [64, 68]); wp_trash_post(64);"
        "wp_set_object_terms(69, [], 'qw_difficulty'); wp_update_post(['ID' => 69]);"
        "update_post_meta(75, 'qw_lang', '??'); wp_update_post(['ID' => 75]);"
        "update_post_meta(100, 'qw_choices', ['Same', 'same']);"
        "update_post_meta(100, 'qw_correct_idx', 7);"
        "wp_update_post(['ID' => 100]);"
    )
    url = site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")
    first = api.status(bench=url, dir="status")
    advice = first.recommendations
    assert {one.kind for one in advice} == {
        *("duplicate", "near", "empty_explanation", "quiz_question_missing", "no_difficulty_term"),
        *("lang_invalid", "choices_not_distinct", "correct_idx_missing_or_out_of_range"),
        *("thin_pool", "probe_subject"),
    }
    assert all(one.command in api.render(first, "md") for one in advice)
    for one in advice:
        words = shlex.split(one.command)[1:]
        assert qwsync(*words, env={"QWSYNC_DB_PASSWORD": site.reader_password}).code in (0, 1)
        plan = words[-1]
        if words[0] == "export":
            if not _fill_in(plan):
                continue  # an earlier sheet has mended it
            api.plan(plan, bench=url, output=(plan := "plan.json"))
        assert run("apply", plan, site).findings == [], one.command
    last = api.status(bench=url, dir="status")
    statuses = {one.key: one.status for one in last.recommendations}
    assert (last.metrics["suff.subjects_can_satisfy"], statuses["thin_pool"]) == (20, "open")
    assert {statuses[one.key] for one in advice} == {"verified"}, statuses


def test_thin_pools_are_not_verified_when_a_roll_up_comes_to_help():
    posts = [post(1, subject_ids=(2,)), post(2, subject_ids=(3,), difficulties=("hard",))]

    def audited(parent):
        tree = [Subject(1, "a", "A"), Subject(2, "b", "B", parent), Subject(3, "c", "C", parent)]
        return audit(bench(posts, tree), count=2)

    (earlier,) = track([], audited(0), {}).tracked
    notes = {"thin_pool": RecommendationNote(status="retracted")}
    (now,) = with_statuses(track([earlier], audited(1), notes), notes)
    assert (now.id, now.key, now.status) == (earlier.id, "thin_pool:roll-up", "retracted")


def _fill_in(path):
    book = load_workbook(path)
    headings, *rows = book.worksheets[0].iter_rows()
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(headings, row, strict=True)}
        if cells["Option A"].value == "Same":
            cells["Option B"].value, cells["Correct letter"].value = "Other", "A"
        cells["Language"].value = "en"
        cells["Explanation"].value = cells["Explanation"].value or "It is well known."
    book.save(path)
    return rows
