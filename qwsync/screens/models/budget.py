"""What a run has spent, and the caps that it may not pass."""

import threading
from dataclasses import dataclass

from qwsync.screens.models.chat import Usage
from qwsync.screens.models.http import StopError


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
