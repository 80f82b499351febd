"""Requests for the hosted APIs are prepared and looked at. None is sent."""

import json

import pytest
from pydantic import ValidationError

from qwsync.config import JudgeSettings
from qwsync.screens.models.chat import TEXT, Prompt, record
from qwsync.screens.models.judge import Judge

PROMPT = Prompt("sample", "Judge it.", '{"stem": "?"}', record({"reason": TEXT}), 1)


@pytest.fixture(autouse=True)
def _made_up_keys(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-for-anthropic")
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai")


def prepared(**settings):
    judge = Judge(JudgeSettings(model="m", **settings))
    request = judge.endpoint.prepare(judge.body(PROMPT))
    return request, json.loads(request.body)


@pytest.mark.parametrize("base_url", [None, "https://api.anthropic.com/v1/"])
def test_anthropic(base_url):
    request, body = prepared(provider="anthropic", base_url=base_url, max_tokens=99)
    assert (request.method, request.url) == ("POST", "https://api.anthropic.com/v1/messages")
    assert request.headers["x-api-key"] == "key-for-anthropic"
    assert request.headers["anthropic-version"] == "2026-10-21"
    assert body == {
        "model": "m",
        "max_tokens": 99,
        "system": "Judge it.",
        "messages": [{"role": "user", "content": PROMPT.data}],
        "output_config": {"format": {"type": "json_schema", "schema": PROMPT.schema}},
    }


def test_openai():
    request, body = prepared(provider="openai")
    assert request.url == "https://api.openai.com/v1/chat/completions"
    assert request.headers["Authorization"] == "Bearer key-for-openai"
    assert set(body) == {"model", "max_completion_tokens", "messages", "response_format"}


@pytest.mark.parametrize("url", ["http://api.openai.com/v1", "https://api.openai.com.example/v1"])
def test_a_look_alike_url_is_another_server(url):
    request, body = prepared(provider="openai", base_url=url)
    assert "Authorization" not in request.headers
    assert "max_tokens" in body


def test_the_length_field_and_temperature_can_be_set():
    _, body = prepared(provider="openai", max_tokens_field="max_tokens", temperature=0)
    assert set(body) == {"model", "max_tokens", "temperature", "messages", "response_format"}
    with pytest.raises(ValidationError, match="no temperature"):
        prepared(provider="anthropic", temperature=0)
