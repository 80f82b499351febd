"""What an audit will show after a plan, found by auditing the bench as it will be."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from operator import attrgetter

from qwsync.audit.conformance import measure_conformance
from qwsync.audit.duplicates import group_by_fingerprint, measure_duplicates
from qwsync.audit.sections import measure_stock
from qwsync.audit.sufficiency import SubjectStanding, require_language
from qwsync.config import Config
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, IndexRow, PluginAnswers, PluginTables, in_name_order
from qwsync.core.capacity import Request
from qwsync.core.marks import import_mark
from qwsync.core.report import Finding, Metric, Results, Value
from qwsync.core.rules.matching import NEAR
from qwsync.core.rules.plans import FINDING_GROWS
from qwsync.core.validator import violations
from qwsync.core.words import counted
from qwsync.decisions import Decisions
from qwsync.match.keys import stems_alike
from qwsync.match.pairs import MOST_COMPARED_IN_PASSING
from qwsync.plan.changes import Change, CreateQuestion, EditQuestion, WorkingCopy
from qwsync.plan.history import is_rolled_back

# Only the plugin itself can tell.
_NOT_FORECAST = ("suff.capacity_disagreements",)


class SubjectOutlook(Value):
    """A subject's capacity now, after the plan, and once the plan's drafts are published too."""

    slug: str
    before: int
    after: int
    if_published: int
    playable_before: bool
    playable_after: bool
    playable_if_published: bool


@dataclass(frozen=True)
class BenchFigures:
    metrics: dict[str, Metric]
    not_evaluated: dict[str, str]
    standings: dict[int, SubjectStanding]  # by term ID
    findings: list[Finding]  # of single questions, only where the plan affects them


@dataclass(frozen=True)
class Forecast:
    before: BenchFigures
    after: BenchFigures
    if_published: BenchFigures | None  # None where there are no drafts to publish

    def changed_subjects(self) -> list[SubjectOutlook]:
        stocks = (self.before, self.after, self.if_published or self.after)
        outlooks = []
        for term_id, named in (self.before.standings | self.after.standings).items():
            standings = [stock.standings.get(term_id) for stock in stocks]
            before, after, published = (one.capacity if one else 0 for one in standings)
            playable = [one is not None and one.playable for one in standings]
            if not before == after == published:
                outlook = SubjectOutlook(
                    slug=named.slug,
                    before=before,
                    after=after,
                    if_published=published,
                    playable_before=playable[0],
                    playable_after=playable[1],
                    playable_if_published=playable[2],
                )
                outlooks.append(outlook)
        order = {one.slug: at for at, one in enumerate(self.after.standings.values())}
        return sorted(outlooks, key=lambda outlook: order.get(outlook.slug, len(order)))

    def growing_findings(self) -> list[Finding]:
        """One for each rule under which the audit will name more than it does now, or others."""
        before, after = (_refs_by_rule(stock.findings) for stock in (self.before, self.after))
        findings = []
        for rule, refs in after.items():
            now = before.get(rule)
            if now is None or refs - now:
                new = counted(len(refs - (now or set())), "new case")
                growth = f"{rule} gains {new}" if refs else f"{rule} appears"
                findings.append(FINDING_GROWS.finding(f"In the audit, {growth}."))
        return findings


def _refs_by_rule(findings: list[Finding]) -> dict[str, set[str]]:
    refs: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        refs[finding.rule].update(finding.refs)
    return dict(refs)


def make_forecast(
    bench: Bench,
    changes: Sequence[Change],
    waiting: Sequence[Change],
    request: Request,
    config: Config,
    decisions: Decisions,
) -> Forecast:
    """`waiting` would publish the drafts of earlier plans."""
    plugin = config.plugin
    benches = [replace(bench, plugin=PluginAnswers()), simulate(bench, changes, plugin)]
    drafts = [
        one for one in changes if isinstance(one, CreateQuestion) and one.after.status == "draft"
    ]
    if drafts or waiting:
        benches.append(simulate(bench, [*map(_published, changes), *waiting], plugin))
    require_language(benches[-1], request, plugin)
    before, after, *published = (_stock(one, request, plugin) for one in benches)
    if changes:
        near = _may_make_near_pairs(changes)
        if near and len(bench.posts) > MOST_COMPARED_IN_PASSING:
            near = False
            after.not_evaluated["match.near"] = "near pairs are not forecast on so large a bench"
        touched, compared = _affected(*benches[:2])

        def pairs_in(one: Bench, near: bool) -> list[Finding]:
            alike, results = one if near else one.narrowed_to(compared), Results()
            groups = group_by_fingerprint(alike, config.fingerprint)
            measure_duplicates(alike, groups, near, decisions, results)
            return results.findings

        # The search for near pairs is slow, so it is repeated only if an edit is in one.
        later = pairs_in(benches[1], near)
        paired = {ref for finding in later if finding.rule == NEAR.id for ref in finding.refs}
        if near and paired.isdisjoint(map(str, touched)):
            near, later = False, pairs_in(benches[1], False)
        found = pairs_in(benches[0], near), later
        for stock, one, pairs in zip((before, after), benches, found, strict=False):
            measure_conformance(one.narrowed_to(touched), plugin, Results(findings=stock.findings))
            stock.findings.extend(pairs)
    return Forecast(before, after, published[0] if published else None)


def _may_make_near_pairs(changes: Sequence[Change]) -> bool:
    """A new question that is near another is held, so only an edit can make such a pair."""
    edits = (one for one in changes if isinstance(one, EditQuestion))
    return any(one.goes_live or {"stem", "choices", "lang"} & set(one.names) for one in edits)


def _affected(before: Bench, after: Bench) -> tuple[set[int], set[int]]:
    """The posts that change, and those whose duplicates and conflicts may change with them."""
    earlier = {post.id: post for post in before.posts}
    touched = [post for post in after.posts if post is not earlier.get(post.id)]
    compared = attrgetter("status", "stem", "choices", "correct_idx", "lang")
    recast = {
        post.id: post.stem
        for post in touched
        if post.id not in earlier or compared(post) != compared(earlier[post.id])
    }
    stems = chain(((post.id, post.stem) for post in before.posts), recast.items())
    return {post.id for post in touched}, stems_alike(stems, recast) if recast else set()


def _published(change: Change) -> Change:
    if isinstance(change, CreateQuestion):
        return replace(change, after=replace(change.after, status="publish"))
    return change


def _stock(bench: Bench, request: Request, plugin: Plugin) -> BenchFigures:
    results = Results()
    standings = {one.id: one for one in measure_stock(bench, request, plugin, results)}
    for key in _NOT_FORECAST:
        results.metrics.pop(key, None)
        results.not_evaluated.pop(key, None)
    return BenchFigures(results.metrics, results.not_evaluated, standings, results.findings)


def simulate(bench: Bench, changes: Iterable[Change], plugin: Plugin) -> Bench:
    """The bench as it will be, but for qwsync's marks."""
    trashed = ((import_mark(post.guid), post) for post in filter(is_rolled_back, bench.posts))
    copy = WorkingCopy(
        posts={post.id: post for post in bench.posts},
        subjects={subject.slug: subject for subject in bench.subjects},
        free_post_ids=count(_highest_id(bench) + 1),
        free_term_ids=count(max(bench.slug_by_id, default=0) + 1),
        rolled_back={mark.key: post.id for mark, post in trashed if mark},
        holds_slugs=bench.tables is not None and bench.tables.holds_slugs,
    )
    for change in changes:
        change.try_on(copy)
    return replace(
        bench,
        origin=replace(bench.origin, recount=None),
        posts=list(copy.posts.values()),
        subjects=in_name_order(copy.subjects.values()),
        tables=bench.tables and _indexed(bench, bench.tables, copy, plugin),
        plugin=PluginAnswers(),
    )


def _highest_id(bench: Bench) -> int:
    """A new post must not take the ID of an index row whose post is gone."""
    ids = [post.id for post in bench.posts]
    if bench.tables:
        ids += [row.question_id for row in bench.tables.index]
        ids += [question_id for question_id, _ in bench.tables.subject_rows]
    return max(ids, default=0)


def _indexed(bench: Bench, tables: PluginTables, copy: WorkingCopy, plugin: Plugin) -> PluginTables:
    """Saving a post replaces its rows, and only a published one has any."""
    deleted = bench.slug_by_id.keys() - {subject.id for subject in copy.subjects.values()}
    index = [row for row in tables.index if row.question_id not in copy.saved]
    subject_rows = [
        row for row in tables.subject_rows if row[0] not in copy.saved and row[1] not in deleted
    ]
    for post in (copy.posts[post_id] for post_id in sorted(copy.saved)):
        if post.status == "publish":
            difficulty = post.difficulties[0] if post.difficulties else ""
            valid = not violations(post, plugin)
            index.append(IndexRow(post.id, post.lang or "", difficulty, post.type or "", valid))
            subject_rows += [(post.id, term_id) for term_id in post.subject_ids]
    return PluginTables(index, subject_rows, tables.holds_slugs)
