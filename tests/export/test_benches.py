"""The command on the shared benches, and what it refuses."""

import shutil
from pathlib import Path

import openpyxl
import pytest

from qwsync import api
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data


def dump(name):
    return shared_data(f"{name}/bench.sql.gz")


@pytest.mark.parametrize("name", ["reference", "damaged"])
@pytest.mark.parametrize("ending", ["xlsx", "csv", "jsonl"])
def test_an_untouched_export_plans_no_write(name, ending):
    exported = api.export(bench=dump(name), output=f"bank.{ending}")
    report = api.plan(f"bank.{ending}", bench=dump(name), output="plan.json")
    assert report.plan.question_changes == []
    assert report.metrics["plan.skip"] == exported.metrics["export.written"] == len(report.actions)
    assert not report.findings


@pytest.mark.parametrize("name", ["reference", "damaged"])
def test_three_cells_give_three_updates(name):
    api.export(bench=dump(name), output="bank.xlsx")
    book = openpyxl.load_workbook("bank.xlsx")
    header, *rows = book.active.iter_rows()
    cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows[:3]]
    cells[0]["Question"].value += " Think twice."
    cells[1]["Option B"].value = "007"
    cells[2]["Explanation"].value = "Because."
    book.save("bank.xlsx")
    writes = api.plan("bank.xlsx", bench=dump(name), output="plan.json").plan.question_changes
    assert [(step.action, str(step.post_id)) for step in writes] == [
        ("update", row["qwsync_post"].value) for row in cells
    ]
    assert writes[1].after.choices[1] == "007"


def test_the_pages_say_what_is_lost():
    command = ("export", "--bench", dump("damaged"), "-o", "bank.txt", "--as", "gift")
    text = qwsync(*command)
    assert text.code == 0
    assert "GIFT can't hold a language" in text.out
    assert "the key names no choice" in text.prose
    page = qwsync(*command, "--format", "md", "--fail-on", "warning")
    assert page.code == 1
    assert "export_field_lost" in page.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"output": "bank.txt"}, "tells no format"),
        ({"output": "bank.csv", "as_": "pdf"}, "is no format"),
        ({"output": "none/bank.csv"}, "no folder"),
        ({"output": "link.csv"}, "what is being read"),
        ({"output": "plan.json", "as_": "jsonl"}, "is not an export"),
        ({"output": "bank.csv", "plan": "plan.json"}, "not both"),
        ({"output": "bank.gift", "plan": "plan.json", "bench": None}, "not as gift"),
        ({"output": "plan.json", "plan": "plan.json", "bench": None, "as_": "csv"}, "being read"),
    ],
)
def test_a_refusal_touches_no_file(arguments, words):
    shutil.copy(dump("damaged"), "bench.sql.gz")
    Path("link.csv").symlink_to("bench.sql.gz")
    Path("plan.json").write_text('{"format_version": 1, "checksum": ""}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(api.QwsyncError, match=words):
        api.export(**{"bench": "bench.sql.gz", **arguments})
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_file_that_is_no_plan_is_refused():
    Path("pack.csv").write_text("Question,A,B,Answer\n")
    assert_refused(qwsync("export", "pack.csv", "-o", "review.xlsx"), "pack.csv", "not valid JSON")


@pytest.mark.parametrize("is_review", [False, True])
def test_what_an_export_replaces_is_kept(is_review):
    given = {"bench": dump("damaged")}
    if is_review:
        api.fix(output="plan.json", **given)
        given = {"plan": "plan.json"}
    Path("sheet.csv").write_text("an editor's work")
    report = api.export(output="sheet.csv", **given)
    (kept,) = Path(".qwsync-replaced").iterdir()
    assert kept.read_text() == "an editor's work" != Path("sheet.csv").read_text()
    assert all(kept.stem in api.render(report, form) for form in ("text", "md"))

    again = api.export(output="sheet.csv", **given)
    assert again.findings == report.findings[:-1]
    assert list(kept.parent.iterdir()) == [kept]


def test_a_failed_write_leaves_the_earlier_export(monkeypatch):
    def disk_full(sheet, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("bank.csv").write_text("earlier")
    monkeypatch.setattr("qwsync.corpus.formats.export_table.write_csv", disk_full)
    with pytest.raises(api.QwsyncError, match="No space left"):
        api.export(bench=dump("damaged"), output="bank.csv")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("bank.csv", "earlier")]
