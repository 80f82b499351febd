"""The command line, its files and its pages."""

import csv
import gzip
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from benchmarks.leak_power import PADDING
from qwsync import api
from qwsync.apply.journal import Journal
from qwsync.core.errors import QwsyncError
from qwsync.plan.file import read_plan
from qwsync.plan.report import save_plan
from tests.plan.desk import actions, record, write_pack
from tests.support.benches import post
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data


@pytest.fixture
def dump():
    return shared_data("damaged/bench.sql.gz")


def test_the_same_inputs_give_the_same_file(tmp_path, dump):
    write_pack(tmp_path / "in/p.jsonl", [record(n, subjects=[f"new {n % 3}"]) for n in range(9)])
    files = []
    for seed in ("1", "2"):
        command = ("plan", "in", "--bench", dump, "-o", "in/plan.json", "--create-subjects")
        result = qwsync(*command, "--format", "json", cwd=tmp_path, env={"PYTHONHASHSEED": seed})
        assert result.code == 0
        files.append((tmp_path / "in/plan.json").read_bytes())
    assert files[0] == files[1]
    assert result.json["actions"][0] == {"ref": "p.jsonl:1", "action": "create", "reason": "new"}
    assert result.json["metrics"]["plan.create"] == 9
    assert read_plan(tmp_path / "in/plan.json").home_url == "https://quiz.example"


def test_no_other_file_is_overwritten(tmp_path, dump):
    pack = write_pack(tmp_path / "p.jsonl", [record(1)])
    before = pack.read_bytes()
    assert_refused(qwsync("plan", pack, "--bench", dump, "-o", pack), "is not a plan")
    assert pack.read_bytes() == before
    for output in (tmp_path, tmp_path / "no/plan.json"):
        with pytest.raises(QwsyncError):
            api.fix(bench=dump, output=output)


def test_a_plan_from_a_newer_version_is_not_overwritten(tmp_path, dump):
    path, newer = tmp_path / "plan.json", '{"format_version": 3, "checksum": ""}'
    path.write_text(newer)
    with pytest.raises(QwsyncError, match="newer"):
        api.fix(bench=dump, output=path)
    assert path.read_text() == newer


def never_run(plan_id):
    return False


def test_an_applied_plan_survives_the_next_one(desk):
    path, pack = desk.folder / "plan.json", desk.pack([record(1)])
    save_plan(desk.plan(pack, publish=True), desk.bench, never_run)
    first = save_plan(desk.plan(pack), desk.bench, never_run)
    assert list(desk.folder.glob("plan.*.json")) == []
    desk.apply(first)
    second = save_plan(desk.plan(pack), desk.bench, never_run)
    (kept,) = desk.folder.glob("plan.*.json")
    assert (read_plan(kept), read_plan(path)) == (first.plan, second.plan)
    assert str(kept) in second.findings[-1].message


def test_a_plan_for_staging_survives_the_one_for_production(desk):
    pack = desk.pack([record(1)])
    staging = save_plan(desk.plan(pack), desk.bench, never_run)
    desk.bench.origin = replace(desk.bench.origin, home_url="https://production.example")
    save_plan(desk.plan(pack), desk.bench, never_run)
    assert list(map(read_plan, desk.folder.glob("plan.*.json"))) == [staging.plan]


def test_an_applied_plan_survives_one_made_from_an_older_dump(tmp_path, dump):
    path = tmp_path / "plan.json"
    first = api.plan(write_pack(tmp_path / "p.jsonl", [record(1)]), bench=dump, output=path)
    Journal(path).begin("apply", first.plan.id)
    api.fix(bench=dump, output=path)
    assert list(map(read_plan, tmp_path.glob("plan.*.json"))) == [first.plan]


def test_the_page_of_a_padded_exam_says_leak(tmp_path, dump):
    with gzip.open(shared_data("exams/mmlu-test.csv.gz"), "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[::28][:500]
    verdicts = []
    for padding in ("", PADDING):
        records = []
        for row in rows:
            choices, key = [row[letter].strip() for letter in "abcd"], "abcd".index(row["answer"])
            choices[key] += padding
            records.append(record(0, stem=row["stem"], choices=choices, correct_idx=key))
        pack = write_pack(tmp_path / "exam.jsonl", records)
        report = api.plan(pack, bench=dump, output=tmp_path / "plan.json")
        verdicts.append("**leak**" in api.render(report, "md"))
    assert verdicts == [False, True]


def test_users_text_stays_text_on_every_page(desk):
    nasty = "<script>x</script> | [a](http://b) **c** \x1b[2J\n# d"
    desk.stock([post(1), post(2, stem=nasty, explanation="")])
    edited = desk.exported()[0] | {"stem": "| [a](http://b) **c** <b>e</b>"}
    records = [
        edited,
        record(1, stem=f"Also {nasty}"),
        record(2, subjects=[nasty]),
        record(3, stem="[a](http://b) **c** | <b>e</b>", subjects=["[a](http://b)"]),
    ]
    report = desk.plan(desk.pack(records, "[a](b).jsonl"), create_subjects=True)
    assert actions(report) == ["update", "review", "reject", "create"]
    for page in (report, desk.fix()):
        html = MarkdownIt("commonmark").enable("table").render(api.render(page, "md"))
        assert "&lt;script&gt;" in html
        assert not any(tag in html for tag in ("<script", "<a ", "<b>", "<strong>c", "<h1>d"))
        assert "\x1b" not in api.render(page, "text")


def test_markdown_keeps_the_spaces_between_a_pages_words(desk):
    desk.stock([post(1, stem="Which is it?")])
    report = desk.plan(desk.pack([desk.exported()[0] | {"explanation": "A new one."}]))
    assert ":1 “Which is it?”: changes the explanation" in api.render(report, "md")


def test_the_pages_say_what_to_do_next(desk):
    desk.stock([post(1)])
    records = [
        record(1, subjects=["maths"], difficulty="hard"),
        record(2, subjects=["history"], difficulty="hard"),
        record(3, subjects=["chesss"]),
    ]
    report = desk.plan(desk.pack(records), count=2, fill_gaps=True)
    for form in ("text", "md"):
        page = api.render(report, form)
        for words in ("history: 1 easy\n", '"chesss" = "games-chess"', "published: maths", "apply"):
            assert words in page, page


def test_the_summary_names_each_audit_finding_that_the_plan_enlarges(desk):
    desk.apply(desk.plan(desk.pack([record(1, explanation="")]), publish=True))
    bare = desk.pack([record(number, explanation="") for number in (2, 3)])
    assert "empty_explanation gains 2 new cases" in api.render(
        desk.plan(bare, publish=True), "text"
    )
    explained = desk.plan(desk.pack([record(4, explanation="Because.")]), publish=True)
    assert "empty_explanation" not in api.render(explained, "text")
