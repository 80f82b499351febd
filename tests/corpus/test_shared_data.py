"""The reference corpora, the hazards and the large public sets."""

import csv
import gzip
import json

import pytest

from qwsync import api
from qwsync.config import CorporaSettings
from qwsync.core.fingerprint import fingerprint
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume
from tests.support.needs import SHARED_DATA, shared_data

CASES = sorted(
    f"{kind}/{path.parent.name}"
    for kind in ("hazards", "field")
    for path in SHARED_DATA.glob(f"{kind}/*/expected.json")
)


def library_of(relative):
    return read_paths([shared_data(relative)], CorporaSettings(), Assume())


@pytest.fixture(scope="module")
def reference():
    return library_of("reference/corpora")


def test_reference_files_have_their_figures(reference):
    expected = json.loads(shared_data("reference/expected.json").read_text())["files"]
    for row in expected:
        del row["on_bench"], row["share_pct"]
    assert expected == [
        {
            "path": corpus.path,
            "node": corpus.node,
            "stem_field": corpus.stem_field,
            "records": corpus.records,
            "non_empty": len(corpus.questions),
            "unique": len({fingerprint(question.stem) for question in corpus.questions}),
            "identical_to": corpus.identical_to,
        }
        for corpus in reference.corpora
    ]
    assert len(reference.skipped) == 2
    assert [(f.rule, f.refs) for f in reference.findings] == [
        ("json_backslash_repaired", ("04 QUESTIONS/Qs.json:287",))
    ]


def test_reference_keys_agree_with_their_explanations(reference):
    checked = 0
    for question in (question for corpus in reference.corpora for question in corpus.questions):
        if (question.explanation or "").startswith("The correct answer is "):
            assert question.answer.rstrip(".") in question.explanation, question.ref
            checked += 1
    assert checked > 3000


def test_reference_details(reference):
    for corpus in reference.corpora:
        languages = {question.lang for question in corpus.questions}
        if corpus.path.endswith("/questions.json"):
            assert languages == {"en", "de", "fr", "es"}
        else:
            has_lang = corpus.path.endswith(("items.jsonl", "opentdb-local.json"))
            assert languages == {"en" if has_lang else None}, corpus.path
        if "rejections" not in corpus.path:
            for question in corpus.questions:
                assert question.ref.startswith(corpus.path)
                assert question.difficulty in ("easy", "normal", "hard"), question.ref
                assert question.subjects and question.source_id, question.ref


@pytest.mark.parametrize("case", CASES or ["hazards"])
def test_hazard_or_field_case(case):
    folder = shared_data(case)
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    flags = [flag.removeprefix("--").replace("-", "_") for flag in expected["args"][::2]]
    report = api.read(
        folder / expected["file"], **dict(zip(flags, expected["args"][1::2], strict=True))
    )
    if "refuses" in expected:
        assert not report.questions and report.fails()
        assert any(word in f.message for word in expected["refuses"] for f in report.findings)
        return
    questions = json.loads(api.render(report, "json"))["questions"]
    for got, wanted in zip(questions, expected["questions"], strict=True):
        if "correct" in wanted:
            got["correct"] = got["choices"][got["correct_idx"]]
            got["choices"].sort()
            wanted["choices"].sort()
        assert {name: got[name] for name in wanted} == wanted
    assert report.metrics["read.records"] == expected.get("records", report.metrics["read.records"])
    assert report.findings or not expected.get("warns")


def test_other_projects_files_give_their_usable_counts():
    library = library_of("formats")
    assert {c.location.name: (c.records, len(c.questions)) for c in library.corpora} == {
        "aiken_errors.txt": (5, 2),
        "questions.aiken.txt": (2, 2),
        "escapeAll.gift": (1, 1),
        "giftFormatPhpExamples.gift": (10, 5),
        "multiLineFeedback1.gift": (2, 2),
        "options1.gift": (14, 7),
        "questions.gift.txt": (9, 4),
        "html_chars_in_idnumbers.xml": (1, 1),
    }
    assert [(file.path, file.records) for file in library.skipped if file.records] == [
        ("moodle-xml/testquestion.moodle.xml", 1)
    ]
    assert "file_unreadable" not in {finding.rule for finding in library.findings}


def test_trivia_is_read_as_written():
    (corpus,) = library_of("trivia/opentriviaqa.jsonl.gz").corpora
    with gzip.open(corpus.location) as lines:
        rows = [json.loads(line) for line in lines]
    relabelled = 0
    for question, row in zip(corpus.questions, rows, strict=True):
        assert (question.stem, question.correct_idx) == (row["stem"], row["correct_idx"])
        if list(question.choices) != row["choices"]:
            relabelled += 1
            assert sorted(text[:3] for text in row["choices"]) == ["A. ", "B. ", "C. ", "D. "]
            assert list(question.choices) == [text[3:] for text in row["choices"]]
    assert relabelled < 5


@pytest.mark.parametrize("name", ["mmlu-test", "arc-challenge-test"])
def test_exams_are_read_as_written(name):
    (corpus,) = library_of(f"exams/{name}.csv.gz").corpora
    with gzip.open(corpus.location, "rt", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines))
    for question, row in zip(corpus.questions, rows, strict=True):
        assert question.stem == row["stem"].strip()
        # A few questions label all their choices, and such labels are dropped.
        label = row[row["answer"]].strip().removesuffix(question.answer).strip()
        assert label.strip("().").lower() in ("", row["answer"])
