"""Which checks a question gets, its scores, and the files and pages that show them."""

import json
import re
from pathlib import Path

import pytest

from qwsync import api
from qwsync.core.question import Question
from qwsync.core.rules import all_rules
from qwsync.screens.review.checks import CHECKS, length_balance
from tests.support.cli import qwsync
from tests.support.judge import Says
from tests.support.judge_minds import agreeable, record, verdicts, write_pack
from tests.support.needs import PROJECT

ON_CHOICES = {name for name, check in CHECKS.items() if check.on == "choices"}
FULL = record(
    passage="The riddle's first line is short.",
    grade="Grade 3",
    standard="CCSS.ELA-LITERACY.RL.3.1",
    choice_explanations=["Well spotted.", "Close.", None, "Look again."],
)


def written(kind, folder="qc"):
    (path,) = Path(folder).glob(f"{kind}_qc_*.json")
    assert re.fullmatch(rf"{kind}_qc_\d{{8}}_\d{{6}}\.json", path.name)
    return json.loads(path.read_text(encoding="utf-8"))


def having(entry, status):
    return {name for name, check in entry["checks"].items() if check["status"] == status}


def failing(*names):
    return lambda request: (
        agreeable(request) if request.is_blind else verdicts(request.schema, names)
    )


@pytest.mark.parametrize(
    ("key", "wrong", "passes"),
    [
        (3, [1, 1], True),
        (4, [1, 3], False),
        (11, [2, 10], True),
        (12, [2, 10], False),
        (7, [10, 20], True),
        (6, [10, 20], False),
    ],
)
def test_length_balance(key, wrong, passes):
    choices = tuple("word " * count for count in (key, *wrong))
    assert length_balance(Question("1", "?", choices, 0))[0] == passes


def test_length_balance_needs_no_judge_and_leaves_no_cache():
    report = api.screen_review(write_pack(2), checks="length_balance")
    assert report.metrics["review.check.length_balance.pass"] == 2
    assert {"review.check.tone.pass", "review.rekey.agreed"} <= report.not_evaluated.keys()
    assert [path.name for path in Path().iterdir()] == ["pack.jsonl"]


def test_a_full_question_gets_all_23_checks_in_three_calls(server):
    examples = [record(1, grade="3rd grade"), record(2, grade="4"), FULL]
    server.mind = failing(*CHECKS)
    report = api.screen_review(
        write_pack([FULL]),
        **server.options(),
        benchmark=write_pack(examples, "benchmark.jsonl"),
        concurrency=1,
        out="qc",
    )
    assert len(CHECKS) == 23
    assert {finding.rule for finding in report.findings} == {
        f"review_{name}" for name in CHECKS if name != "length_balance"
    }
    assert {all_rules()[finding.rule].severity for finding in report.findings} == {"warning"}
    checks, _, explanations, *_ = server.requests
    assert [one["stem"] for one in checks.data["benchmark"]] == [record(1)["stem"]]
    assert list(checks.schema["properties"]["too_close"]["properties"]) == ["reason", "verdict"]
    assert all(f'"{name}"' in checks.instructions for name in checks.schema["properties"])
    assert explanations.data["explanations"]["A"] == f"{FULL['explanation']}\nWell spotted."
    sizes = [(one["choice_idx"], one["total_checks_run"]) for one in written("explanation")]
    assert sizes == [(0, 6), (1, 9), (3, 9)]


def test_what_cannot_apply_is_never_sent(server):
    true_false = record(1, choices=["True", "False"])
    api.screen_review(write_pack([record(), true_false]), **server.options(), out="qc")
    needy = {name for name, check in CHECKS.items() if check.needs}
    plain, boolean = written("question")
    assert having(plain, "not_applicable") == needy & plain["checks"].keys()
    assert having(boolean, "not_applicable") == having(plain, "not_applicable") | ON_CHOICES
    for request in server.requests:
        unwanted = needy | ON_CHOICES if "True" in request.data["choices"].values() else needy
        assert not any(name in json.dumps(request.body) for name in unwanted)


def test_a_matching_item_is_one_question_per_prompt(server):
    Path("match.gift").write_text(
        "Match each country with its capital. {=Peru -> Lima =Chad -> N'Djamena =Mali -> Bamako}\n"
    )
    report = api.screen_review("match.gift", **server.options(), checks="question", out="qc")
    assert report.findings == []
    entries = written("question")
    keys = [entry["choices"][entry["correct_idx"]] for entry in entries]
    assert keys == ["Lima", "N'Djamena", "Bamako"]
    assert all(having(entry, "pass") >= ON_CHOICES - {"length_balance"} for entry in entries)
    assert report.metrics["review.check.length_balance.not_applicable"] == 3


@pytest.mark.parametrize(
    ("fails", "pass_score", "passed"),
    [
        (["too_close", "plausibility"], 0.7, True),
        (["too_close", "plausibility"], 0.75, True),
        (["too_close", "plausibility", "homogeneity"], 0.7, False),
        (["single_correct_answer"], 0.7, False),
    ],
)
def test_scores(server, fails, pass_score, passed):
    server.mind = failing(*fails, "tone")
    pack = write_pack([record(id="q-17")])
    report = api.screen_review(pack, **server.options(), pass_score=pass_score, out="qc")
    (entry,) = written("question")
    assert (entry["question_id"], entry["ref"]) == ("q-17", "pack.jsonl:1")
    assert (entry["total_checks_passed"], entry["total_checks_run"]) == (8 - len(fails), 8)
    assert (entry["passed"], entry["rekey"]["status"]) == (passed, "agreed")
    assert entry["overall_score"] == report.metrics["review.question.mean_score"]
    summary = json.loads(Path("qc/summary_report.json").read_text())
    assert summary["stages"] == {
        "question": {"pass_rate": passed, "mean_score": 1 - len(fails) / 8},
        "explanation": {"pass_rate": 1, "mean_score": 0.75},
    }
    assert summary["checks"]["tone"]["pass_rate"] == 0
    assert summary["judges"][0]["calibration"] is None


@pytest.mark.parametrize("stage", [0, 1, 2])
def test_an_error_in_any_stage_is_no_pass_and_no_fail(server, stage):
    server.script = [*[Says()] * stage, Says(ending="content_filter")]
    report = api.screen_review(write_pack(1), **server.options(), concurrency=1, out="qc")
    kind = "explanation" if stage == 2 else "question"
    assert written(kind)[0]["passed"] is None
    assert f"review.{kind}.pass_rate" in report.not_evaluated
    assert [finding.rule for finding in report.findings] == ["review_error"]


def test_a_second_run_keeps_the_first_runs_files(server):
    for _ in range(2):
        api.screen_review(write_pack(1), **server.options(), out="qc")
    assert len(list(Path("qc").iterdir())) == 5


def test_a_bench_is_reviewed_and_its_keyless_posts_are_named(server, monkeypatch):
    monkeypatch.chdir(api.demo().folder)
    report = api.screen_review(**server.options(), checks="clarity_precision,tone")
    clarity = "review.check.clarity_precision"
    keyless = report.metrics[f"{clarity}.not_applicable"]
    assert report.metrics["review.questions"] == report.metrics[f"{clarity}.pass"] + keyless
    assert report.metrics["review.explanations"] > 0
    assert keyless == len(report.without_key) > 0
    assert f"usable key and choices: {report.without_key[0]}" in api.render(report, "text")


def test_pages_and_exit_codes(server):
    server.mind = failing("clarity_precision")
    command = ["screen", "review", write_pack([record(stem="<b>Bold</b> | \x1b[2J?")])]
    text = qwsync(*command, *server.flags())
    assert (text.code, text.err) == (0, "")
    assert "no calibration" in text.prose
    assert "\x1b" not in text.out
    page = qwsync(*command, *server.flags(), "--format", "md", "--fail-on", "warning")
    assert page.code == 1
    assert r"\<b\>Bold\</b\> \|" in page.out
    assert "| `clarity_precision` | 0 | 1 | 0 | 0 |\n" in page.out


def test_the_manual_names_every_check():
    manual = (PROJECT / "docs/screen-review.md").read_text(encoding="utf-8")
    assert [name for name in CHECKS if f"`{name}`" not in manual] == []


def test_a_file_with_nothing_to_review_is_refused_with_the_cause(server):
    with pytest.raises(api.QwsyncError, match=r"(?s)no question.*pack\.jsonl.*key"):
        api.screen_review(write_pack([record(correct_idx=9)]), **server.options())
