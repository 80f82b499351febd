"""The cache, interruptions, caps and dry runs."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

from qwsync import api
from qwsync.api import QwsyncError
from qwsync.screens.models.cache import Cache
from qwsync.screens.review.checks import CHECKS
from tests.support.cli import qwsync
from tests.support.judge import HANG_UP, TOKENS_IN, TOKENS_OUT, Says, ScriptedJudge
from tests.support.judge_minds import agreeable, record, write_pack


def bodies(server):
    return [json.dumps(request.body) for request in server.requests]


def test_a_repeated_run_pays_only_for_what_changed(server):
    first = api.screen_review(write_pack(3), **server.options())
    again = api.screen_review(write_pack(3), **server.options())
    assert (again.metrics["review.calls"], again.metrics["review.cached"]) == (0, 9)
    assert again.metrics["review.rekey.agreed"] == first.metrics["review.rekey.agreed"] == 3
    edited = write_pack([record(7), record(0), record(1, explanation="New."), record(2)])
    assert api.screen_review(edited, **server.options()).metrics["review.calls"] == 3 + 1


def test_replies_that_the_first_release_stored_still_hit():
    on_question = {name: {"reason": "Stored.", "verdict": "pass"} for name in CHECKS}
    stored = {
        "cf6f57be1dc5bb59637fde016206d3296ced19b04c21667219aaeef3cbf801c9": on_question,
        "ef39fe028b3981deee2d0b9b3956ccbb06d729aa82c052689238267bf3d292b3": {
            "reason": "Stored.",
            "answer": "none",
        },
        "069e36cc7d1c1a075b39809d634a4b446d90f7f5396f805a3ba51bf1256f66f0": dict.fromkeys(
            "ABCD", on_question
        ),
    }
    with closing(Cache(Path("qwsync-review.sqlite"))) as cache:
        for key, reply in stored.items():
            cache.store_reply(key, json.dumps(reply))
    pack = write_pack([record(choice_explanations=["Yes.", "Near.", "Far.", "Odd."])])
    judge = {"provider": "openai", "model": "scripted", "base_url": "http://127.0.0.1:9/v1"}
    metrics = api.screen_review(pack, **judge, dry_run=True).metrics
    # The two calls left are the second and third blind readings.
    assert (metrics["review.cached"], metrics["review.estimate.calls"]) == (3, 2)


def test_the_cache_keeps_models_and_servers_apart(server):
    pack = write_pack(1)
    api.screen_review(pack, **server.options())
    with ScriptedJudge() as other:
        for options in (server.options() | {"model": "larger"}, other.options()):
            assert api.screen_review(pack, **options).metrics["review.cached"] == 0


def test_equal_questions_are_paid_for_once_even_side_by_side(server):
    server.delay = 0.05
    report = api.screen_review(write_pack([record()] * 4), **server.options(), concurrency=8)
    assert (len(server.requests), report.metrics["review.questions"]) == (3, 4)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(server, interruption):
    is_midway, is_interrupted = threading.Event(), threading.Event()

    def stalling(request):
        if len(server.requests) > 12:
            is_midway.set()
            is_interrupted.wait(60)
        return agreeable(request)

    server.mind, server.delay = stalling, 0.02
    command = ["screen", "review", write_pack(20), *server.flags(), "--out", "qc"]
    with subprocess.Popen(
        [sys.executable, "-m", "qwsync", *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell ignores SIGINT for what it starts in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert is_midway.wait(60)
        process.send_signal(interruption)
        is_interrupted.set()
        _, complaint = process.communicate(timeout=60)
    resumed = api.screen_review("pack.jsonl", **server.options())
    assert (resumed.metrics["review.questions"], resumed.incomplete) == (20, None)
    assert len(set(bodies(server))) == 60
    if interruption == signal.SIGINT:
        assert (process.returncode, len(server.requests)) == (2, 60)
        assert "interrupted" in complaint
        assert json.loads(Path("qc/summary_report.json").read_text())["incomplete"]
    else:
        assert len(server.requests) <= 60 + 4  # those that were on their way


def test_a_second_interrupt_does_not_wait_for_replies(server):
    is_asked, is_over = threading.Event(), threading.Event()

    def stalling(request):
        is_asked.set()
        is_over.wait(120)
        return agreeable(request)

    server.mind = stalling
    with subprocess.Popen(
        [sys.executable, "-m", "qwsync", "screen", "review", write_pack(3), *server.flags()],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert is_asked.wait(60)
        # Signals that come close together count as one, so keep pressing.
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    is_over.set()
    assert process.returncode == 130


def test_concurrency_is_used_and_not_passed(server):
    all_there = threading.Barrier(6, timeout=30)

    def in_company(request):
        all_there.wait()
        return agreeable(request)

    server.mind, server.delay = in_company, 0.05
    done = []
    api.screen_review(
        write_pack(6), **server.options(), concurrency=6, progress=lambda *at: done.append(at)
    )
    assert not all_there.broken
    assert server.most_at_once <= 6
    assert done[-1] == (6, 6)


def test_max_calls_holds_with_retries_and_what_is_done_is_written(server):
    server.delay = 0.01
    server.script = [Says(), Says("?"), Says(), HANG_UP]
    flags = [*server.flags(), "--concurrency", 8, "--out", "qc", "--format", "json"]
    result = qwsync("screen", "review", write_pack(20), *flags, "--max-calls", 25)
    assert (result.code, len(server.requests)) == (2, 25)
    assert "--max-calls 25" in result.err
    (written,) = Path("qc").glob("question_qc_*.json")
    done = json.loads(result.out)["metrics"]["review.questions"]
    assert 0 < done == len(json.loads(written.read_text())) <= 8
    api.screen_review("pack.jsonl", **server.options())
    assert len(server.requests) == 60 + 2


def test_a_cap_that_is_just_enough_does_not_stop_a_run(server):
    assert api.screen_review(write_pack(2), **server.options(), max_calls=6).incomplete is None
    from_cache = api.screen_review(
        write_pack([record(9), record(1)]), **server.options(), max_calls=0
    )
    assert (from_cache.metrics["review.questions"], len(server.requests)) == (1, 6)
    assert from_cache.fails("never")


@pytest.mark.parametrize("reports_usage", [True, False])
def test_max_cost_holds_when_every_call_costs_the_most_it_can(server, reports_usage):
    billed = []

    def spendthrift(request):
        tokens_in = sum(len(message["content"]) for message in request.body["messages"])
        usage = {"prompt_tokens": tokens_in, "completion_tokens": request.body["max_tokens"]}
        billed.append((tokens_in * 3 + request.body["max_tokens"] * 15) / 1e6)
        return Says(json.dumps(agreeable(request)), usage=usage if reports_usage else {})

    server.mind, server.delay = spendthrift, 0.02
    prices = {"price_in": 3, "price_out": 15, "max_cost": 1}
    report = api.screen_review(write_pack(30), **server.options(), **prices, concurrency=16)
    assert "--max-cost 1" in report.incomplete
    assert 0.8 < sum(billed) <= 1
    assert report.metrics.get("review.cost") == (round(sum(billed), 6) if reports_usage else None)


def test_room_that_is_reserved_and_not_used_comes_back(server):
    # Room for two worst cases at a time, and for all that is really spent.
    prices = {"price_in": 1, "price_out": 1, "max_cost": 0.015}
    report = api.screen_review(write_pack(10), **server.options(), **prices, concurrency=8)
    assert report.incomplete is None
    assert report.metrics["review.cost"] == 30 * (TOKENS_IN + TOKENS_OUT) / 1e6


@pytest.mark.parametrize(("refusals", "is_done"), [(1, True), (2, False)])
def test_over_a_tenth_of_errors_is_a_failed_run(server, refusals, is_done):
    server.script = [Says(ending="content_filter")] * refusals
    report = api.screen_review(write_pack(10), **server.options(), checks="rekey")
    assert report.metrics["review.errors"] == refusals
    assert (report.incomplete is None) == is_done


def test_a_dry_run_sends_and_writes_nothing_and_knows_the_cache(server):
    options = server.options() | {"price_in": 1, "price_out": 1}
    cold = api.screen_review(write_pack(4), **options, dry_run=True, out="qc")
    assert (server.requests, [path.name for path in Path().iterdir()]) == ([], ["pack.jsonl"])
    assert cold.metrics["review.estimate.calls"] == 12
    assert cold.metrics["review.estimate.cost"] == cold.metrics["review.estimate.tokens"] / 1e6 > 0
    assert {"review.rekey.disputed", "review.check.tone.fail"} <= cold.not_evaluated.keys()
    assert cold.findings == []
    api.screen_review("pack.jsonl", **options, sample=1)
    warm = api.screen_review("pack.jsonl", **server.options(), dry_run=True)
    assert (warm.metrics["review.estimate.calls"], warm.metrics["review.cached"]) == (9, 3)
    assert "review.estimate.cost" in warm.not_evaluated
    assert "9 calls" in api.render(warm, "text")
    assert "| 9 | 3 |" in api.render(warm, "md")


def test_a_larger_sample_holds_the_smaller_one(server):
    options = server.options() | {"checks": "rekey"}
    api.screen_review(write_pack(50), **options, sample=5)
    assert api.screen_review("pack.jsonl", **options, sample=8).metrics["review.cached"] == 5
    assert api.screen_review("pack.jsonl", **options, sample=8, seed=1).metrics["review.calls"] > 0


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"provider": None, "model": None, "base_url": None}, "no default"),
        ({"model": None}, "--model"),
        ({"provider": "other"}, "anthropic"),
        ({"base_url": "localhost:8080"}, "http://"),
        ({"base_url": "http://127.0.0.1:port"}, "http://"),
        ({"rekey_judge": "absent"}, r"judges\.absent"),
        ({"checks": "tone,clarity"}, "no check 'clarity'"),
        ({"max_cost": 5}, "needs prices"),
        ({"price_in": 5}, "--price-out"),
        ({"price_in": -1, "price_out": 1}, "price_in"),
        ({"max_cost": float("nan"), "price_in": 1, "price_out": 1}, "--max-cost"),
        ({"concurrency": 0}, "--concurrency"),
        ({"sample": 0}, "--sample"),
        ({"pass_score": 70}, "--pass-score"),
        ({"benchmark": "pack.jsonl"}, "grade"),
        ({"out": "pack.jsonl"}, "Cannot make the folder"),
        ({"cache": "pack.jsonl"}, "--cache"),
        ({"cache": "no/such/folder"}, "--cache"),
    ],
)
def test_bad_options_are_refused_before_any_call(server, changes, words):
    before = Path(write_pack(1)).read_bytes()
    with pytest.raises(QwsyncError, match=words):
        api.screen_review("pack.jsonl", **server.options() | changes)
    assert (server.requests, Path("pack.jsonl").read_bytes()) == ([], before)
