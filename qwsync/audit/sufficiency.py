"""Sufficiency: which subjects can fill the quiz, and what the others lack."""

from collections import Counter

from qwsync.audit.state import ONE_POST_TYPE, Pools
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Capacities, Subject
from qwsync.core.capacity import PROGRESSIVE, Request, Shortfall
from qwsync.core.errors import QwsyncError
from qwsync.core.report import NotEvaluated, Results, Value
from qwsync.core.rules import bench as rules
from qwsync.core.words import counted, excerpt, listed

PLAYABLE_IN = "suff.playable_in."  # and a language other than the request's


class SubjectStanding(Value):
    """`easy` and `harder` count the matching pool; `pool` counts all languages."""

    id: int  # of its term, which outlasts a change of slug
    slug: str
    name: str
    parent: str | None  # a slug
    pool: int
    easy: int
    harder: int
    capacity: int
    playable: bool
    disabled: bool
    needs_easy: int
    needs_harder: int
    # If every question were filed under the ancestors of its subjects too.
    easy_rolled_up: int
    harder_rolled_up: int
    playable_rolled_up: bool

    @property
    def shortfall(self) -> Shortfall:
        return Shortfall(self.needs_easy, self.needs_harder)


def nearest_to_playable(standings: list[SubjectStanding]) -> list[SubjectStanding]:
    """Enabled subjects with a matching question that fall short, smallest shortfall first."""
    enabled = (one for one in standings if not one.disabled)
    short = [one for one in enabled if one.shortfall.total and one.easy + one.harder]
    return sorted(short, key=lambda one: (one.shortfall.total, -one.capacity))


def shortfall_in_words(shortfall: Shortfall, request: Request) -> str:
    harder = "normal or hard" if request.difficulty == PROGRESSIVE else request.difficulty
    parts = ((shortfall.easy, "easy"), (shortfall.harder, harder))
    return ", ".join(f"{number:,} {kind}" for number, kind in parts if number)


def first_steps(nearest: list[SubjectStanding], request: Request) -> str:
    """Such as `history (2 easy) and art (3 easy, 1 normal or hard)`."""
    steps = [f"{one.slug} ({shortfall_in_words(one.shortfall, request)})" for one in nearest[:3]]
    return listed(steps)


def require_language(bench: Bench, request: Request, plugin: Plugin) -> None:
    """Refuse a `--lang` that the bench lacks, since "0 playable" would hide the typing mistake.

    The site's default language passes: if that has no questions, players really get no quiz.
    """
    if request.lang.lower() == plugin.default_lang.lower():
        return
    if others := _languages_instead(bench, request):
        raise QwsyncError(f"No question is in {request.lang!r}. Give --lang one of: {others}.")


def _languages_instead(bench: Bench, request: Request) -> str:
    """The bench's languages, commonest first, unless the request's is among them."""
    index = bench.tables.index if bench.tables else []
    langs = Counter(post.lang for post in bench.posts if post.lang)
    known = {lang.lower() for lang in (*langs, *{row.lang for row in index})}
    if request.lang.lower() in known:
        return ""
    return listed([f"{excerpt(lang, 20)} ({count:,})" for lang, count in langs.most_common()])


def measure_sufficiency(
    bench: Bench, pools: Pools, request: Request, plugin: Plugin, results: Results
) -> list[SubjectStanding]:
    """Return every subject's standing, in name order."""
    standings = [_standing(one, bench, pools, request, plugin) for one in bench.subjects]
    playable = [one.slug for one in standings if one.playable]
    too_small = sum(0 < one.capacity < request.count for one in standings)
    any_capacity = pools.any.capacity(request)
    ranked = sorted(standings, key=lambda one: (-one.capacity, -(one.easy + one.harder)))

    results.measure("suff.criteria", str(request))
    results.measure("suff.default_lang", plugin.default_lang)
    results.measure("suff.count_default", plugin.default_count)
    results.measure("suff.subjects_advertised", len(standings))
    results.measure("suff.subjects_can_satisfy", len(playable))
    results.measure("suff.can_satisfy_slugs", playable)
    results.measure("suff.nonempty_but_insufficient", too_small)
    results.measure("suff.zero_capacity", sum(one.capacity == 0 for one in standings))
    results.measure("suff.any_can_satisfy", any_capacity >= request.count)
    results.measure("suff.any_capacity", any_capacity)
    results.measure("suff.top12_prog_capacity", [[one.slug, one.capacity] for one in ranked[:12]])
    if not bench.origin.has_all_types:
        results.skip(("suff.subjects_advertised", "suff.zero_capacity"), ONE_POST_TYPE)
    for lang, slugs in _playable_in_other_languages(bench, pools, request, plugin).items():
        results.measure(PLAYABLE_IN + lang, slugs)

    quiz = f"a quiz of {request.count} in {request.lang}"
    if thin := nearest_to_playable(standings):
        message = (
            f"{counted(len(thin), 'subject has', 'subjects have')} questions but can't fill "
            f"{quiz}. Nearest, with what each lacks: {first_steps(thin, request)}."
        )
        results.findings.append(rules.THIN_POOL.finding(message))
    if any_capacity < request.count:
        lacking = shortfall_in_words(pools.any.shortfall(request), request)
        message = f"All subjects together can't fill {quiz}; they lack {lacking}."
        if others := _languages_instead(bench, request):
            message += f" No question is in {request.lang}; the bench has {others}."
        results.findings.append(rules.NO_QUIZ_POSSIBLE.finding(message))
    ours = Capacities(any_capacity, {one.slug: one.capacity for one in standings})
    _compare_with_plugin(bench.plugin.capacities, ours, results)
    return standings


def _playable_in_other_languages(
    bench: Bench, pools: Pools, request: Request, plugin: Plugin
) -> dict[str, list[str]]:
    playable: dict[str, list[str]] = {}
    for lang in sorted(pools.by_language.keys() - {request.lang.lower()}):
        for term_id, pool in pools.by_language[lang].items():
            slug = bench.slug_by_id[term_id]
            if pool.capacity(request) >= request.count and slug not in plugin.disabled_subjects:
                playable.setdefault(lang, []).append(slug)
    return playable


def _standing(
    subject: Subject, bench: Bench, pools: Pools, request: Request, plugin: Plugin
) -> SubjectStanding:
    pool = pools.of(subject.id, request.lang)
    rolled_up = pools.of(subject.id, request.lang, rolled_up=True)
    disabled = subject.slug in plugin.disabled_subjects
    shortfall = pool.shortfall(request)
    return SubjectStanding(
        id=subject.id,
        slug=subject.slug,
        name=subject.name,
        parent=bench.slug_by_id.get(subject.parent),
        pool=pools.published[subject.id],
        easy=pool.easy,
        harder=pool.harder,
        capacity=pool.capacity(request),
        playable=shortfall.total == 0 and not disabled,
        disabled=disabled,
        needs_easy=shortfall.easy,
        needs_harder=shortfall.harder,
        easy_rolled_up=rolled_up.easy,
        harder_rolled_up=rolled_up.harder,
        playable_rolled_up=rolled_up.shortfall(request).total == 0 and not disabled,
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
