"""The charts of what changed since the baseline."""

from dataclasses import dataclass

from qwsync.audit.report import CapacityChange, Deltas, MetricChange
from qwsync.pages.html.bars import Bar, compared

# The figures that a site's owner asks about, in the order shown. Any other goes by its key.
_LABELS = {
    "suff.subjects_can_satisfy": "Playable subjects",
    "conformance.published": "Published questions",
    "conformance.draft": "Drafts",
    "conformance.invalid_questions": "Invalid questions",
    "conformance.empty_explanation": "Empty explanations",
    "dup.groups_total": "Repeated stems",
    "suff.any_capacity": "Capacity of all subjects together",
    "suff.zero_capacity": "Subjects with no capacity",
    "subject.terms": "Subjects",
    "local.distinct": "Stems in the files",
    "local.on_bench": "Stems of the files on the bench",
}


@dataclass(frozen=True)
class Move:
    label: str
    then: int
    now: int
    bars: list[Bar]


@dataclass(frozen=True)
class ChangeCharts:
    figures: list[Move]
    capacities: list[Move]


def change_charts(deltas: Deltas, quiz_length: int) -> ChangeCharts:
    by_key = {change.key: change for change in deltas.changes}
    figures = [_figure(label, by_key[key]) for key, label in _LABELS.items() if key in by_key]
    return ChangeCharts(
        [move for move in figures if move], _capacities(deltas.capacities, quiz_length)
    )


def _figure(label: str, change: MetricChange) -> Move | None:
    if isinstance(change.then, int) and isinstance(change.now, int):
        return Move(label, change.then, change.now, compared(change.then, change.now))
    return None


def _capacities(changes: list[CapacityChange], quiz_length: int) -> list[Move]:
    """Subjects that crossed the playable line come first, then the largest moves."""

    def rank(change: CapacityChange) -> tuple[bool, int]:
        same_side = (change.then >= quiz_length) == (change.now >= quiz_length)
        return same_side, -abs(change.now - change.then)

    scale = max([quiz_length * 1.2, *(max(one.then, one.now) for one in changes)])
    return [
        Move(one.slug, one.then, one.now, compared(one.then, one.now, scale, line=quiz_length))
        for one in sorted(changes, key=rank)
    ]
