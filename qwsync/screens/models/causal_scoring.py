"""What local and served models share: scoring orders of examples, in windows where need be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from qwsync.core.errors import QwsyncError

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
class Window:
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

    def windows(self, length: int, uncounted: int) -> list[Window]:
        """They count each token once, except for the first `uncounted`."""
        windows = [Window(0, uncounted, min(self.context, length))]
        while (last := windows[-1]).end < length:
            start = last.start + self.stride
            windows.append(Window(start, last.end, min(start + self.context, length)))
        return windows
