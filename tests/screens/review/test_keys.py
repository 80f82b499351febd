"""API keys go to their own server, and nowhere else."""

from pathlib import Path

import pytest

from qwsync import api
from qwsync.api import QwsyncError
from tests.support.cli import assert_refused, qwsync
from tests.support.judge import Http, Says, ScriptedJudge
from tests.support.judge_minds import write_pack

KEY = "sk-test/0123456789abcdef"


def judge_table(name, server, provider="openai", more=""):
    where = f'provider = "{provider}"\nmodel = "{name}"\nbase_url = "{server.url}"'
    return f"[judges.{name}]\n{where}\n{more}\n"


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_another_base_url_gets_no_key_that_was_not_named(server, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Path("netrc").write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", "netrc")
    api.screen_review(write_pack(1), **server.options(provider))
    assert len(server.requests) == 3
    assert not any({"authorization", "x-api-key"} & one.headers.keys() for one in server.requests)


def test_each_stage_has_its_judge_and_each_judge_its_key(server, monkeypatch):
    monkeypatch.setenv("BLIND_KEY", KEY + "\n")
    monkeypatch.setenv("TUTOR_KEY", "another-key")
    with ScriptedJudge() as blind, ScriptedJudge() as tutor:
        Path("qwsync.toml").write_text(
            judge_table("main", server)
            + judge_table("blind", blind, "anthropic", 'api_key_env = "BLIND_KEY"')
            + judge_table("tutor", tutor, "openai", 'api_key_env = "TUTOR_KEY"')
        )
        report = api.screen_review(
            write_pack(1), judge="main", rekey_judge="blind", explanation_judge="tutor"
        )
    (main,), (rekey,), (explanation,) = server.requests, blind.requests, tutor.requests
    assert "authorization" not in main.headers
    assert rekey.is_blind
    assert rekey.headers["x-api-key"] == KEY
    assert "explanations" in explanation.data
    assert explanation.headers["authorization"] == "Bearer another-key"
    assert [judge.stages for judge in report.judges] == [["question"], ["rekey"], ["explanation"]]


def test_a_key_that_the_server_repeats_reaches_no_output_or_file(server):
    Path("qwsync.toml").write_text(judge_table("j", server, more='api_key_env = "MY_KEY"'))
    server.script = [
        Says(f'{{"too_close": {{"reason": "You sent {KEY}.", "verdict": "fail"}}}}'),
        Http(400, {"error": {"message": f"Bad header {KEY}"}}),
        Http(400, '{"error": "%s"}' % KEY.replace("/", r"\/")),  # noqa: UP031
        Http(401, {"error": {"message": f"Incorrect API key: {KEY[:-4]}****"}}),
    ]
    flags = ["--judge", "j", "--checks", "too_close", "--concurrency", 1, "--out", "qc"]
    result = qwsync("screen", "review", write_pack(4), *flags, env={"MY_KEY": KEY})
    assert result.code == 2
    assert "You sent ***." in result.out
    files = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert len(files) == 6
    assert not any(b"0123456789" in text for text in [*files, (result.out + result.err).encode()])


@pytest.mark.parametrize(("value", "words"), [("", "not set"), ("two\nlines-of-it", "characters")])
def test_a_missing_or_broken_key_is_named_before_any_call(server, monkeypatch, value, words):
    monkeypatch.setenv("MY_KEY", value)
    Path("qwsync.toml").write_text(judge_table("j", server, more='api_key_env = "MY_KEY"'))
    with pytest.raises(QwsyncError, match=f"MY_KEY.*{words}") as refusal:
        api.screen_review(write_pack(1), judge="j")
    assert "lines-of-it" not in str(refusal.value)
    assert server.requests == []


def test_a_named_judge_cannot_be_sent_elsewhere(server):
    Path("qwsync.toml").write_text(judge_table("j", server))
    with pytest.raises(QwsyncError, match="either --judge"):
        api.screen_review(write_pack(1), judge="j", base_url=server.url)


def test_a_key_in_the_wrong_place_is_not_shown(server):
    pack = write_pack(1)
    for url in (server.url.replace("//", "//me:hunter2@"), f"{server.url}?key=hunter2"):
        with pytest.raises(QwsyncError, match="api_key_env") as refusal:
            api.screen_review(pack, **server.options() | {"base_url": url})
        assert "hunter2" not in str(refusal.value)
    Path("qwsync.toml").write_text(judge_table("j", server, more=f'api_key_env = "{KEY}"'))
    result = qwsync("screen", "review", pack, "--judge", "j")
    assert_refused(result, "api_key_env", "not the key")
    assert KEY not in result.err
