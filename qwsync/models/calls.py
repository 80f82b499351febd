"""A run's calls to its judges: from the cache where possible, and all counted."""

import json
import threading
from dataclasses import dataclass

from qwsync.models.budget import Budget, Spending
from qwsync.models.cache import Cache
from qwsync.models.chat import Prompt
from qwsync.models.http import CallError, Json
from qwsync.models.judge import Judge
from qwsync.models.schema import MalformedError, parse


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
            return self._stored(key, prompt) or self._fresh(judge, prompt, key)
        finally:
            with self._changed:
                self._under_way.remove(key)
                self._changed.notify_all()

    def _stored(self, key: str, prompt: Prompt) -> Json | None:
        try:
            reply = parse(self.cache.reply(key) or "", prompt.schema)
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
