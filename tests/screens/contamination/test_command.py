"""Verdicts, pages and refusals, against a scripted server that needs no model."""

import json
import random
from pathlib import Path

import pytest

from qwsync import api
from qwsync.screens.contamination.trial import fisher
from tests.support.cli import assert_refused, qwsync
from tests.support.completions import Counting, reply, serving
from tests.support.needs import shared_data

KEY = "sk-test-0123456789abcdef"


def pack(name="counted.json", size=60, is_shuffled=False):
    numbers = range(1, size + 1)
    numbers = random.Random(4).sample(numbers, size) if is_shuffled else numbers
    records = [
        {"stem": f"Is {n} odd?", "choices": ["Aye", "Nay"], "answer": "Aye"} for n in numbers
    ]
    Path(name).write_text(json.dumps(records))
    return name


def screen(server, *paths, model="knows", permutations=4, **options):
    return api.screen_contamination(
        paths or pack(), model=model, base_url=server.url, permutations=permutations, **options
    )


def test_where_leaves_no_text_of_the_other_records(server):
    records = [
        f"Is {n} {'odd' if n % 2 else 'even'}?\nA. Aye\nB. Nay\nANSWER: A\n" for n in range(120)
    ]
    Path("all.txt").write_text("\n".join(records))
    Path("odd.txt").write_text("\n".join(records[1::2]))
    narrowed, alone = screen(server, "all.txt", where="odd"), screen(server, "odd.txt")
    key = "contamination.tokens_scored"
    assert narrowed.files[0].examples == 60 and narrowed.metrics[key] == alone.metrics[key]
    nothing = screen(server, "all.txt", where="prime")
    assert [one.rule for one in nothing.findings][:1] == ["no_match"] and not nothing.fails()
    assert api.render(nothing, "text")


def test_the_command_reports_each_file(server):
    files = [pack(), pack("mixed.json", is_shuffled=True), pack("small.json", 49)]
    flags = ["--model", "knows", "--control", "other", "--base-url", server.url, "--format", "json"]
    result = qwsync("screen", "contamination", *files, "--permutations", 4, *flags)
    report = result.json
    counted, mixed, small = report["files"]
    assert (result.code, result.err) == (1, "")
    assert " ".join(counted) == "path examples shards p p_adjusted control_p verdict"
    assert (counted["verdict"], mixed["verdict"]) == ("contamination_detected", "no_evidence")
    assert (small["verdict"], small["p"], small["shards"]) == ("not_evaluated", None, 9)
    assert "10 shards" in report["not_evaluated"]["contamination.by_file.small.json.p"]
    assert report["metrics"].pop("contamination.tokens_scored") > 0
    assert report["metrics"] == {
        "contamination.files": 3,
        "contamination.examples": 169,
        "contamination.p_value": 2 * counted["p"],
        "contamination.p_combined": fisher([counted["p"], mixed["p"]]),
        "contamination.flagged": 1,
    }
    asked = server.bodies[-1]
    assert (asked["echo"], asked["logprobs"], asked["max_tokens"]) == (True, 1, 1)


@pytest.mark.parametrize(
    ("control", "verdict", "severity"),
    [
        (None, "contamination_suspected", "warning"),
        ("indifferent", "contamination_suspected", "warning"),
        ("knows-too", "contamination_inconclusive", "warning"),
        ("other", "contamination_detected", "error"),
    ],
)
def test_the_control_decides_the_verdict(server, control, verdict, severity):
    report = screen(server, control=control)
    assert [(one.rule, one.severity) for one in report.findings] == [(verdict, severity)]
    assert report.files[0].verdict == verdict
    assert ("contamination.p_combined" in report.metrics) == (control in (None, "other"))
    for form in ("text", "md"):
        assert verdict in api.render(report, form)


def test_a_verdict_goes_by_the_adjusted_p(server):
    options = {"test": "permutation", "permutations": 29}
    assert screen(server, **options).files[0].verdict == "contamination_suspected"
    both = screen(server, pack(), pack("more.json", 61), **options)
    assert [(one.p, one.verdict) for one in both.files] == [(1 / 30, "not_evaluated")] * 2
    assert "too few" in both.not_evaluated["contamination.flagged"]
    enough = screen(server, pack(), pack("more.json", 61), test="permutation", permutations=49)
    assert [one.p_adjusted for one in enough.files] == [2 / 50] * 2
    [warning] = both.findings
    assert "--permutations 40 or more" in warning.message
    assert "clean" not in api.render(both, "text")


@pytest.mark.parametrize(("permutations", "is_too_few"), [(19, True), (20, False)])
def test_too_few_permutations_are_warned_of(server, permutations, is_too_few):
    [finding] = screen(server, test="permutation", permutations=permutations).findings
    assert (finding.rule == "contamination_too_few_permutations") == is_too_few


def test_by_default_there_are_enough_permutations_for_a_finding(server):
    report = screen(server, test="permutation", permutations=None, alpha=0.009)
    assert [finding.rule for finding in report.findings] == ["contamination_suspected"]


def test_what_was_not_tested_has_no_figure(server):
    report = screen(server, model="indifferent")
    assert "no variance" in report.not_evaluated["contamination.p_value"]
    assert "contamination.flagged" not in report.metrics
    for form in ("text", "md"):
        assert "no variance" in api.render(report, form)


def test_a_copy_is_listed_but_not_tested_twice(server):
    report = screen(server, pack("a.json"), pack("b.json"))
    assert report.files[0].p_adjusted == report.files[0].p
    assert report.not_evaluated == {"contamination.by_file.b.json.p": "it is a copy of a.json"}


def test_a_bench_is_tested_as_one_file(server):
    report = screen(server, pack(), bench=shared_data("damaged/bench.sql.gz"), max_examples=50)
    assert [(one.path, one.examples) for one in report.files][1:] == [("(bench)", 50)]
    assert "the first 50 of 60 examples" in api.render(report, "md")


def test_a_dry_run_sends_nothing(server):
    report = screen(server, dry_run=True)
    assert server.bodies == []
    assert report.metrics["contamination.estimate.tokens"] > 0
    assert {"contamination.p_value", "contamination.estimate.seconds"} <= set(report.not_evaluated)
    for form in ("text", "md"):
        assert "dry run" in api.render(report, form)


def test_progress_ends_at_its_total(server):
    steps = []
    screen(server, control="other", progress=lambda *step: steps.append(step))
    assert steps[0][0] < steps[-1][0] == steps[-1][1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"test": "exact"}, "--test"),
        ({"alpha": float("nan")}, "--alpha"),
        ({"shards": 0}, "--shards"),
        ({"permutations": 0}, "--permutations"),
        ({"permutations": 10**9}, "--permutations"),
        ({"max_examples": -1}, "--max-examples"),
        ({"context": 64}, "local model"),
        ({"control": "knows"}, "another model"),
    ],
)
def test_a_bad_option_is_refused_before_any_request(server, options, words):
    with pytest.raises(api.QwsyncError, match=words):
        screen(server, **options)
    assert server.bodies == []


def test_a_file_without_questions_is_refused(server):
    Path("notes.txt").write_text("Buy milk.")
    with pytest.raises(api.QwsyncError, match=r"no question to test.\nnotes.txt"):
        screen(server, "notes.txt")


@pytest.mark.parametrize(("score", "words"), [(None, "without a score"), (-1e999, "no finite")])
def test_a_missing_score_is_never_summed(score, words):
    def respond(body):
        is_shard = "odd" in body["prompt"]
        return reply(list("abcd"), [None, -1, score, -1]) if is_shard else Counting()(body)

    with serving(respond) as server, pytest.raises(api.QwsyncError, match=words):
        screen(server)


def name_a_key(url):
    Path("qwsync.toml").write_text(
        f'[judges.mine]\nprovider = "openai"\nmodel = "any"\nbase_url = "{url}/"\n'
        'api_key_env = "MY_KEY"\n'
    )


def test_a_key_goes_only_to_the_url_it_is_named_for(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    monkeypatch.setenv("MY_KEY", KEY)
    name_a_key(server.url)
    with serving(Counting()) as other:
        screen(other)
    screen(server)
    assert (other.logins, server.logins) == ({None}, {f"Bearer {KEY}"})


def test_a_key_reaches_no_output():
    with serving(lambda _: (400, {"error": {"message": f"Bad request from {KEY}"}})) as server:
        name_a_key(server.url)
        command = ["screen", "contamination", pack(), "--model", "any", "--base-url"]
        quoted = qwsync(*command, server.url, env={"MY_KEY": KEY})
        in_url = qwsync(*command, server.url.replace("//", f"//me:{KEY}@"))
    assert_refused(quoted, "Bad request from ***")
    assert_refused(in_url, "no login")
    assert KEY not in quoted.err + in_url.err
