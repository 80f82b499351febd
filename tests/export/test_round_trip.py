"""Any text through each format and back, compared here and not by the export's own check."""

import csv
import re
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync.config import CorporaSettings
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Subject
from qwsync.corpus.formats.sheet import guarded, guarded_as_text, unguarded
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume
from qwsync.export.questions import write_bench
from tests.plan.desk import Desk, actions
from tests.support.benches import bench, post

TABLES = ("xlsx", "csv", "jsonl")
FORMS = (*TABLES, "gift", "aiken", "moodle", "wxr")
AWKWARD = [
    *("=1+1", "+SUM(A1)", "-5", "@cmd", "＝1", "'=1", "''-", "'007", "'tis", "#N/A", "#REF!"),
    *("007", "1/2", "TRUE", "false", "1e5", "50%", "May 5", "1945", "NA", "None", "B", "2"),
    *("_x000D_", "_x005F_", "_x0041", "<b>x</b>", "&amp;", "a < b", "]]>", "\\frac", "\\n", "\\"),
    *("{=a~b}", "####", "::", "%50%", "[html]", "// x", "$CATEGORY: x", "->", "*", 's:1:"a";'),
    *('"', ",", ";", "|", "a\tb", "a\nb", "a\n\nb", "é😀𠮷", "a\u2028b", "['a', 'b']"),
]
CONTROLS = ["a\x01b", "\x0e", "a\x0bb", "\x1b[0m", "\ufffe"]
SUBJECTS = [Subject(1, "maths", "Maths"), Subject(2, "%e6%95%b0", "数"), Subject(3, "2024", "2024")]


def texts(form):
    pieces = AWKWARD + ([] if form in ("moodle", "wxr") else CONTROLS)
    piece = st.sampled_from(pieces) | st.text(st.characters(categories="LNPSZ"), max_size=4)
    joined = st.lists(piece, min_size=1, max_size=3).map("".join).map(str.strip).filter(bool)
    return joined.filter(lambda text: "\n" not in text) if form == "aiken" else joined


def stems(form):
    """An Aiken export leaves out the stems that Moodle would skip or take for a choice."""
    is_left_out = re.compile(r"[A-Z][).]|[\0-\x7f]\Z").match
    return texts(form).filter(lambda text: form != "aiken" or not is_left_out(text))


@st.composite
def banks(draw, form):
    posts = []
    for post_id in range(1, draw(st.integers(1, 4)) + 1):
        choices = draw(st.lists(texts(form), min_size=3, max_size=8, unique=True))
        is_boolean = draw(st.integers(0, 5)) == 5
        choices = ("True", "False") if is_boolean else tuple(choices)
        fields = {
            "stem": draw(stems(form)),
            "type": "boolean" if is_boolean else "multiple",
            "choices": choices,
            "correct_idx": draw(st.integers(0, len(choices) - 1)),
            "explanation": draw(st.none() | texts(form)),
            "subject_ids": draw(st.sampled_from([(), (1,), (2,), (3,)])),
        }
        posts.append(post(post_id, **fields))
    return bench(posts, SUBJECTS)


def export_and_read(site, form, folder, plugin=None):
    path = Path(folder) / f"bank.{form}"
    report = write_bench(site, form, path, plugin or Plugin())
    corpora = read_paths([path], CorporaSettings(), Assume()).corpora
    return report, corpora[0].questions if corpora else []


def held_by(form, question):
    names = ["stem", "choices", "correct_idx", "type"]
    names += [] if form == "aiken" else ["explanation", "subjects"]
    names += ["lang", "difficulty"] if form in (*TABLES, "wxr") else []
    return {name: getattr(question, name) for name in names}


def refs(report, rule):
    return {ref for finding in report.findings if finding.rule == rule for ref in finding.refs}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=25)
@given(data=st.data())
def test_any_text_comes_back(form, data):
    site = data.draw(banks(form))
    with tempfile.TemporaryDirectory() as folder:
        report, read = export_and_read(site, form, folder)
    assert [held_by(form, one) for one in read] == [
        held_by(form, site.question(one)) for one in site.posts
    ]
    assert report.metrics["export.changed"] == report.metrics["export.left_out"] == 0


def awkward_bench():
    posts = [
        post(number, stem=text, choices=(text, "other"), explanation=text, source=text)
        for number, text in enumerate(AWKWARD + CONTROLS + ["a\0b"], 1)
    ]
    return bench(posts)


@pytest.mark.parametrize("form", TABLES)
def test_each_awkward_text_comes_back_and_plans_as_no_change(form, tmp_path):
    desk = Desk(tmp_path)
    desk.bench = awkward_bench()
    _, read = export_and_read(desk.bench, form, tmp_path)
    assert [(one.stem, one.answer, one.explanation) for one in read] == [
        (one.stem,) * 3 for one in desk.bench.posts
    ]
    assert set(actions(desk.plan(tmp_path / f"bank.{form}"))) == {"skip"}


def test_no_cell_is_a_formula(tmp_path):
    for form in ("xlsx", "csv"):
        export_and_read(awkward_bench(), form, tmp_path)
    assert b"<f>" not in zipfile.ZipFile("bank.xlsx").read("xl/worksheets/sheet1.xml")
    rows = openpyxl.load_workbook("bank.xlsx").active.iter_rows()
    kinds = {(c.data_type, c.number_format) for row in rows for c in row if c.value is not None}
    assert kinds == {("s", "@")}
    with Path("bank.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r ＝"))]
    assert {"'=1+1", "'007", "'1/2", "'TRUE", "'May 5", "1945", "'tis"} <= cells


@given(st.text("'=-01/ eTRUEmay", max_size=8) | st.sampled_from(AWKWARD))
def test_a_guard_comes_off_exactly(text):
    assert unguarded(guarded(text)) == unguarded(guarded_as_text(text)) == text


def test_an_apostrophe_in_another_table_is_text(tmp_path):
    Path("pack.csv").write_text("Question,A,B,Answer\nWhich?,'=1,'07,A\n")
    (corpus,) = read_paths([tmp_path / "pack.csv"], CorporaSettings(), Assume()).corpora
    assert corpus.questions[0].choices == ("'=1", "'07")


@pytest.mark.parametrize("form", FORMS)
def test_initials_that_look_like_labels_are_kept_or_reported(form, tmp_path):
    names = ("A. Lincoln", "B. Franklin")
    report, (read,) = export_and_read(bench([post(choices=names)]), form, tmp_path)
    assert (read.choices == names) is (form in TABLES)
    assert refs(report, "export_changed") == (set() if form in TABLES else {"1"})


@pytest.mark.parametrize("form", TABLES)
def test_keys_are_not_taken_for_the_text_of_a_choice(form, tmp_path):
    for choices in (("B", "C", "A"), ("1", "2", "0")):
        site = bench([post(n, choices=choices, correct_idx=n % 3) for n in (1, 2, 3)])
        _, read = export_and_read(site, form, tmp_path)
        assert [one.correct_idx for one in read] == [1, 2, 0]


@pytest.mark.parametrize(
    ("form", "fault", "rule"),
    [
        ("xlsx", {"explanation": "😀" * 20_000}, "export_left_out"),
        ("csv", {"choices": tuple("abcdefghijk")}, "export_left_out"),
        ("jsonl", {"choices": ("a", "\ud800")}, "export_left_out"),
        ("moodle", {"stem": "a\x01b"}, "export_left_out"),
        ("wxr", {"choices": ("a\x01", "b")}, "export_left_out"),
        ("wxr", {"stem": "1914&#150;18?"}, "export_left_out"),
        ("aiken", {"stem": "Answer: what?"}, "export_left_out"),
        ("aiken", {"stem": "E. coli is what?"}, "export_left_out"),
        ("aiken", {"stem": "J. K. Rowling wrote what?"}, "export_left_out"),
        ("aiken", {"stem": "7"}, "export_left_out"),
        ("gift", {"correct_idx": 7}, "export_left_out"),
        ("gift", {"status": "trash"}, "export_left_out"),
        ("aiken", {"stem": "Two\n\nparagraphs?"}, "export_changed"),
        ("gift", {"subject_ids": (1, 2)}, "export_changed"),
        ("moodle", {"choices": ("a", "", "b")}, "export_changed"),
        ("xlsx", {"correct_idx": None}, "export_changed"),
        ("xlsx", {"difficulties": ("easy", "hard")}, "export_changed"),
        ("csv", {"stem": ""}, "export_changed"),
        ("jsonl", {"stem": "Two\r\nlines? "}, "export_changed"),
        ("jsonl", {"stem": '<img src="a.png"> is what?'}, "export_changed"),
    ],
)
def test_what_does_not_survive_is_named_and_costs_no_other(form, fault, rule, tmp_path):
    site = bench([post(1), post(2, **fault), post(3)], SUBJECTS)
    report, read = export_and_read(site, form, tmp_path)
    assert [(one.rule, one.refs) for one in report.findings if one.refs] == [(rule, ("2",))]
    assert (read[0].stem, read[-1].stem) == ("What is 1 + 1?", "What is 3 + 1?")


@pytest.mark.parametrize("form", FORMS)
def test_an_empty_bench_gives_an_empty_file(form, tmp_path):
    report, read = export_and_read(bench([]), form, tmp_path)
    assert (report.metrics["export.written"], report.findings, read) == (0, [], [])


def test_a_file_that_cannot_be_read_back_is_not_called_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr("qwsync.corpus.files.MAX_FILE_BYTES", 100)
    report, _ = export_and_read(bench([post()]), "jsonl", tmp_path)
    assert "limit" in report.not_evaluated["export.changed"]
    assert [finding.rule for finding in report.findings] == ["export_unchecked"]


def test_wxr_counts_keys_as_the_site_does(tmp_path):
    report, _ = export_and_read(bench([post()]), "wxr", tmp_path, Plugin(correct_idx_base=1))
    assert "idx</wp:meta_key><wp:meta_value><![CDATA[1]]>" in Path("bank.wxr").read_text()
    assert report.metrics["export.changed"] == 0
