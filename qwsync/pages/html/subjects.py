"""The charts of subjects: each against the playable line, and the sizes of their pools."""

from collections import Counter
from dataclasses import dataclass

from qwsync.audit.report import AuditReport
from qwsync.audit.sufficiency import SubjectStanding, nearest_to_playable
from qwsync.core.capacity import PROGRESSIVE, Pool, Request
from qwsync.pages.html.bars import Bar, Count, counts, stacked

# A bar is cut at this many times the playable line, so that a large pool can't hide a small gap.
_SCALE = 1.6
_POOL_SIZES = {
    "20+": "20 or more",
    "10-19": "10 to 19",
    "5-9": "5 to 9",
    "1-4": "1 to 4",
    "0": "None",
}
_LARGEST_SHOWN = 20


@dataclass(frozen=True)
class Need:
    """A column of the chart: a kind of question, and how many of them a quiz takes."""

    kind: str
    count: int


@dataclass(frozen=True)
class Gauge:
    kind: str
    has: int
    lacks: int
    bar: Bar


@dataclass(frozen=True)
class SubjectRow:
    label: str
    standing: SubjectStanding
    gauges: list[Gauge]

    @property
    def lacking(self) -> str:
        return " and ".join(f"{one.lacks:,} {one.kind}" for one in self.gauges if one.lacks)


@dataclass(frozen=True)
class SubjectCharts:
    needs: list[Need]
    nearest: list[SubjectRow]
    playable: list[SubjectRow]
    others: list[SubjectRow]  # disabled, or without a matching question
    pool_sizes: list[Count]
    largest_pools: list[Count]


def subject_charts(report: AuditReport) -> SubjectCharts:
    request = report.method.request
    needs = _needs(request)
    names = Counter(subject.name for subject in report.subjects)

    def label(subject: SubjectStanding) -> str:
        return subject.name if subject.name.strip() and names[subject.name] == 1 else subject.slug

    def rows(subjects: list[SubjectStanding]) -> list[SubjectRow]:
        return [SubjectRow(label(one), one, _gauges(one, needs, request)) for one in subjects]

    by_capacity = sorted(report.subjects, key=lambda one: -one.capacity)
    by_pool = sorted(report.subjects, key=lambda one: -one.pool)[:_LARGEST_SHOWN]
    nearest = nearest_to_playable(report.subjects)
    near = {id(one) for one in nearest}
    return SubjectCharts(
        needs=needs,
        nearest=rows(nearest),
        playable=rows([one for one in by_capacity if one.playable]),
        others=rows([one for one in by_capacity if not one.playable and id(one) not in near]),
        pool_sizes=_pool_sizes(report),
        largest_pools=counts([(label(one), one.pool) for one in by_pool if one.pool]),
    )


def _needs(request: Request) -> list[Need]:
    if request.difficulty != PROGRESSIVE:
        return [Need(request.difficulty, request.count)]
    from_nothing = Pool().shortfall(request)
    return [Need("easy", from_nothing.easy), Need("harder", from_nothing.harder)]


def _gauges(subject: SubjectStanding, needs: list[Need], request: Request) -> list[Gauge]:
    progressive = request.difficulty == PROGRESSIVE
    stock = [subject.easy, subject.harder] if progressive else [subject.capacity]
    scale = _SCALE * max(need.count for need in needs)
    kind = "good" if subject.playable else "main"
    gauges = []
    for has, need in zip(stock, needs, strict=True):
        lacks = max(need.count - has, 0)
        bar = stacked([(kind, has), ("gap", lacks)], scale, line=need.count)
        gauges.append(Gauge(need.kind, has, lacks, bar))
    return gauges


def _pool_sizes(report: AuditReport) -> list[Count]:
    """A size that was not evaluated has no bar."""
    found = {label: report.metrics.get(f"subject.hist.{key}") for key, label in _POOL_SIZES.items()}
    return counts([(label, value) for label, value in found.items() if isinstance(value, int)])
