"""Say what a job is doing. The command line watches and draws it; the API alone shows nothing."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol, TypeVar

_Item = TypeVar("_Item")


@dataclass(eq=False)
class Activity:
    doing: str
    done: int = 0
    total: int | None = None

    def reach(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Watcher(Protocol):
    steps: list[Activity]  # the innermost is last

    def paused(self, note: str) -> AbstractContextManager[None]: ...


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def working(doing: str, total: int | None = None) -> Iterator[Activity]:
    """Name what a block or a function does. Counting in the step is cheap, and optional."""
    watcher, step = WATCHER.get(), Activity(doing, total=total)
    steps = watcher.steps if watcher else []
    steps.append(step)
    try:
        yield step
    finally:
        steps.remove(step)


def one_by_one(doing: str, items: Collection[_Item]) -> Iterator[_Item]:
    with working(doing, len(items)) as step:
        for item in items:
            yield item
            step.done += 1


def paused(note: str = "") -> AbstractContextManager[None]:
    """Leave the terminal to whoever prints or asks in the block.

    A short `note` stands there meanwhile, and a prompt writes over it.
    """
    watcher = WATCHER.get()
    return watcher.paused(note) if watcher else nullcontext()
