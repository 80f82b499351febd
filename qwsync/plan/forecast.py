"""What an audit will show after a plan, found by auditing the bench as it will be."""

from dataclasses import dataclass

from qwsync.audit.sections import measure_stock
from qwsync.audit.sufficiency import SubjectStanding
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.report import Metric, Results, Value
from qwsync.plan.imports import Proposal
from qwsync.plan.simulate import as_published, simulate

# Only the plugin itself can tell.
_NOT_FORECAST = ("suff.capacity_disagreements",)


class SubjectChange(Value):
    """A subject's capacity now, after the plan, and once the plan's drafts are published too."""

    slug: str
    before: int
    after: int
    if_published: int
    playable_before: bool
    playable_after: bool
    playable_if_published: bool


@dataclass(frozen=True)
class Stock:
    metrics: dict[str, Metric]
    not_evaluated: dict[str, str]
    standings: dict[str, SubjectStanding]


@dataclass(frozen=True)
class Forecast:
    before: Stock
    after: Stock
    if_published: Stock | None  # None where there are no drafts to publish

    def changed_subjects(self) -> list[SubjectChange]:
        changes = []
        for slug, after in self.after.standings.items():
            before = self.before.standings.get(slug)
            published = (self.if_published or self.after).standings[slug]
            capacity = before.capacity if before else 0
            if capacity != after.capacity or capacity != published.capacity:
                change = SubjectChange(
                    slug=slug,
                    before=capacity,
                    after=after.capacity,
                    if_published=published.capacity,
                    playable_before=before is not None and before.playable,
                    playable_after=after.playable,
                    playable_if_published=published.playable,
                )
                changes.append(change)
        return changes


def make_forecast(bench: Bench, proposal: Proposal, request: Request, plugin: Plugin) -> Forecast:
    writes, terms = proposal.writes, proposal.new_subjects
    after = _stock(simulate(bench, writes, terms, plugin), request, plugin)
    if_published = None
    has_drafts = any(
        step.action == "create" and step.after and step.after.status == "draft" for step in writes
    )
    if has_drafts or proposal.waiting:
        published = [as_published(step) if step.action == "create" else step for step in writes]
        later = simulate(bench, published + proposal.waiting, terms, plugin)
        if_published = _stock(later, request, plugin)
    return Forecast(_stock(bench, request, plugin), after, if_published)


def _stock(bench: Bench, request: Request, plugin: Plugin) -> Stock:
    results = Results()
    standings = measure_stock(bench, request, plugin, results)
    for key in _NOT_FORECAST:
        results.metrics.pop(key, None)
        results.not_evaluated.pop(key, None)
    return Stock(results.metrics, results.not_evaluated, {one.slug: one for one in standings})
