"""From a plan to the review sheet, into decisions.toml, and into the next plan."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from qwsync import api
from qwsync.decisions import load_decisions
from qwsync.plan.file import write_plan
from tests.plan.desk import Desk, actions, record
from tests.support.benches import post
from tests.support.cli import assert_refused, qwsync


@pytest.fixture
def desk(tmp_path):
    """Rows 2 to 5 of the sheet: a record with markup, two conflicts and a reject."""
    desk = Desk(tmp_path)
    known = [record(1, stem="=1+1 was\x1b whose?"), record(2)]
    desk.stock([post(n, stem=r["stem"], choices=r["choices"]) for n, r in enumerate(known, 1)])
    conflicts = [one | {"correct_idx": 1} for one in known]
    desk.pack([record(3, lang=None), *conflicts, record(4, explanation="<script>x</script>")])
    write_plan(desk.plan(tmp_path / "pack.jsonl").plan, tmp_path / "plan.json")
    return desk


def next_actions(desk):
    desk.verdicts = load_decisions(desk.folder).verdicts
    return actions(desk.plan(desk.folder / "pack.jsonl"))


def marked_rows(*verdicts):
    api.export("plan.json", output="review.csv")
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    for row, verdict in zip(rows[1:], verdicts, strict=False):
        row[0] = verdict
    return rows


def save(rows, name="review.csv", encoding="utf-8", **dialect):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return name


def test_verdicts_in_the_workbook_change_the_next_plan(desk):
    assert next_actions(desk) == ["reject", "review", "review", "review"]
    assert "4 rows" in qwsync("export", "plan.json", "-o", "review.xlsx").out
    book = openpyxl.load_workbook("review.xlsx")
    sheet = book.active
    lists = {str(one.sqref): one.formula1 for one in sheet.data_validations.dataValidation}
    assert lists == {"A2": '"import,skip"', "A3:A4": '"keep both,same,replace"'}
    assert [cell.value for cell in sheet[4][5:7]] == record(2)["choices"][1::-1]
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    sheet["A2"], sheet["A3"], sheet["A4"] = "import", "same", "keep both"
    sheet.row_dimensions[3].hidden = True
    book.save("review.xlsx")
    assert "Stored 3 verdicts" in qwsync("decide", "review.xlsx").out
    assert next_actions(desk) == ["reject", "skip", "create", "create"]
    assert "| Stored already | 3 |" in qwsync("decide", "review.xlsx", "--format", "md").out


@pytest.mark.parametrize(
    ("rearranged", "saving"),
    [
        (lambda rows: [rows[0], *rows[:0:-1]], {}),
        (sorted, {"delimiter": ";", "encoding": "cp1252"}),
        (lambda rows: [row[::-1] for row in rows], {"delimiter": "\t", "encoding": "utf-16"}),
        (lambda rows: [["Round 2"], [], *([row[0], row[-1], "note"] for row in rows)], {}),
    ],
)
def test_the_sheet_can_be_rearranged(desk, rearranged, saving):
    api.decide(save(rearranged(marked_rows("SKIP", " Keep-Both ", "same")), **saving))
    assert next_actions(desk) == ["reject", "create", "skip", "skip"]


def test_rows_that_are_blank_or_gone_leave_verdicts_alone(desk):
    api.decide(save(marked_rows("import")))
    rows = marked_rows("", "same")
    report = api.decide(save(rows[:3]))
    assert (report.metrics["decide.added"], report.metrics["decide.undecided"]) == (1, 1)
    assert next_actions(desk) == ["reject", "skip", "review", "create"]


def test_one_verdict_settles_every_row_with_its_key(desk):
    header, row, *_ = marked_rows("import")
    assert api.decide(save([header, ["", *row[1:]], row])).metrics["decide.undecided"] == 0


def test_a_bad_verdict_is_refused_by_row_and_nothing_is_stored(desk):
    result = qwsync("decide", save(marked_rows("import", "maybe", "import")))
    assert_refused(result, 'row 3: "maybe"', 'row 4: "import"', '"keep both" or "same"')
    assert not Path("decisions.toml").exists()


@pytest.mark.parametrize(
    ("damaged", "words"),
    [
        (lambda rows: [*rows, ["skip", *rows[1][1:]]], 'row 6: row 2 .* says "import"'),
        (lambda rows: [rows[0], [*rows[1][:-1], rows[1][-1][:-1]]], "row 2: its qwsync_key"),
        (lambda rows: [rows[0], [*rows[1][:-1], "v3" + rows[1][-1][2:]]], "newer qwsync"),
        (lambda rows: [row[1:] for row in rows], '"Verdict"'),
        (lambda rows: [row[:-1] for row in rows], "no review sheet"),
    ],
)
def test_a_damaged_sheet_is_refused(desk, damaged, words):
    with pytest.raises(api.QwsyncError, match=words):
        api.decide(save(damaged(marked_rows("import"))))
    assert not Path("decisions.toml").exists()


def test_a_verdict_on_a_reject_is_reported(desk):
    report = api.decide(save(marked_rows("import", "", "", "import")))
    assert [(f.rule, f.refs) for f in report.findings] == [("verdict_unused", ("review.csv:5",))]
    assert report.metrics["decide.added"] == 1


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_operators_comments_stay(desk, line_end):
    rows = marked_rows("import", "same")
    key = rows[1][-1].rpartition(":")[2]
    old = (
        f'# Ours\n[verdicts.{key}]\nverdict = "skip"  # asked twice\n\n'
        '[recommendations.QC-01]\nstatus   = "done" # in May\n'
    ).replace("\n", line_end)
    Path("decisions.toml").write_bytes(old.encode())
    report = api.decide(save(rows))
    assert (report.metrics["decide.added"], report.metrics["decide.changed"]) == (1, 1)
    assert Path("decisions.toml").read_bytes().startswith(old.replace("skip", "import").encode())
    assert next_actions(desk) == ["reject", "skip", "review", "create"]


@pytest.mark.parametrize("old", ["verdicts = {}\n", "format_version = 3\n", "[verdicts\n"])
def test_a_decisions_file_that_cannot_be_extended_is_left_alone(desk, old):
    Path("decisions.toml").write_text(old)
    with pytest.raises(api.QwsyncError, match=r"decisions\.toml"):
        api.decide(save(marked_rows("import")))
    assert Path("decisions.toml").read_text() == old


def test_runs_at_once_lose_no_verdict():
    header = ["Verdict", "qwsync_key"]
    sheets = [save([header, ["skip", f"v1:import/skip:{n:016x}"]], f"{n}.csv") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(api.decide, sheets))
    assert len(load_decisions(Path()).verdicts) == 8


def test_a_review_sheet_is_no_question_file(desk):
    api.export("plan.json", output="review.xlsx")
    assert [finding.rule for finding in api.read("review.xlsx").findings] == [
        "file_without_questions"
    ]
