import csv
import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from qwsync import api
from qwsync.api import QwsyncError
from tests.support.cli import assert_refused, qwsync
from tests.support.needs import shared_data
from tests.support.templated import TEMPLATE, listing, own, rows, table


def flags(report):
    return [text.flagged for text in report.texts]


def question(stem, explanation=None, choices=("x", "y")):
    return {"stem": stem, "choices": choices, "correct_idx": 0, "explanation": explanation}


def test_the_command_flags_padding_and_names_the_line_behind_it():
    path = table([{**row, "id": n} for n, row in enumerate(rows(1, 1))])
    options = ["--responses", path, "--templates", listing(), "--format", "json"]
    result = qwsync("screen", "templates", *options, "--fail-on", "warning")
    assert result.code == 1
    first, second = result.json["texts"]
    assert list(first) == ["ref", "id", "kind", "features", "score", "flagged"]
    assert (first["ref"], first["id"], first["kind"]) == ("texts.jsonl:1", "0", "response")
    assert (first["flagged"], second["flagged"], second["score"]) == (True, False, 0)
    (finding,) = result.json["findings"]
    assert (finding["rule"], finding["refs"]) == ("template_heavy", ["texts.jsonl:1"])
    assert 'success will surely follow" (list.txt:2)' in finding["message"]
    assert result.json["metrics"]["templates.rate"] == 0.5
    assert_refused(qwsync("screen", "templates", "--responses", "gone.csv"), "gone.csv")


@pytest.mark.parametrize("choices", [("True", "False"), tuple("abcdefgh")])
def test_stems_and_explanations_are_judged_whatever_the_choices(choices):
    stem = "Which river flows through the old town of Prague?"
    padding = "The other options are incorrect. This question tests your knowledge of rivers."
    pack = table([question(stem, stem, choices), question("Is it wet?", padding, choices)])
    report = api.screen_templates(pack)
    assert [text.kind for text in report.texts] == ["stem", "explanation"] * 2
    assert [(finding.rule, finding.refs) for finding in report.findings] == [
        ("template_heavy", ("texts.jsonl:2",)),
        ("template_echo", ("texts.jsonl:1",)),
    ]


def test_a_bench_is_screened():
    report = api.screen_templates(bench=shared_data("reference/bench.sql.gz"))
    assert report.metrics["templates.texts"] > 0
    assert all(text.ref.isdecimal() for text in report.texts)


def test_mined_phrases_count_except_in_stems_or_when_switched_off():
    records = rows(3, 1)
    assert flags(api.screen_templates(responses=table(records))) == [True, True, True, False]
    off = api.screen_templates(responses=table(records), mine=False)
    assert not any(flags(off)) and "templates.mined" in off.not_evaluated
    stems = api.screen_templates(table(question(row["text"]) for row in records))
    assert not any(flags(stems)) and stems.metrics["templates.mined"] == 1


def test_suggestions_are_a_list_that_is_never_lost_once_pruned():
    path, suggested = table(rows(3, 1)), Path("new.txt")
    for _ in range(2):
        api.screen_templates(responses=path, suggest=suggested, mine=False)
    assert "# response, 3 prompts. Example, texts.jsonl:1: Top marks" in suggested.read_text()
    report = api.screen_templates(responses=path, templates=suggested, mine=False)
    assert flags(report) == [True, True, True, False]
    suggested.write_text(suggested.read_text() + "one more line of mine\n")
    with pytest.raises(QwsyncError, match="left as it is"):
        api.screen_templates(responses=path, suggest=suggested)


@pytest.mark.parametrize("option", ["suggest", "history", "forest"])
@pytest.mark.parametrize("content", [b'{"format_version": 1}', b"my notes\n", b"\xff\x00[", b"[]"])
def test_a_file_of_another_kind_is_never_overwritten(option, content):
    Path("mine").write_bytes(content)
    training = {"train": table(rows(20, 20))} if option == "forest" else {}
    with pytest.raises(QwsyncError, match="left as it is"):
        api.screen_templates(responses=table(rows(20, 20)), **{option: "mine"}, **training)
    assert Path("mine").read_bytes() == content


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"suggest": "a", "history": "./a"}, "its own file"),
        ({"history": "no/such.json"}, "there is no folder"),
        ({"history": "."}, "not a regular file"),
        ({"train": "texts.jsonl"}, "needs --forest"),
        ({"min_precision": float("nan")}, "from 0 to 1"),
        ({"templates": "gone.txt"}, "gone.txt"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(QwsyncError, match=words):
        api.screen_templates(responses=table(rows(1, 1)), **options)


def test_a_list_of_a_newer_version_or_past_the_limit_is_refused():
    for text, words in [("# qwsync templates 2\n", "newer"), ("word " * 100_001, "limit")]:
        Path("list.txt").write_text(text)
        with pytest.raises(QwsyncError, match=words):
            api.screen_templates(responses=table(rows(1, 1)), templates="list.txt")


def test_german_is_judged_and_chinese_is_not_evaluated():
    german = "Die übrigen Möglichkeiten sind leider falsch, wie jeder große Kenner sofort weiß."
    chinese = {"prompt": "", "text": "正确答案是北京，其他选项都不正确，请认真复习。"}
    records = [{"prompt": "", "text": german.upper()}, chinese, {"prompt": "Why?", "text": "?"}]
    report = api.screen_templates(responses=table(records), templates=listing(german))
    assert flags(report) == [True, None, None]
    assert (report.metrics["templates.texts"], report.metrics["templates.rate"]) == (1, 1)
    assert "texts.jsonl:2 and texts.jsonl:3" in report.not_evaluated["templates.left_out"]
    report = api.screen_templates(responses=table([chinese]))
    assert "Chinese" in report.not_evaluated["templates.flagged"]
    assert all("Chinese" in api.render(report, form) for form in ("text", "md"))


def test_pages_show_text_as_text():
    template = "Click [here](http://a.example) | \x1b[31m now and win a grand prize today"
    path = table([{"prompt": "", "text": template, "kind": "*odd*", "label": "high"}])
    report = api.screen_templates(evaluate=path, templates=listing(f"{template}\ntoo short"))
    text, markdown = api.render(report, "text"), api.render(report, "md")
    assert "\x1b" not in text + markdown
    assert r"\[here\](http\://a.example) \|" in markdown and r"\*odd\*" in markdown
    for page in (text, markdown):
        assert "Paraphrased templates are missed" in page and "four words in a row: 3." in page


def test_a_table_reads_alike_however_it_was_saved():
    grid = [["Prompt", "RESPONSE"], ["Où?", TEMPLATE.format(x="café")], [], ["", own(1)]]
    with Path("a.csv").open("w", encoding="utf-16", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([["Essays of May"], *grid])
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    book.save("a.xlsx")
    records = [{"prompt": row[0], "text": row[1]} for row in grid[1:] if row]
    Path("a.json.gz").write_bytes(gzip.compress(json.dumps({"rows": records}).encode()))
    for name, ref in [("a.csv", "a.csv:3"), ("a.xlsx", "a.xlsx#Sheet:2"), ("a.json.gz", None)]:
        report = api.screen_templates(responses=name, templates=listing())
        assert flags(report) == [True, False]
        assert report.texts[0].ref == (ref or f"{name}:1")


def test_a_broken_row_is_reported_once():
    path = table([*rows(1, 2), {"prompt": "Why?", "text": ["a"]}, {"prompt": "Why?"}])
    report = api.screen_templates(responses=path, evaluate=path)
    assert [finding.refs[0] for finding in report.findings] == ["texts.jsonl:4", "texts.jsonl:5"]
    assert report.fails() and len(report.texts) == 3
    assert "templates.precision" in report.not_evaluated


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "gives no texts"),
        ("prompt,essay\na,b\n", "columns prompt"),
        ("prompt,text\na,b\n", "a.csv:2 has no label"),
        ("prompt,text,label\na,b,High\na,c,yes\n", 'a.csv:3 has the label "yes"'),
    ],
)
def test_a_table_without_texts_or_labels_is_refused(content, words):
    Path("a.csv").write_text(content)
    with pytest.raises(QwsyncError, match=words):
        api.screen_templates(evaluate="a.csv")


@pytest.mark.parametrize(
    ("listed", "mine", "recall"), [(True, False, 0.7), (True, True, 0.8), (False, True, 0.6)]
)
def test_quality_on_the_labelled_set(listed, mine, recall):
    templates = shared_data("templates/templates.txt") if listed else None
    labels = shared_data("templates/dev.jsonl")
    metrics = api.screen_templates(evaluate=labels, templates=templates, mine=mine).metrics
    assert metrics["templates.precision"] >= 0.97 and metrics["templates.recall"] >= recall
