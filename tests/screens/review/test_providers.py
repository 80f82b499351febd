"""Each provider's documented behaviour, played by a scripted server."""

import json
import socket
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from qwsync import api
from qwsync.api import QwsyncError
from tests.support.judge import HANG_UP, TOKENS_IN, TOKENS_OUT, Http, Says, ScriptedJudge
from tests.support.judge_minds import record, write_pack

BOTH = pytest.mark.parametrize("provider", ["anthropic", "openai"])
PASS = json.dumps({"clarity_precision": {"reason": "Plain.", "verdict": "pass"}})


def one_check(server, provider="openai", questions=1, **options):
    return api.screen_review(
        write_pack(questions),
        checks="clarity_precision",
        concurrency=1,
        **server.options(provider) | options,
    )


def outcome(report):
    statuses = ("pass", "fail", "error")
    return [name for name in statuses if report.metrics[f"review.check.clarity_precision.{name}"]]


def error(kind="api_error", message="Something is amiss."):
    return {"type": "error", "error": {"type": kind, "message": message}}


@BOTH
def test_a_whole_review_keeps_to_the_protocol(server, provider):
    report = api.screen_review(write_pack(2), **server.options(provider), price_in=2, price_out=10)
    assert (report.findings, report.incomplete) == ([], None)
    assert report.metrics["review.calls"] == len(server.requests) == 6
    assert report.metrics["review.tokens_in"] == 6 * TOKENS_IN
    assert report.metrics["review.tokens_out"] == 6 * TOKENS_OUT
    assert report.metrics["review.cost"] == 0.0024
    assert all("temperature" not in request.body for request in server.requests)


def test_anthropics_cached_input_tokens_are_counted(server):
    cached = {"cache_read_input_tokens": 30, "cache_creation_input_tokens": 200}
    server.script = [Says(usage={"input_tokens": 1, "output_tokens": 2, **cached})]
    assert one_check(server, "anthropic").metrics["review.tokens_in"] == 231


def test_tokens_and_cost_are_not_guessed(server):
    assert "review.cost" in one_check(server).not_evaluated
    server.script = [Says(usage={})]
    report = one_check(server, price_in=1, price_out=1, cache="other.sqlite")
    assert {"review.cost", "review.tokens_in", "review.tokens_out"} <= report.not_evaluated.keys()


@BOTH
@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_a_passing_failure_is_retried(server, provider, status):
    server.script = [Http(status, error(), {"retry-after": 0})] * 5
    report = one_check(server, provider)
    assert (outcome(report), report.metrics["review.calls"]) == (["pass"], 6)


@pytest.mark.parametrize(
    "failure",
    [HANG_UP, Http(200, "{", {"Content-Length": 99}), Http(200, "<html>"), Http(429, error())],
)
def test_a_broken_exchange_is_retried(server, failure):
    server.script = [failure] * 2
    assert (outcome(one_check(server)), len(server.requests)) == (["pass"], 3)


def test_the_sixth_failure_is_an_error_and_the_run_goes_on(server):
    server.script = [Http(500, error())] * 6
    report = one_check(server, questions=2)
    assert (outcome(report), len(server.requests)) == (["pass", "error"], 7)


def test_an_outage_stops_the_run(server):
    server.mind = lambda _: Http(503, error(), {"retry-after": 0})
    with pytest.raises(QwsyncError, match="server is up"):
        one_check(server, questions=50)
    assert len(server.requests) == 20 * 6


def test_a_server_that_never_answers_stops_the_run(server):
    server.script = [HANG_UP] * 20
    with pytest.raises(QwsyncError, match="server is up"):
        one_check(server, questions=3)
    assert len(server.requests) == 6


@pytest.mark.parametrize("form", ["milliseconds", "seconds", "date"])
def test_the_wait_that_a_server_asks_for_is_kept(server, form):
    until = int(time.time()) + 2
    headers = {
        "milliseconds": {"retry-after-ms": 300, "retry-after": 100_000},
        "seconds": {"retry-after": 0.3},
        "date": {"retry-after": formatdate(until, usegmt=True)},
    }
    server.script = [Http(429, error(), headers[form])]
    assert outcome(one_check(server, "anthropic")) == ["pass"]
    first, second = server.requests
    assert time.time() >= until if form == "date" else second.time - first.time >= 0.3


@pytest.mark.parametrize(
    ("provider", "ending"),
    [
        ("anthropic", "max_tokens"),
        ("anthropic", "model_context_window_exceeded"),
        ("openai", "length"),
    ],
)
def test_a_cut_off_reply_is_asked_for_again_with_twice_the_room(server, provider, ending):
    server.script = [Says(PASS, ending)] * 3
    assert outcome(one_check(server, provider)) == ["error"]
    assert outcome(one_check(server, provider)) == ["pass"]
    limits = [request.body["max_tokens"] for request in server.requests]
    assert limits == [limits[0], 2 * limits[0]] * 2
    assert one_check(server, provider).metrics["review.calls"] == 0


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("anthropic", Says(PASS, "refusal")),
        ("openai", Says(PASS, "content_filter")),
        ("openai", Says(PASS, refusal="I can't help with that.")),
        ("anthropic", Http(400, error("invalid_request_error", "prompt is too long"))),
        ("openai", Http(413, "Too large")),
    ],
)
def test_a_refusal_is_an_error_at_once(server, provider, refusal):
    server.script = [refusal]
    report = one_check(server, provider)
    assert (outcome(report), len(server.requests)) == (["error"], 1)
    assert [(found.rule, found.refs) for found in report.findings] == [
        ("review_error", ("pack.jsonl:1",))
    ]


@pytest.mark.parametrize(
    "reply",
    [
        Says("It passes."),
        Says("{}"),
        Says('{"clarity_precision": {"reason": "Hm.", "verdict": "maybe"}}'),
        Says('{"clarity_precision": {"verdict": "pass"}}'),
        Says(PASS, "schema_enforcement_failed"),
        Http(200, {"content": 7, "usage": []}),
    ],
)
def test_a_malformed_reply_is_asked_for_once_more(server, reply):
    server.script = [reply] * 3
    assert (outcome(one_check(server, "anthropic")), len(server.requests)) == (["error"], 2)
    assert (outcome(one_check(server, "anthropic")), len(server.requests)) == (["pass"], 4)


@BOTH
def test_a_code_fence_is_allowed(server, provider):
    server.script = [Says(f"```json\n{PASS}\n```")]
    assert (outcome(one_check(server, provider)), len(server.requests)) == (["pass"], 1)


@pytest.mark.parametrize("thoughts", ["<think>\n{Hm} ```x```\n</think>\n", "Hm.</think>"])
@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_thoughts_before_the_reply_are_allowed(server, thoughts, form):
    server.script = [Says(thoughts + form.format(PASS))]
    assert (outcome(one_check(server)), len(server.requests)) == (["pass"], 1)


@BOTH
@pytest.mark.parametrize(
    "message", ["Slow down.", "You exceeded your current quota, check your plan and billing."]
)
def test_a_rate_limit_is_not_a_lack_of_money(server, provider, message):
    server.script = [Http(429, error("rate_limit_error", message))] * 2
    assert outcome(one_check(server, provider)) == ["pass"]


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("openai", Http(400, error(message="This response_format type is unavailable now"))),
        ("openai", Http(422, "response_format.type `json_schema` is unavailable now")),
        ("anthropic", Http(400, error(message="The compiled grammar is too large."))),
    ],
)
def test_a_server_that_refuses_the_schema_is_asked_without_it(server, provider, refusal):
    server.mind = lambda request: refusal if request.has_schema else Says(PASS)
    report = one_check(server, provider, questions=20)
    assert (outcome(report), len(server.requests)) == (["pass"], 21)
    assert one_check(server, provider, questions=20).metrics["review.calls"] == 0


def test_a_repeated_400_stops_the_run_and_names_the_way_out(server):
    refusal = Http(400, error(message="Invalid request."))
    server.mind = lambda request: refusal if request.has_schema else Says(PASS)
    with pytest.raises(QwsyncError, match=r"Invalid request.*send_schema = false"):
        api.screen_review(write_pack(200), **server.options(), concurrency=1)
    assert len(server.requests) == 7
    Path("qwsync.toml").write_text(
        f'[judges.j]\nprovider = "openai"\nmodel = "m"\nbase_url = "{server.url}"\n'
        "send_schema = false"
    )
    report = api.screen_review(write_pack(2), judge="j", checks="clarity_precision")
    assert (outcome(report), len(server.requests)) == (["pass"], 9)


@pytest.mark.parametrize(
    "refusal",
    [Http(400, error(message="prompt is too long")), Http(403, error(message="Input was flagged"))],
)
def test_questions_that_are_refused_for_their_text_do_not_block_the_rest(server, refusal):
    server.script = [refusal] * 5
    assert outcome(one_check(server, questions=6)) == ["pass", "error"]


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: {"choices": [one]}])
@pytest.mark.parametrize(("code", "requests"), [(502, 6), (400, 1), ("odd", 1)])
def test_an_error_inside_a_200_is_shown(server, wrap, code, requests):
    failure = {"code": code, "message": "Provider returned error", "metadata": {"raw": "No GPU"}}
    server.script = [Http(200, wrap({"error": failure}))] * requests
    (finding,) = one_check(server, questions=2).findings
    assert "Provider returned error: No GPU" in finding.message
    assert len(server.requests) == requests + 1


def test_no_schema_nears_the_size_that_anthropic_refuses(server):
    setting = {"passage": "It is so.", "grade": "3", "standard": "RL.3.1"}
    full = record(choice_explanations=["Yes.", "Near.", "Far.", "Odd."], **setting)
    report = api.screen_review(write_pack([full]), **server.options("anthropic"))
    assert (report.metrics["review.explanations"], report.metrics["review.errors"]) == (4, 0)
    assert max(len(json.dumps(request.schema)) for request in server.requests) < 3000


SPEND_LIMIT = error("invalid_request_error", "You have reached your specified API usage limits.")
NO_CREDIT = error("invalid_request_error", "Your credit balance is too low.")


@pytest.mark.parametrize(
    ("provider", "response", "words"),
    [
        ("anthropic", Http(402, error("billing_error")), "out of money"),
        ("anthropic", Http(400, SPEND_LIMIT), "out of money"),
        ("anthropic", Http(400, NO_CREDIT), "out of money"),
        ("anthropic", Http(429, SPEND_LIMIT), "out of money"),
        ("openai", Http(200, {"error": {"code": 402, "message": "Add credits"}}), "Add credits"),
        ("openai", Http(429, error("insufficient_quota"), {"retry-after": 0}), "out of money"),
        ("anthropic", Http(401, error("authentication_error")), "API key"),
        ("openai", Http(401, error()), "API key"),
        ("openai", Http(403, error()), "API key"),
        ("openai", Http(404, error()), "model's name"),
        ("openai", Http(429, error(), {"retry-after": 3600}), "60 minutes"),
    ],
)
def test_what_stops_a_run(server, provider, response, words):
    server.script = [response, Says(), response]
    with pytest.raises(QwsyncError, match=words):
        one_check(server, provider, questions=5)
    assert len(server.requests) == 1
    partial = one_check(server, provider, questions=5)
    assert words in partial.incomplete
    assert (partial.metrics["review.questions"], len(server.requests)) == (1, 3)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(server, status):
    with ScriptedJudge() as elsewhere:
        server.script = [Http(status, {}, {"Location": f"{elsewhere.url}/messages"})]
        with pytest.raises(QwsyncError, match="redirect"):
            one_check(server, "anthropic")
        assert elsewhere.requests == []


def test_a_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        Path("qwsync.toml").write_text(
            f'[judges.j]\nprovider = "openai"\nmodel = "m"\nbase_url = "{url}"\ntimeout = 0.02'
        )
        with pytest.raises(QwsyncError, match="timed out"):
            api.screen_review(write_pack(1), judge="j", checks="rekey")
