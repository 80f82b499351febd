"""Score orders of examples, in windows where need be, and do so through a completions server."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from qwsync.config import JudgeSettings
from qwsync.core.errors import QwsyncError
from qwsync.screens.models.chat import BYTES_EXPECTED_PER_TOKEN, OpenAI
from qwsync.screens.models.http import CallError, Json, TransientError, dig

Order = tuple[str, ...]  # examples, each ending in a newline


@dataclass(frozen=True)
class Estimate:
    tokens: int
    seconds: float | None  # None where only a request could tell


class Scorer(Protocol):
    name: str
    tokens_scored: int

    def score(self, orders: Sequence[Order]) -> list[float]:
        """The log-probability, after one newline, of each order of the same examples."""

    def estimate(self, groups: Sequence[tuple[Order, int]]) -> Estimate:
        """For scoring each group of examples in that many orders."""


@dataclass(frozen=True)
class ContextWindow:
    """Places in a sequence. The tokens before `first_counted` are context only."""

    start: int
    first_counted: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class Windowing:
    context: int
    stride: int

    @classmethod
    def of(cls, model: str, limit: int | None, context: int | None, stride: int | None) -> Self:
        context = context or limit
        if context is None:
            raise QwsyncError(f"{model} states no context length. Give one with --context.")
        if limit is not None and context > limit:
            raise QwsyncError(f"--context is {context:,}, but {model} takes {limit:,} at most.")
        stride = stride or context // 2
        if stride >= context:
            raise QwsyncError(
                f"--stride must be less than the context, which is {context:,} for {model}."
            )
        return cls(context, stride)

    def windows(self, length: int, uncounted: int) -> list[ContextWindow]:
        """They count each token once, except for the first `uncounted`."""
        windows = [ContextWindow(0, uncounted, min(self.context, length))]
        while (last := windows[-1]).end < length:
            start = last.start + self.stride
            windows.append(ContextWindow(start, last.end, min(start + self.context, length)))
        return windows


PROBE_TOLERANCE = 0.1
# A later one is tried only if a token, once added to its prompt, is read as other tokens.
_PROBES = ("The capital of France is", "Which river flows through the", "One, two, three and")
_BOS_ADVICE = (
    "llama-cpp-python is off by one token unless a prompt starts with the model's BOS token: "
    "give that token's text, as in --bos '<s>'."
)


@dataclass(frozen=True)
class _Token:
    text: str | None
    logprob: float


class CompletionsModel:
    def __init__(self, settings: JudgeSettings, bos: str = "") -> None:
        self.name = settings.model
        self.tokens_scored = 0
        self._opening = f"{bos}\n"
        provider = OpenAI(settings)
        provider.require_key()
        self.url = f"{settings.base_url}/completions"
        self._endpoint = provider.endpoint(self.url)

    def probe(self) -> None:
        """Refuse a server that scores a token otherwise in a prompt than when it generates it."""
        for probe in _PROBES:
            prompt = self._opening + probe
            reply = self._complete(prompt, echo=False)
            text, generated = dig(reply, "choices", 0, "text"), self._tokens(reply, slice(0, 1))
            if not (text and isinstance(text, str) and generated):
                continue
            echoed = self._prompt_tokens(prompt + text)[-1]
            if echoed.text != generated[0].text:
                continue
            if abs(echoed.logprob - generated[0].logprob) <= PROBE_TOLERANCE:
                return
            raise QwsyncError(
                f"{self.url} failed the probe: it gave a token a log-probability of "
                f"{generated[0].logprob:.2f} when generating it, and {echoed.logprob:.2f} in a "
                f"prompt. {_BOS_ADVICE}"
            )
        raise QwsyncError(
            f"{self.url} failed the probe: it echoed no token that it had generated. {_BOS_ADVICE}"
        )

    def score(self, orders: Sequence[Order]) -> list[float]:
        return [self._score(order) for order in orders]

    def estimate(self, groups: Sequence[tuple[Order, int]]) -> Estimate:
        size = sum(orders * len("".join(order).encode()) for order, orders in groups)
        return Estimate(size // BYTES_EXPECTED_PER_TOKEN, None)

    def _score(self, order: Order) -> float:
        try:
            tokens = self._prompt_tokens(self._opening + "".join(order))
        except TransientError:
            raise
        except CallError as error:
            raise QwsyncError(
                f"{error} The {len(order):,} examples of a request must fit the server's context: "
                "use the sharded test with more --shards, or lower --max-examples."
            ) from None
        self.tokens_scored += len(tokens)
        return math.fsum(token.logprob for token in tokens)

    def _complete(self, prompt: str, echo: bool) -> Json:
        options = {"echo": echo, "logprobs": 1, "max_tokens": 1, "temperature": 0}
        return self._endpoint.post({"model": self.name, "prompt": prompt, **options})

    def _prompt_tokens(self, prompt: str) -> list[_Token]:
        """Without the first, which has no score, and what was generated."""
        reply = self._complete(prompt, echo=True)
        # llama-cpp-python lists no token where the model ends the text.
        generated = dig(reply, "usage", "completion_tokens")
        end = -generated if isinstance(generated, int) and generated >= 0 else -1
        tokens = self._tokens(reply, slice(1, end or None))
        if not tokens:
            raise self._no_prompt_scores()
        return tokens

    def _tokens(self, reply: Json, wanted: slice) -> list[_Token]:
        listing = dig(reply, "choices", 0, "logprobs")
        scores = dig(listing, "token_logprobs")
        if not isinstance(scores, list):
            raise self._no_prompt_scores()
        places = range(len(scores))[wanted]
        if not all(isinstance(scores[at], int | float) for at in places):
            raise QwsyncError(f"{self.url} left tokens without a score, so it can't be used.")
        return [_Token(dig(listing, "tokens", at), scores[at]) for at in places]

    def _no_prompt_scores(self) -> QwsyncError:
        return QwsyncError(
            f"{self.url} gives no scores for a prompt's tokens, as is the case with llama-server "
            "and transformers serve. Use vLLM or llama-cpp-python, or leave out --base-url to "
            "load the model itself."
        )
