import gzip
import json

import pytest

from qwsync import api
from qwsync.screens.review.report import Share
from tests.support.judge import Says
from tests.support.judge_minds import agreeable, knowing, picking, record, verdicts, write_pack
from tests.support.needs import shared_data

FAULTS = ["wrong_key", "two_keys", "odd_choice", "cut_stem", "wrong_explanation"]
RECORDS = [record(number) for number in range(60)]


def figures(report, name):
    found = {fault: report.metrics.get(f"review.calibration.{fault}.{name}") for fault in FAULTS}
    return {fault: value for fault, value in found.items() if value is not None}


def weak_on(report):
    warnings = [one.message for one in report.findings if one.rule == "review_judge_weak"]
    return [fault for fault in FAULTS if any(f"weak on {fault}:" in text for text in warnings)]


@pytest.mark.parametrize(
    ("hits", "of", "interval"),
    [(0, 10, [0, 0.2775]), (40, 40, [0.9124, 1]), (81, 263, [0.2553, 0.3662])],
)
def test_wilson_intervals(hits, of, interval):
    assert Share(hits=hits, of=of).interval == interval


def test_a_judge_that_knows_the_truth_passes_and_later_reports_say_so(server):
    server.mind = knowing(RECORDS)
    report = api.screen_review(write_pack(RECORDS), **server.options(), calibrate=True)
    assert (report.findings, report.metrics["review.questions"]) == ([], 40)
    assert figures(report, "recall") == dict.fromkeys(FAULTS, 1)
    assert figures(report, "false_alarms") == dict.fromkeys(FAULTS, 0)
    assert figures(report, "recall_interval") == {fault: [0.9124, 1] for fault in FAULTS}
    later = api.screen_review("pack.jsonl", **server.options(), sample=40)
    assert later.metrics["review.calls"] == 0
    assert [measure.name for measure in later.judges[0].calibration] == FAULTS
    for form in ("text", "md"):
        assert "passed what was measured" in api.render(later, form)
        assert "40 of 40 (91%–100%)" in api.render(later, form)
    other = api.screen_review("pack.jsonl", **server.options() | {"model": "new"}, sample=1)
    assert other.judges[0].calibration is None


def test_a_judge_that_passes_everything_is_weak(server):
    report = api.screen_review(write_pack(5), **server.options(), calibrate=True)
    assert weak_on(report) == FAULTS[1:]
    later = api.screen_review("pack.jsonl", **server.options())
    assert "WEAK on 4 of 5" in api.render(later, "text")


def test_a_judge_that_fails_everything_is_weak(server):
    def harsh(request):
        if request.is_blind:
            return picking(request, None)
        return verdicts(request.schema, request.instructions)

    server.mind = harsh
    report = api.screen_review(write_pack(5), **server.options(), calibrate=True)
    assert figures(report, "recall") == figures(report, "false_alarms") == dict.fromkeys(FAULTS, 1)
    assert weak_on(report) == FAULTS


def test_a_judge_with_no_usable_reply_is_weak_and_has_no_figures(server):
    server.mind = lambda _: Says("Pardon?")
    report = api.screen_review(write_pack(2), **server.options(), calibrate=True)
    assert (figures(report, "recall"), weak_on(report)) == ({}, FAULTS)
    assert report.incomplete


@pytest.mark.parametrize(("missed", "is_weak"), [(2, False), (3, True)])
def test_the_bar_for_recall(server, missed, is_weak):
    truth = knowing(RECORDS)
    overlooked = [f"right{number}" for number in range(missed)]
    server.mind = lambda one: (agreeable if one.data["choices"]["A"] in overlooked else truth)(one)
    options = {"calibrate": True, "checks": "clarity_precision"}
    report = api.screen_review(write_pack(10), **server.options(), **options)
    assert figures(report, "recall") == {"cut_stem": 1 - missed / 10}
    assert bool(weak_on(report)) == is_weak
    assert "--checks" in report.not_evaluated["review.calibration.wrong_key.recall"]


def test_a_fault_that_fits_no_question_is_not_evaluated(server):
    records = [record(n, choices=["True", "False"], explanation=None) for n in range(3)]
    server.mind = knowing(records)
    report = api.screen_review(write_pack(records), **server.options(), calibrate=True)
    assert figures(report, "recall") == {"wrong_key": 1, "cut_stem": 1}
    assert "Not calibrated on two_keys, odd_choice and wrong_expl" in api.render(report, "text")


def test_a_calibration_that_stops_is_not_kept(server):
    report = api.screen_review(write_pack(5), **server.options(), calibrate=True, max_calls=20)
    assert (figures(report, "recall"), report.judges[0].calibration) == ({}, None)


def test_labels_of_writing_flaws(server):
    flagged_and_labelled = [(True, True), (True, False), (True, False), (False, True), (True, None)]
    records = [
        record(
            n, stem=f"{n}: {is_flagged}?", labels={"clear_language": label, "avoid_k_type": False}
        )
        for n, (is_flagged, label) in enumerate(flagged_and_labelled)
    ]
    server.mind = lambda one: verdicts(
        one.schema, ["clarity_precision"] * ("True" in one.data["stem"])
    )
    report = api.screen_review(
        write_pack(records), **server.options(), calibrate=True, checks="question"
    )
    assert report.metrics["review.calibration.clear_language.precision"] == 0.3333
    assert report.metrics["review.calibration.clear_language.recall"] == 0.5
    assert "review.calibration.avoid_k_type.recall" in report.not_evaluated
    assert len(server.requests) == 5
    assert "Precision on `clear_language`: 33%; recall 50%" in api.render(report, "md")
    assert "Precision on clear_language: 33%; recall 50%" in api.render(report, "text")


def test_labels_of_mmlu_redux(server):
    path = shared_data("flaws/mmlu-redux-dev.jsonl.gz")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))[:300]
    wrong = [one for one in records if one["labels"]["error_type"] == "wrong_groundtruth"]

    def as_labelled(request):
        shown = sorted(request.data["choices"].values())
        (truth,) = (
            one
            for one in records
            if one["stem"].split() == request.data["stem"].split()
            and sorted(map(str.strip, one["choices"])) == shown
        )
        return picking(request, truth["choices"][truth["correct_idx"] - (truth in wrong)].strip())

    server.mind = as_labelled
    report = api.screen_review(
        write_pack(records), **server.options(), calibrate=True, checks="rekey"
    )
    assert report.metrics["review.rekey.disputed"] == len(wrong) > 0
    assert report.metrics["review.calibration.wrong_groundtruth.precision"] == 1
    assert report.metrics["review.calibration.wrong_groundtruth.recall"] == 1
