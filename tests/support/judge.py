"""A scripted server on loopback that speaks both providers' protocols, and refuses as they do."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.judge_minds import agreeable

TOKENS_IN, TOKENS_OUT = 100, 20
HANG_UP = "hang up"
_SCHEMA_WORDS = {"type", "properties", "required", "additionalProperties", "enum"}


@dataclass
class Http:
    """A response, exactly as given."""

    status: int
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


@dataclass
class Says:
    """A 200 in the request's protocol. With no text, it holds the mind's own reply."""

    text: str | None = None
    ending: str | None = None
    refusal: str | None = None
    usage: dict | None = None


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def is_anthropic(self):
        return self.path.endswith("/messages")

    @property
    def instructions(self):
        return self.body["system"] if self.is_anthropic else self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def has_schema(self):
        return "output_config" in self.body or "response_format" in self.body

    @property
    def schema(self):
        if self.is_anthropic:
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def is_blind(self):
        return "answer" in self.schema["properties"]


class ScriptedJudge:
    """Plays `script` first, one entry a request. Then `mind(request)` gives each reply."""

    def __init__(self, mind=agreeable, delay=0):
        self.mind, self.delay = mind, delay
        self.script, self.requests = [], []
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.judge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def options(self, provider="openai"):
        return {"provider": provider, "model": "scripted", "base_url": self.url}

    def flags(self, provider="openai"):
        return ["--provider", provider, "--model", "scripted", "--base-url", self.url]

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            scripted = self.script.pop(0) if self.script else None
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay)
        with self._lock:
            self._at_once -= 1
        if isinstance(scripted, Http) or scripted == HANG_UP:
            return scripted
        if not _is_well_formed(request):
            return Http(400, {"error": {"message": "the request breaks the provider's rules"}})
        says = scripted or self.mind(request)
        if isinstance(says, Http):
            return says
        says = says if isinstance(says, Says) else Says(json.dumps(says))
        text = json.dumps(self.mind(request)) if says.text is None else says.text
        return Http(200, (_anthropic if request.is_anthropic else _openai)(text, says))


def _is_well_formed(request):
    body = request.body
    if not request.has_schema:
        return "Reply with one JSON object of this shape" in request.instructions
    if request.path == "/v1/messages":
        is_right = (
            request.headers.get("anthropic-version") == "2026-10-21"
            and "max_tokens" in body
            and "temperature" not in body
            and [message["role"] for message in body["messages"]] == ["user"]
            and body["output_config"]["format"]["type"] == "json_schema"
        )
    else:
        form = body["response_format"]
        is_right = (
            request.path == "/v1/chat/completions"
            and form["type"] == "json_schema"
            and form["json_schema"]["strict"] is True
            and form["json_schema"]["name"]
        )
    return is_right and _is_strict(request.schema)


def _is_strict(schema):
    parts = schema.get("properties", {})
    is_closed = schema["type"] != "object" or (
        schema["required"] == list(parts) and schema["additionalProperties"] is False
    )
    return is_closed and set(schema) <= _SCHEMA_WORDS and all(map(_is_strict, parts.values()))


def _anthropic(text, says):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    blocks = [{"type": "text", "text": part} for part in (text[:5], text[5:])]
    return {
        "content": [{"type": "thinking", "thinking": "{Let me see."}, *blocks],
        "stop_reason": says.ending or "end_turn",
        "usage": usage if says.usage is None else says.usage,
    }


def _openai(text, says):
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    message = {"role": "assistant", "content": text, "refusal": says.refusal}
    return {
        "choices": [{"message": message, "finish_reason": says.ending or "stop"}],
        "usage": usage if says.usage is None else says.usage,
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.judge.respond(Request(self.path, headers, body, time.monotonic()))
        if response == HANG_UP:
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Length": len(text.encode()), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ScriptedJudge() as judge:
        yield judge


@pytest.fixture(autouse=True)
def _no_real_keys_or_long_waits(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("qwsync.screens.models.http.FIRST_WAIT", 0.001)
