"""The geometry of every chart: horizontal bars, in percent of the width that they are given.

Labels are HTML beside the bars, so a chart fits any screen without shrinking its text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

_THINNEST = 0.6  # percent; anything above zero must be visible


@dataclass(frozen=True)
class Segment:
    kind: str  # its CSS class
    x: float
    width: float


@dataclass(frozen=True)
class Bar:
    segments: tuple[Segment, ...]
    line: float | None = None  # where the playable line crosses
    overflows: bool = False


@dataclass(frozen=True)
class Count:
    """A row of a plain bar chart."""

    label: str
    value: int
    bar: Bar


def stacked(
    parts: Sequence[tuple[str, float]], scale: float, start: float = 0, line: float | None = None
) -> Bar:
    """Each (kind, value) in turn, from `start`. The full width stands for `scale`."""
    segments = []
    end = start
    for kind, value in parts:
        if value > 0 and end < scale:
            x = min(_percent(end, scale), 100 - _THINNEST)
            width = max(_percent(end + value, scale) - x, _THINNEST)
            segments.append(Segment(kind, x, round(width, 1)))
        end += max(value, 0)
    return Bar(tuple(segments), None if line is None else _percent(line, scale), end > scale)


def counts(values: Sequence[tuple[str, int]]) -> list[Count]:
    scale = max((value for _, value in values), default=0)
    return [Count(label, value, stacked([("main", value)], scale)) for label, value in values]


def compared(first: float, second: float, scale: float = 0, line: float | None = None) -> list[Bar]:
    """A grey bar to compare with, then the one that matters."""
    scale = max(scale, first, second)
    return [
        stacked([("rest", first)], scale, line=line),
        stacked([("main", second)], scale, line=line),
    ]


def _percent(value: float, scale: float) -> float:
    return round(100 * min(value / scale, 1), 1) if scale > 0 else 0
