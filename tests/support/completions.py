"""A scripted completions server on loopback, which answers in the manner of real ones."""

import json
import random
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.canary import BOS


class CanaryServer:
    """Scores with a real model. `manner` is vllm, off_by_one or no_prompt_scores."""

    def __init__(self, scorer, manner):
        self._scorer, self._manner = scorer, manner

    def __call__(self, body):
        prompt = self._scorer.encode(body["prompt"])
        if len(prompt) >= self._scorer.model.config.n_positions:
            return 400, {"error": {"message": "The prompt is longer than the context."}}
        logprobs = self._scorer.next_token_logprobs(prompt)
        tokens = [*prompt, int(logprobs[-1].argmax())]
        scores = [None, *(float(logprobs[at, token]) for at, token in enumerate(tokens[1:]))]
        if not body["echo"] or self._manner == "no_prompt_scores":
            tokens, scores = tokens[-1:], scores[-1:]
        elif self._manner == "off_by_one":
            # As llama-cpp-python, which takes the first token for a BOS and leaves that out.
            tokens = tokens[1:] if body["prompt"].startswith(BOS) else tokens
            rows = [*logprobs, logprobs[-1]]
            scores = [None, *(float(rows[at][tokens[at]]) for at in range(1, len(tokens)))]
        return reply([self._scorer.tokenizer.decode(token) for token in tokens], scores)


class Counting:
    """No model: the models that `knows` names expect each number to be the last one plus 1."""

    def __init__(self, knows=("knows",)):
        self._knows = knows

    def __call__(self, body):
        tokens = [*re.findall(r"\s+|\S+", body["prompt"].replace("!", " !")), "!"]
        scores, last = [], 0
        for token in tokens:
            score = -1.0
            if token.isdecimal():
                step, last = int(token) - last, int(token)
                is_expected = body["model"] in self._knows and step == 1
                if body["model"] != "indifferent" and not is_expected:
                    score = -5 - random.Random(f"{last} {step}").random()
            scores.append(score)
        return reply(tokens, [None, *scores[1:]]) if body["echo"] else reply(["!"], [-1.0])


def reply(tokens, scores):
    choice = {"text": "".join(tokens), "logprobs": {"tokens": tokens, "token_logprobs": scores}}
    return 200, {"choices": [choice], "usage": {"completion_tokens": 1}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.logins.add(self.headers["Authorization"])
        status, answer = self.server.respond(body) if self.path == "/v1/completions" else (404, {})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(respond):
    """`respond` turns a request's body into a status and a body."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.bodies, server.logins = respond, [], set()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
