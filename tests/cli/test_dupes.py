"""`qwsync dupes`, as an operator runs it."""

import json
import textwrap

import pytest

from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data


def write(path, *questions):
    """Each question is its stem, its answer and its wrong choices."""
    records = ({"stem": stem, "choices": choices, "correct_idx": 0} for stem, *choices in questions)
    path.write_text("\n".join(map(json.dumps, records)), "utf-8")


def relations(report):
    return [(pair["a"], pair["b"], pair["relation"]) for pair in report["pairs"]]


@pytest.fixture
def folder(tmp_path):
    write(
        tmp_path / "a.jsonl",
        ("What is the capital of Australia?", "Canberra", "Sydney"),
        ("Who wrote Hamlet?", "Shakespeare", "Marlowe"),
    )
    write(
        tmp_path / "b.jsonl",
        ("What is the capital of Australia", "Sydney", "Perth"),
        ("Hamlet was written by whom? \x1b [x](y) | <i>", "William Shakespeare", "Kyd"),
        ("who wrote hamlet", "Shakespeare", "Kyd"),
    )
    return tmp_path


def test_pairs_within_and_between_the_bench_and_a_file(tmp_path):
    write(tmp_path / "new.jsonl", ("who painted the mona lisa", "Leonardo da Vinci", "Titian"))
    bench = shared_data("reference/bench.sql.gz")
    result = qwsync("dupes", "new.jsonl", "--bench", bench, "--format", "json", cwd=tmp_path)
    assert relations(result.json) == [
        ("1574", "1591", "near"),
        ("357", "1915", "duplicate"),
        ("357", "new.jsonl:1", "duplicate"),
    ]
    assert [(f["rule"], f["severity"]) for f in result.json["findings"]] == [
        ("duplicate", "error"),
        ("near", "warning"),
    ]
    assert result.code == 1


def test_pairs_among_files_are_warnings(folder):
    result = qwsync("dupes", ".", "--format", "json", cwd=folder)
    assert relations(result.json) == [
        ("a.jsonl:1", "b.jsonl:1", "conflict"),
        ("a.jsonl:2", "b.jsonl:2", "near"),
        ("a.jsonl:2", "b.jsonl:3", "duplicate"),
    ]
    assert result.code == 0


def test_the_verdict_that_is_printed_settles_its_pair(folder):
    text = qwsync("dupes", ".", cwd=folder).out
    assert "* Canberra" in next(line for line in text.splitlines() if "* Sydney" in line)
    assert "\x1b" not in text
    (folder / "decisions.toml").write_text(textwrap.dedent(text[text.index("    [verdicts.") :]))
    report = qwsync("dupes", "a.jsonl", "b.jsonl", "--format", "json", cwd=folder).json
    assert [pair["relation"] for pair in report["pairs"]] == ["near", "duplicate"]
    assert report["metrics"]["match.kept_both"] == 1


def test_markdown_keeps_text_as_text(folder):
    page = qwsync("dupes", ".", "--format", "md", cwd=folder).out
    assert r"\[x\](y) \| \<i\>" in page


def test_a_byte_identical_copy_is_compared_too(tmp_path):
    for name in "a.jsonl", "b.jsonl":
        write(tmp_path / name, ("Who wrote Hamlet?", "Shakespeare", "Marlowe"))
    report = qwsync("dupes", ".", "--format", "json", cwd=tmp_path).json
    assert relations(report) == [("a.jsonl:1", "b.jsonl:1", "duplicate")]


def test_nothing_to_compare_is_refused(tmp_path):
    assert_refused(qwsync("dupes", cwd=tmp_path), "--bench")
