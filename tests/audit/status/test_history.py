import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from qwsync import api
from qwsync.audit import status_folder
from qwsync.bench.snapshot import write_snapshot
from qwsync.core.errors import QwsyncError
from qwsync.core.rules import rules_by_area
from qwsync.demo.site import sample_rows
from tests.support import needs
from tests.support.benches import bench, post

TWINS = [post(1), replace(post(1), id=2)]
BEGIN = b"<!-- notes:begin -->"


def standing(report, kind):
    (one,) = [one for one in report.recommendations if one.key.startswith(kind)]
    return one


def test_a_run_without_news_changes_only_the_time(run, folder):
    assert run(TWINS).fails()
    before = {path: path.read_text() for path in folder.rglob("*") if path.is_file()}
    again = run(TWINS)
    assert (again.page, again.fails("warning")) == (None, False)
    assert {path for path in folder.rglob("*") if path.is_file()} == set(before)
    for path, text in before.items():
        differing = set(path.read_text().splitlines()) - set(text.splitlines())
        assert all(line.startswith("Checked at") for line in differing)


def test_the_time_is_the_only_line_that_a_later_run_changes():
    page = "# Status\nChecked at 2026-01-01 10:00 UTC.\n<!-- notes:begin --><!-- notes:end -->\n"
    first, second = (
        status_folder.with_notes(page.replace("10:00", at), "") for at in ("10:00", "11:00")
    )
    assert set(second.splitlines()) - set(first.splitlines()) == {
        "Checked at 2026-01-01 11:00 UTC."
    }


def test_each_changed_run_of_a_day_has_its_page_and_links_on(run, folder):
    pages, texts = [], []
    for size in (1, 2, 3):
        pages.append(run([post(n) for n in range(1, size + 1)]).page)
        with (folder / pages[-1]).open("a") as page:
            page.write("\nA remark in the margin.\n")
        texts.append((folder / pages[-1]).read_text())
    assert sorted(set(pages)) == pages
    for page, text, successor in zip(pages, texts, pages[1:], strict=False):
        banner, _, rest = (folder / page).read_text().split("\n", 2)
        assert "Superseded" in banner
        assert f"]({successor})" in banner
        assert rest == text
    assert (folder / pages[-1]).read_text() == texts[-1]


def test_an_id_lasts_while_others_come_and_go_and_its_group_grows(run):
    first = standing(run(TWINS), "duplicate").id
    grown = run([post(7, correct_idx=9), *TWINS, replace(post(1), id=3)])
    assert (standing(grown, "duplicate").id, standing(grown, "duplicate").status) == (first, "open")
    gone = standing(run([post(1)]), "duplicate")
    assert (gone.id, gone.status) == (first, "verified")
    other_pair = run([post(5), replace(post(5), id=6)])
    ids = [one.id for one in other_pair.recommendations]
    assert len(set(ids)) == len(ids)
    assert {one.status for one in other_pair.recommendations if one.id == first} == {"verified"}


@pytest.mark.parametrize(
    ("status", "when_gone"),
    [("done", "verified"), ("blocked(the editor)", "verified"), ("retracted", "retracted")],
)
def test_the_operators_status(run, folder, status, when_gone):
    id_ = standing(run(TWINS), "duplicate").id
    notes = {id_: {"status": status}}
    report = run(TWINS, notes)
    assert (standing(report, "duplicate").status, report.page) == (status, None)
    assert ("marked done, but" in (folder / "now.md").read_text()) == (status == "done")
    assert standing(run([post(1)], notes), "duplicate").status == when_gone


def test_the_operators_own_recommendation_keeps_its_id_and_a_stray_id_is_called_out(run, folder):
    report = run(TWINS, {"QC-01": {"text": "Commission maps."}, "QC-77": {"status": "done"}})
    assert standing(report, "duplicate").id == "QC-02"
    page = (folder / "now.md").read_text()
    assert "**QC-01** `open` Commission maps." in page
    assert "QC-77, but there is no such id" in page


def test_what_is_not_measured_is_cited_never_verified_and_not_new_afterwards(run, folder):
    site = bench([post(1), post(2)])
    site.tables.index.pop()
    export = replace(site, tables=None, origin=replace(site.origin, has_auto_drafts=False))
    measured = run(site)
    assert run(export).fails()
    later = run(export)
    assert (later.page, later.fails()) == (None, False)
    drift = standing(later, "published_not_indexed")
    assert (drift.status, drift.cited) == ("open", True)
    assert later.cited["index.rows"].page == measured.page
    assert "| Index rows | 1 [cited] |" in (folder / "now.md").read_text()
    back = run(site)
    assert (back.cited, back.fails("warning")) == ({}, False)


def test_a_search_that_is_switched_off_verifies_nothing(tmp_path):
    dump = needs.shared_data("reference/bench.sql.gz")
    full = api.status(bench=dump, dir="status", screens=True)
    kinds = {one.key.partition(":")[0] for one in full.recommendations}
    assert "near" in kinds
    assert kinds & rules_by_area()["flaws"].keys()
    bare = api.status(bench=dump, dir="status", near=False)
    assert {one.status for one in bare.recommendations} == {"open"}
    assert bare.deltas.gone_findings == []
    assert {one.rule for one in bare.deltas.new_findings} == {"metric_lost"}
    assert not api.status(bench=dump, dir="status", screens=True).fails("warning")


def test_an_easier_request_does_not_verify_a_thin_pool(run):
    posts = [post(1), post(2, difficulties=("hard",))]
    run(posts)
    thin = standing(run(posts, count=2), "thin_pool")
    assert (thin.status, thin.cited) == ("open", True)


def test_files_that_qwsync_did_not_write_stay_as_they_are(run, folder):
    today = run(TWINS).page
    folder.rename(folder.with_name("aside"))
    folder.mkdir()
    theirs = {name: f"My {name}" for name in ("now.md", "now-qwsync.md", today)}
    for name, text in theirs.items():
        (folder / name).write_text(text)
    assert "now.md is yours" in run(TWINS).warnings[0]
    report = run([post(1)])
    assert report.warnings == []
    assert report.now_page.endswith("now-qwsync_2.md")
    assert {name: (folder / name).read_text() for name in theirs} == theirs


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_notes_survive_byte_for_byte(run, folder, line_end):
    run(TWINS)
    now = folder / "now.md"
    notes = b"\nAsk Zo\xeb | {{ x }} \\1 \\g<0>\n\n## Mine\n".replace(b"\n", line_end)
    now.write_bytes(now.read_bytes().replace(b"\n", line_end).replace(BEGIN, BEGIN + notes))
    for posts in (TWINS, [post(1)], TWINS):
        assert run(posts).warnings == []
        assert now.read_bytes().count(BEGIN + notes) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"## History", b"Call the host.\n## History"), (b"<!-- notes:end -->", b"Call the host.")],
)
def test_writing_outside_the_markers_is_kept_in_a_copy(run, folder, old, new):
    run(TWINS)
    edited = (folder / "now.md").read_bytes().replace(old, new)
    (folder / "now.md").write_bytes(edited)
    (warning,) = run(TWINS).warnings
    (copy,) = folder.glob("now-edited-*.md")
    assert copy.name in warning
    assert copy.read_bytes() == edited
    assert run(TWINS).warnings == []


def test_another_site_is_refused_even_after_a_source_without_a_home_url(run):
    site = bench(TWINS)
    run(site)
    for home in ("http://www.quiz.example/", None):
        run(replace(site, origin=replace(site.origin, home_url=home)))
    with pytest.raises(QwsyncError, match=r"other\.example.*own --dir"):
        run(replace(site, origin=replace(site.origin, home_url="https://other.example")))


def test_the_line_that_a_refusal_names_lets_a_moved_site_go_on(monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    config, rows = Path("qwsync.toml"), sample_rows()
    Path("then.json").write_text(api.render(api.audit(), "json"))
    rows.origin = replace(rows.origin, home_url="https://new.example")
    write_snapshot(rows, Path("site.sqlite"))
    runs = (lambda: api.status("corpora", dir="status"), lambda: api.audit(baseline="then.json"))
    for run in runs:
        with pytest.raises(QwsyncError, match=r"under \[moved\]") as refusal:
            run()
    line = re.search(r'add (".*") under', str(refusal.value))[1]
    config.write_text(f"{config.read_text()}\n[moved]\n{line}\n")
    assert [run().deltas.new_findings for run in runs] == [[], []]


def test_a_history_that_is_newer_damaged_or_missing(run, folder):
    run(TWINS)
    path = folder / ".qwsync" / "history.json"
    stored = json.loads(path.read_text())
    assert stored["format_version"] == 2
    for text, words in (
        (json.dumps(stored | {"format_version": 3}), "newer qwsync"),
        (json.dumps(stored | {"runs": []}), "damaged"),
        (json.dumps(stored | {"unknown": 1}), "damaged"),
        ("<<<<<<< HEAD", "not valid JSON"),
    ):
        path.write_text(text)
        with pytest.raises(QwsyncError, match=words):
            run([post(1)])
        assert path.read_text() == text
    path.unlink()
    assert "numbered anew" in run(TWINS).warnings[0]


@pytest.mark.parametrize("pages", ["status", "."])
def test_pages_among_the_corpora_are_not_read_as_question_files(pages):
    dump = needs.shared_data("damaged/bench.sql.gz")
    assert api.status(".", bench=dump, dir=pages).page
    assert api.status(".", bench=dump, dir=pages).page is None
    assert api.audit(".", bench=dump).skipped == []
