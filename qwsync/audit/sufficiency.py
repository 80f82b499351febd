"""Sufficiency: which subjects can fill the quiz, and what the others lack."""

from qwsync.audit.state import ONE_POST_TYPE, Pools
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Capacities, Subject
from qwsync.core.capacity import PROGRESSIVE, Request, Shortfall
from qwsync.core.report import NotEvaluated, Results, Value
from qwsync.core.rules import bench as rules
from qwsync.core.words import counted, listed


class SubjectStanding(Value):
    """`easy` and `harder` count the matching pool; `pool` counts all languages."""

    slug: str
    name: str
    pool: int
    easy: int
    harder: int
    capacity: int
    playable: bool
    needs_easy: int
    needs_harder: int

    @property
    def shortfall(self) -> Shortfall:
        return Shortfall(self.needs_easy, self.needs_harder)


def nearest_to_playable(standings: list[SubjectStanding]) -> list[SubjectStanding]:
    """Subjects with a matching question that still fall short, smallest shortfall first."""
    short = [one for one in standings if one.shortfall.total and one.easy + one.harder]
    return sorted(short, key=lambda one: (one.shortfall.total, -one.capacity))


def shortfall_in_words(shortfall: Shortfall, request: Request) -> str:
    harder = "normal or hard" if request.difficulty == PROGRESSIVE else request.difficulty
    parts = ((shortfall.easy, "easy"), (shortfall.harder, harder))
    return ", ".join(f"{number:,} {kind}" for number, kind in parts if number)


def measure_sufficiency(
    bench: Bench, pools: Pools, request: Request, plugin: Plugin, results: Results
) -> list[SubjectStanding]:
    """Return every subject's standing, in name order."""
    standings = [_standing(subject, pools, request, plugin) for subject in bench.subjects]
    playable = [one.slug for one in standings if one.playable]
    thin = [one for one in standings if 0 < one.capacity < request.count]
    any_capacity = pools.any.capacity(request)
    ranked = sorted(standings, key=lambda one: (-one.capacity, -(one.easy + one.harder)))

    results.measure("suff.criteria", str(request))
    results.measure("suff.default_lang", plugin.default_lang)
    results.measure("suff.count_default", plugin.default_count)
    results.measure("suff.subjects_advertised", len(standings))
    results.measure("suff.subjects_can_satisfy", len(playable))
    results.measure("suff.can_satisfy_slugs", playable)
    results.measure("suff.nonempty_but_insufficient", len(thin))
    results.measure("suff.zero_capacity", sum(one.capacity == 0 for one in standings))
    results.measure("suff.any_can_satisfy", any_capacity >= request.count)
    results.measure("suff.any_capacity", any_capacity)
    results.measure("suff.top12_prog_capacity", [[one.slug, one.capacity] for one in ranked[:12]])
    if not bench.origin.has_all_types:
        results.skip(("suff.subjects_advertised", "suff.zero_capacity"), ONE_POST_TYPE)

    quiz = f"a quiz of {request.count} in {request.lang}"
    if thin:
        nearest = [
            f"{one.slug} ({shortfall_in_words(one.shortfall, request)})"
            for one in nearest_to_playable(thin)[:3]
        ]
        message = (
            f"{counted(len(thin), 'subject has', 'subjects have')} questions but can't fill "
            f"{quiz}. Nearest, with what each lacks: {listed(nearest)}."
        )
        results.findings.append(rules.THIN_POOL.finding(message))
    if any_capacity < request.count:
        lacking = shortfall_in_words(pools.any.shortfall(request), request)
        message = f"All subjects together can't fill {quiz}; they lack {lacking}."
        results.findings.append(rules.NO_QUIZ_POSSIBLE.finding(message))
    ours = Capacities(any_capacity, {one.slug: one.capacity for one in standings})
    _compare_with_plugin(bench.plugin.capacities, ours, results)
    return standings


def _standing(subject: Subject, pools: Pools, request: Request, plugin: Plugin) -> SubjectStanding:
    pool = pools.matching[subject.id]
    shortfall = pool.shortfall(request)
    return SubjectStanding(
        slug=subject.slug,
        name=subject.name,
        pool=pools.published[subject.id],
        easy=pool.easy,
        harder=pool.harder,
        capacity=pool.capacity(request),
        playable=shortfall.total == 0 and subject.slug not in plugin.disabled_subjects,
        needs_easy=shortfall.easy,
        needs_harder=shortfall.harder,
    )


def _compare_with_plugin(
    theirs: Capacities | NotEvaluated, ours: Capacities, results: Results
) -> None:
    if isinstance(theirs, NotEvaluated):
        results.measure("suff.capacity_disagreements", theirs)
        return
    compared = [("any", theirs.any, ours.any)]
    compared += [
        (slug, theirs.by_slug[slug], capacity)
        for slug, capacity in ours.by_slug.items()
        if slug in theirs.by_slug
    ]
    differing = [
        f"{slug} (plugin {by_plugin}, qwsync {by_us})"
        for slug, by_plugin, by_us in compared
        if by_plugin != by_us
    ]
    results.measure("suff.capacity_disagreements", len(differing))
    if differing:
        message = f"The plugin works out another capacity for {listed(differing)}."
        results.findings.append(rules.CAPACITY_DISAGREEMENT.finding(message))
