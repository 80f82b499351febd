"""A chat model that gives a valid reply within a budget, from the cache where possible."""

import json
import re
import threading
from collections import Counter
from dataclasses import dataclass

from qwsync.config import JudgeSettings
from qwsync.screens.models.cache import Cache, request_key
from qwsync.screens.models.chat import (
    BYTES_EXPECTED_PER_TOKEN,
    Anthropic,
    MalformedError,
    OpenAI,
    Prompt,
    Provider,
    Reply,
    Usage,
    parse,
)
from qwsync.screens.models.http import (
    RETRIES,
    CallError,
    Json,
    RejectedError,
    StopError,
    TransientError,
    with_retries,
)


class CapError(StopError):
    """The next call could pass a cap."""


@dataclass
class Spending:
    calls: int = 0  # requests, each retry included
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0.0
    without_usage: int = 0  # replies that gave no token counts

    def add(self, usage: Usage, cost: float) -> None:
        self.tokens_in += usage.tokens_in
        self.tokens_out += usage.tokens_out
        self.cost += cost


class Budget:
    """Every request is reserved before it is sent and settled after, from any thread."""

    def __init__(self, max_calls: int | None = None, max_cost: float | None = None) -> None:
        self.spent = Spending()
        self.stopped_by: StopError | None = None
        self._max_calls = max_calls
        self._max_cost = max_cost
        self._in_flight: list[float] = []  # the worst case of each
        self._unknown_cost = 0.0  # the worst case of requests whose price we never learnt
        self._changed = threading.Condition()

    def reserve(self, worst_cost: float) -> None:
        with self._changed:
            # Most calls cost far less than their worst case, so room may come free.
            self._changed.wait_for(
                lambda: self.stopped_by or self._has_room(worst_cost) or not self._in_flight
            )
            if self._max_calls is not None and self.spent.calls >= self._max_calls:
                self.stop(CapError(f"The run reached --max-calls {self._max_calls}."))
            if not self._has_room(worst_cost):
                self.stop(CapError(f"The next call could pass --max-cost {self._max_cost:g}."))
            if self.stopped_by:
                raise StopError(*self.stopped_by.args)
            self.spent.calls += 1
            self._in_flight.append(worst_cost)

    def settle(self, worst_cost: float, usage: Usage | None, cost: float) -> None:
        """After a reply. One with no usage holds its worst case against the cap."""
        with self._changed:
            if usage:
                self.spent.add(usage, cost)
            else:
                self.spent.without_usage += 1
            self.release(worst_cost, maybe_billed=usage is None)

    def release(self, worst_cost: float, maybe_billed: bool) -> None:
        with self._changed:
            self._in_flight.remove(worst_cost)
            self._unknown_cost += worst_cost if maybe_billed else 0
            self._changed.notify_all()

    def stop(self, why: StopError) -> None:
        """Let no further request out. The first reason stands."""
        with self._changed:
            self.stopped_by = self.stopped_by or why
            self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        """Sleep, but no longer than the run lasts."""
        with self._changed:
            self._changed.wait_for(lambda: self.stopped_by, seconds)

    def _has_room(self, worst_cost: float) -> bool:
        held = self.spent.cost + self._unknown_cost + sum(self._in_flight)
        return self._max_cost is None or held + worst_cost <= self._max_cost


THINKING_TOKENS = 2048  # a reasoning model's thoughts count toward its limit
TOKENS_ALLOWED_PER_REASON = 128
TOKENS_EXPECTED_PER_REASON = 45
HIDDEN_PROMPT_TOKENS = 512  # that a provider may add: a chat template, words on the schema
OUTAGE_CALLS = 20  # in a row that used up their retries
REJECTED_CALLS = 3  # of one kind in a row
_ABOUT_THE_SCHEMA = re.compile(
    r"response[ _]format|output_config|schema|grammar|structured output", re.IGNORECASE
)


class Judge:
    def __init__(self, settings: JudgeSettings) -> None:
        self.settings = settings
        self._provider: Provider = (
            Anthropic(settings) if settings.provider == "anthropic" else OpenAI(settings)
        )
        self.url = self._provider.url
        self.endpoint = self._provider.endpoint(self.url)
        self._sends_schema = settings.send_schema
        self._rejected_in_a_row: Counter[str] = Counter()  # by the kind of prompt
        self._unanswered_in_a_row = 0

    @property
    def is_priced(self) -> bool:
        return self.settings.price_in is not None

    def require_key(self) -> None:
        self._provider.require_key()

    def body(self, prompt: Prompt) -> Json:
        return self._provider.body(prompt, self._token_limit(prompt))

    def cache_key(self, prompt: Prompt) -> str:
        """The same with and without a schema, since every reply is checked against it here."""
        return request_key(self.url, self.body(prompt))

    def expected_usage(self, prompt: Prompt) -> Usage:
        tokens_in = _size(self.body(prompt)) // BYTES_EXPECTED_PER_TOKEN
        return Usage(tokens_in, TOKENS_EXPECTED_PER_REASON * prompt.reasons)

    def cost(self, usage: Usage) -> float:
        price_in, price_out = self.settings.price_in or 0, self.settings.price_out or 0
        return (usage.tokens_in * price_in + usage.tokens_out * price_out) / 1_000_000

    def ask(self, prompt: Prompt, budget: Budget) -> Json:
        """Raises CallError for this prompt, or StopError for the whole run."""
        token_limit = self._token_limit(prompt)
        for _ in range(2):
            reply = self._send(prompt, token_limit, budget)
            if reply.ending == "refused":
                raise CallError("The judge refused to answer.")
            if reply.ending == "cut_off":
                problem = f"cut off, at a limit of {token_limit:,} tokens"
                token_limit *= 2
            elif reply.ending == "malformed":
                problem = "malformed: the server could not hold it to the schema"
            else:
                try:
                    return parse(reply.text, prompt.schema)
                except MalformedError as error:
                    problem = f"malformed: {error}"
        raise CallError(f"The judge was asked twice, and its second reply was {problem}.")

    def _token_limit(self, prompt: Prompt) -> int:
        usual = THINKING_TOKENS + TOKENS_ALLOWED_PER_REASON * prompt.reasons
        return self.settings.max_tokens or usual

    def _send(self, prompt: Prompt, token_limit: int, budget: Budget) -> Reply:
        body, has_schema = self._provider.body(prompt, token_limit), self._sends_schema
        if not has_schema:
            del body[self._provider.SCHEMA_FIELD]
        # No token is shorter than a byte.
        worst_cost = self.cost(Usage(_size(body) + HIDDEN_PROMPT_TOKENS, token_limit))
        try:
            reply = with_retries(lambda: self._send_once(body, worst_cost, budget), budget.pause)
        except RejectedError as error:
            if has_schema and _ABOUT_THE_SCHEMA.search(str(error)):
                self._sends_schema = False  # the instructions state the shape too
                return self._send(prompt, token_limit, budget)
            self._rejected_in_a_row[prompt.name] += 1
            if self._rejected_in_a_row[prompt.name] < REJECTED_CALLS:
                raise
            advice = ", and try send_schema = false" if has_schema else ""
            raise StopError(
                f"{error} It refused {REJECTED_CALLS} such requests in a row. "
                f"Check the judge's settings in qwsync.toml{advice}."
            ) from None
        except TransientError as error:
            self._unanswered_in_a_row += 1
            problem = f"{error} It was tried {RETRIES + 1} times."
            if not self.endpoint.has_answered or self._unanswered_in_a_row >= OUTAGE_CALLS:
                raise StopError(
                    f"{problem} Check that the server is up, and its rate limits."
                ) from None
            raise CallError(problem) from None
        self._unanswered_in_a_row = self._rejected_in_a_row[prompt.name] = 0
        return reply

    def _send_once(self, body: Json, worst_cost: float, budget: Budget) -> Reply:
        budget.reserve(worst_cost)
        try:
            reply = self._provider.read(self.endpoint.post_once(body))
        except BaseException as error:
            if isinstance(error, StopError):
                budget.stop(error)
            budget.release(worst_cost, isinstance(error, CallError) and error.maybe_billed)
            raise
        budget.settle(worst_cost, reply.usage, self.cost(reply.usage) if reply.usage else 0)
        return reply


def _size(body: Json) -> int:
    return len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))


@dataclass(frozen=True)
class NoReply:
    reason: str


class Calls:
    def __init__(self, cache: Cache, budget: Budget) -> None:
        self.cache = cache
        self.budget = budget
        self.cached = 0
        self.answered = 0  # by a judge, in this run
        self.errors = 0
        self._under_way: set[str] = set()
        self._changed = threading.Condition()

    def ask(self, judge: Judge, prompt: Prompt) -> Json | NoReply:
        """Raises StopError once the run is over, unless the cache has the reply."""
        key = judge.cache_key(prompt)
        with self._changed:
            # Equal requests take turns, so that the later one finds the reply in the cache.
            self._changed.wait_for(lambda: key not in self._under_way)
            self._under_way.add(key)
        try:
            return self.stored(judge, prompt) or self._fresh(judge, prompt, key)
        finally:
            with self._changed:
                self._under_way.remove(key)
                self._changed.notify_all()

    def stored(self, judge: Judge, prompt: Prompt) -> Json | None:
        try:
            reply = parse(self.cache.reply(judge.cache_key(prompt)) or "", prompt.schema)
        except MalformedError:
            return None
        with self._changed:
            self.cached += 1
        return reply

    def _fresh(self, judge: Judge, prompt: Prompt, key: str) -> Json | NoReply:
        try:
            reply = judge.ask(prompt, self.budget)
        except CallError as error:
            with self._changed:
                self.errors += 1
            return NoReply(str(error))
        self.cache.store_reply(key, json.dumps(reply))
        with self._changed:
            self.answered += 1
        return reply


class DryCalls(Calls):
    """Sends nothing, and adds up what it would send. For one thread."""

    def __init__(self, cache: Cache) -> None:
        super().__init__(cache, Budget())
        self.estimate = Spending()
        self._counted: set[str] = set()

    def _fresh(self, judge: Judge, prompt: Prompt, key: str) -> NoReply:
        if key not in self._counted:
            self._counted.add(key)
            usage = judge.expected_usage(prompt)
            self.estimate.calls += 1
            self.estimate.add(usage, judge.cost(usage))
        return NoReply("This is a dry run.")
