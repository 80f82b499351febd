"""What the charts draw: horizontal bars, in percent of the width that they are given.

Labels are HTML beside the bars, so a chart fits any screen without shrinking its text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from qwsync.audit.inventory import FileRow, Relation
from qwsync.audit.report import AuditReport, CapacityChange, Deltas, MetricChange
from qwsync.core.rules import rules_by_area
from qwsync.screens.offline import Contrast

_THINNEST = 0.6  # percent; anything above zero must be visible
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


@dataclass(frozen=True)
class FileBar:
    file: FileRow
    bar: Bar


@dataclass(frozen=True)
class Overlap:
    """Files laid one above the other, so that the stems they share line up."""

    kind: str
    shared: int
    files: list[FileBar]


@dataclass(frozen=True)
class CorpusCharts:
    bench_only: int
    both: int
    files_only: int
    whole: Bar
    files: list[FileBar]
    overlaps: list[Overlap]


def corpus_charts(report: AuditReport) -> CorpusCharts | None:
    local, both, bench_only = (
        report.metrics.get(key) for key in ("local.distinct", "local.on_bench", "bench.not_local")
    )
    if not (isinstance(local, int) and isinstance(both, int) and isinstance(bench_only, int)):
        return None
    parts = [("deep", bench_only), ("main", both), ("rest", local - both)]
    originals = [file for file in report.files if not file.identical_to]
    originals.sort(key=lambda file: (-(file.on_bench or 0), -file.unique))
    by_path = {file.path: file for file in originals}
    overlaps = [one for relation in report.relations for one in _overlaps(relation, by_path)]
    return CorpusCharts(
        bench_only=bench_only,
        both=both,
        files_only=local - both,
        whole=stacked(parts, local + bench_only),
        files=[_against_bench(file) for file in originals],
        overlaps=sorted(overlaps, key=lambda overlap: -overlap.shared),
    )


def _against_bench(file: FileRow) -> FileBar:
    shared = file.on_bench or 0
    return FileBar(file, stacked([("main", shared), ("rest", file.unique - shared)], file.unique))


def _overlaps(relation: Relation, by_path: dict[str, FileRow]) -> Iterator[Overlap]:
    """A chain is drawn step by step: its own figure is only what its smallest file holds."""
    files = [by_path[path] for path in relation.files]
    if relation.kind == "subset_chain":
        for inner, outer in pairwise(files):
            yield _overlap(relation.kind, inner.unique, [inner, outer])
    elif len(files) > 1:
        yield _overlap(relation.kind, relation.shared, files)


def _overlap(kind: str, shared: int, files: list[FileRow]) -> Overlap:
    """The first file's own stems lie left of the shared ones, and the others' to the right."""
    first, *others = files
    left = first.unique - shared
    scale = left + max(file.unique for file in others)
    bars = [FileBar(first, stacked([("rest", left), ("shared", shared)], scale))]
    for file in others:
        parts = [("shared", shared), ("rest", file.unique - shared)]
        bars.append(FileBar(file, stacked(parts, scale, start=left)))
    return Overlap(kind, shared, bars)


@dataclass(frozen=True)
class ContrastRow:
    contrast: Contrast
    bars: list[Bar]  # the wrong choices, then the key


@dataclass(frozen=True)
class ScreenCharts:
    verdict: str | None
    by_language: dict[str | None, list[ContrastRow]]
    flaws: list[Count]


def screen_charts(report: AuditReport) -> ScreenCharts | None:
    keys = [*report.metrics, *report.not_evaluated]
    if not report.contrasts and not any(key.startswith(("leak.", "flaw.")) for key in keys):
        return None
    by_language: dict[str | None, list[ContrastRow]] = {}
    for contrast in report.contrasts:
        row = ContrastRow(contrast, compared(contrast.wrong, contrast.key))
        by_language.setdefault(contrast.lang, []).append(row)
    return ScreenCharts(_leak_verdict(report), by_language, _flaws(report))


def _leak_verdict(report: AuditReport) -> str | None:
    """A guesser far above chance is not `ok`, though it had too few questions to prove a leak."""
    from qwsync.screens.leaks.randomisation import MIN_EDGE  # loads numpy

    verdict, score, chance = (
        report.metrics.get(f"leak.{key}") for key in ("verdict", "guesser.score", "chance")
    )
    edge = score - chance if isinstance(score, float) and isinstance(chance, float) else 0
    if verdict == "ok" and edge >= MIN_EDGE:
        return "unsure"
    return None if verdict is None else str(verdict)


def _flaws(report: AuditReport) -> list[Count]:
    found = []
    for rule in rules_by_area()["flaws"].values():
        flagged = report.metrics.get(f"flaw.{rule.id}")
        if isinstance(flagged, int) and flagged and not rule.is_style:
            found.append((rule.what, flagged))
    return counts(sorted(found, key=lambda flaw: -flaw[1]))
