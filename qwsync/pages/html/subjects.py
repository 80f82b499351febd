"""Subjects on a page: their names, the tree in every language, and the charts of their pools."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from qwsync.audit.languages import Gain
from qwsync.audit.report import AuditReport
from qwsync.audit.sufficiency import SubjectStanding, nearest_to_playable
from qwsync.core.capacity import PROGRESSIVE, Pool, Request
from qwsync.pages.escape import terminal
from qwsync.pages.html.charts import Bar, Count, counts, stacked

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
# These messages quote no question, and have a slug after "subject" or before a bracket.
_NAME_SUBJECTS = ("thin_pool", "probe_subject", "capacity_disagreement", "playable_lost", "leak_")
_SLUG_IN_MESSAGE = re.compile(r"(?<=[Ss]ubject )[\w%-]+|(?<![\w%-])[\w%-]+(?= \()")


class SubjectNames:
    """What a page calls a subject: its name, with the slug only where two share a name."""

    def __init__(self, subjects: Iterable[SubjectStanding]) -> None:
        names = {one.slug: one.name.strip() or one.slug for one in subjects}
        uses = Counter(names.values())
        self._labels = {
            slug: name if uses[name] == 1 else f"{name} ({slug})" for slug, name in names.items()
        }

    def of(self, slug: str) -> str:
        return self._labels.get(slug, slug)

    def all_of(self, slugs: Iterable[str]) -> list[str]:
        return [self.of(slug) for slug in slugs]

    def in_message(self, rule_id: str, message: str) -> str:
        if not rule_id.startswith(_NAME_SUBJECTS):
            return message
        return _SLUG_IN_MESSAGE.sub(lambda found: self.of(found[0]), message)


class Need(NamedTuple):
    """A kind of question, and how many of them a quiz takes."""

    kind: str
    size: int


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
        return ", ".join(f"{one.lacks:,} {one.kind}" for one in self.gauges if one.lacks)


class TreeRow(NamedTuple):
    """A subject as subjects.js reads it."""

    id: int
    label: str
    slug: str
    parent: int | None
    disabled: bool


class Translation(NamedTuple):
    """What makes subjects playable in a language. It is an estimate."""

    from_lang: str
    questions: int
    term_ids: list[int]


@dataclass(frozen=True)
class LanguageStock:
    lang: str
    questions: int  # published
    playable: int
    by_roll_up: int  # how many more would be playable
    translation: Translation | None
    # By term ID, for subjects with a question: what it has of each need, then the same rolled up.
    stock: dict[int, tuple[list[int], list[int]]]

    @property
    def for_script(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True)
class SubjectCharts:
    needs: list[Need]
    nearest: list[SubjectRow]
    playable: list[SubjectRow]
    every: list[SubjectRow]
    tree: list[TreeRow]
    languages: list[LanguageStock]  # the request's, then the largest
    pool_sizes: list[Count]
    largest_pools: list[Count]


def subject_charts(report: AuditReport, names: SubjectNames) -> SubjectCharts:
    request = report.method.request
    needs = _needs(request)
    rows = {
        one.id: SubjectRow(names.of(one.slug), one, _gauges(one, needs, request))
        for one in report.subjects
    }
    by_capacity = sorted(report.subjects, key=lambda one: -one.capacity)
    by_pool = sorted(report.subjects, key=lambda one: -one.pool)[:_LARGEST_SHOWN]
    gains = {one.lang.lower(): one.gain for one in report.languages if one.subjects or one.gain}
    # The index can hold a language that no post has.
    langs = dict.fromkeys([request.lang.lower(), *gains, *report.pools.by_language])
    return SubjectCharts(
        needs=needs,
        nearest=[rows[one.id] for one in nearest_to_playable(report.subjects)],
        playable=[rows[one.id] for one in by_capacity if one.playable],
        every=list(rows.values()),
        tree=_tree(report.subjects, names),
        languages=[_language_stock(report, lang, gains.get(lang)) for lang in langs],
        pool_sizes=_pool_sizes(report),
        largest_pools=counts([(names.of(one.slug), one.pool) for one in by_pool if one.pool]),
    )


def _needs(request: Request) -> list[Need]:
    if request.difficulty != PROGRESSIVE:
        return [Need(request.difficulty, request.count)]
    from_nothing = Pool().shortfall(request)
    return [Need("easy", from_nothing.easy), Need("harder", from_nothing.harder)]


def _gauges(subject: SubjectStanding, needs: list[Need], request: Request) -> list[Gauge]:
    progressive = request.difficulty == PROGRESSIVE
    stock = [subject.easy, subject.harder] if progressive else [subject.capacity]
    scale = _SCALE * max(need.size for need in needs)
    kind = "good" if subject.playable else "main"
    gauges = []
    for has, need in zip(stock, needs, strict=True):
        lacks = max(need.size - has, 0)
        bar = stacked([(kind, has), ("gap", lacks)], scale, line=need.size)
        gauges.append(Gauge(need.kind, has, lacks, bar))
    return gauges


def _tree(subjects: list[SubjectStanding], names: SubjectNames) -> list[TreeRow]:
    """A damaged tree can loop. Each loop is cut once, so that its subjects have a top."""
    ids = {one.slug: one.id for one in subjects}
    parents = {one.id: ids.get(one.parent or "") for one in subjects}
    reached_from: dict[int, int] = {}
    for start in parents:
        if start in reached_from:
            continue
        at: int | None = start
        while at is not None and at not in reached_from:
            reached_from[at], at = start, parents[at]
        if at is not None and reached_from[at] == start:
            parents[at] = None
    return [
        TreeRow(
            one.id, terminal(names.of(one.slug)), terminal(one.slug), parents[one.id], one.disabled
        )
        for one in subjects
    ]


def _language_stock(report: AuditReport, lang: str, gain: Gain | None) -> LanguageStock:
    request, stock, playable, by_roll_up = report.method.request, {}, 0, 0

    def of_each_need(pool: Pool) -> list[int]:
        is_progressive = request.difficulty == PROGRESSIVE
        return [pool.easy, pool.harder] if is_progressive else [pool.capacity(request)]

    for subject in report.subjects:
        own, rolled_up = (report.pools.of(subject.id, lang, up) for up in (False, True))
        if rolled_up.size:
            stock[subject.id] = (of_each_need(own), of_each_need(rolled_up))
        if not subject.disabled and not own.shortfall(request).total:
            playable += 1
        elif not subject.disabled and not rolled_up.shortfall(request).total:
            by_roll_up += 1
    translation = None
    if gain:
        slugs = set(gain.subjects)
        term_ids = [one.id for one in report.subjects if one.slug in slugs]
        translation = Translation(terminal(gain.from_lang), gain.questions, term_ids)
    questions = sum(one.questions for one in report.languages if one.lang.lower() == lang)
    return LanguageStock(terminal(lang), questions, playable, by_roll_up, translation, stock)


def _pool_sizes(report: AuditReport) -> list[Count]:
    """A size that was not evaluated has no bar."""
    found = {label: report.metrics.get(f"subject.hist.{key}") for key, label in _POOL_SIZES.items()}
    return counts([(label, value) for label, value in found.items() if isinstance(value, int)])
