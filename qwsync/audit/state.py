"""What a bench holds: posts by status, difficulty terms, and each subject's pool."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from qwsync.audit.index import by_difficulty
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, IndexRow, PluginTables, Subject
from qwsync.core.capacity import Pool, Request
from qwsync.core.report import NotEvaluated, Results
from qwsync.core.rules.bench import RECOUNT_DIFFERS
from qwsync.core.validator import violations

ONE_POST_TYPE = NotEvaluated("an export of one post type has no quizzes and no unused terms")
_NO_AUTO_DRAFTS = NotEvaluated("a WXR export leaves out auto-drafts")


def measure_state(bench: Bench, results: Results) -> None:
    _count_statuses("qw_question", (post.status for post in bench.posts), results)
    auto_drafts = [post.id for post in bench.posts if post.status == "auto-draft"]
    results.measure("question.auto_draft_ids", auto_drafts)
    if bench.origin.has_all_types:
        _count_statuses("qw_quiz", bench.quizzes.values(), results)
        drafts = [quiz_id for quiz_id, status in bench.quizzes.items() if status == "draft"]
        results.measure("quiz.draft_ids", sorted(drafts))
    else:
        keys = ("count.qw_quiz.publish", "count.qw_quiz.draft", "quiz.draft_ids")
        results.skip(keys, ONE_POST_TYPE)
    if not bench.origin.has_auto_drafts:
        keys = (
            "count.qw_question.auto-draft",
            "count.qw_quiz.auto-draft",
            "question.auto_draft_ids",
        )
        results.skip(keys, _NO_AUTO_DRAFTS)

    recount = bench.origin.recount
    if recount and recount.published != len(bench.published):
        message = (
            f"qwsync read {len(bench.published):,} published questions, "
            f"but {recount.route} gives {recount.published:,}."
        )
        results.findings.append(RECOUNT_DIFFERS.finding(message))


def _count_statuses(post_type: str, statuses: Iterable[str], results: Results) -> None:
    for status, count in sorted(Counter(statuses).items()):
        results.measure(f"count.{post_type}.{status}", count)


@dataclass(frozen=True)
class Pools:
    """Subjects are given by term ID, and languages in lower case."""

    published: dict[int, int]  # indexed, published questions: valid or not, in all languages
    by_language: dict[str, dict[int, Pool]]  # valid index rows of the request's type
    rolled_up: dict[str, dict[int, Pool]]  # the same, if questions counted for all their ancestors
    any: Pool  # the same in the request's language, whatever their subject
    rows: dict[int, IndexRow]  # by post ID, those that count

    def of(self, term_id: int, lang: str, rolled_up: bool = False) -> Pool:
        pools = self.rolled_up if rolled_up else self.by_language
        return pools.get(lang.lower(), {}).get(term_id) or Pool()


def find_pools(bench: Bench, request: Request, plugin: Plugin) -> Pools:
    tables = bench.tables or _tables_implied_by_terms(bench, plugin)
    live = {row.question_id for row in tables.index} & {post.id for post in bench.published}
    # The site trusts its index, so a row counts here even if its post is gone.
    row_of = {row.question_id: row for row in tables.index if row.valid and request.takes(row.type)}
    members: dict[int, set[int]] = {subject.id: set() for subject in bench.subjects}
    for question_id, term_id in tables.subject_rows:
        if term_id in members:
            members[term_id].add(question_id)
    of_parents = roll_up(bench.subjects, members)
    if plugin.nested_pools:
        members |= of_parents

    by_language = _by_language(members, row_of)
    rolled_up = {lang: dict(pools) for lang, pools in by_language.items()}
    for lang, pools in _by_language(of_parents, row_of).items():
        rolled_up[lang] |= pools
    any_subject = _pools(row_of.values()).get(request.lang.lower(), Pool())
    published = {term_id: len(questions & live) for term_id, questions in members.items()}
    return Pools(published, by_language, rolled_up, any_subject, row_of)


def _by_language(
    members: dict[int, set[int]], row_of: dict[int, IndexRow]
) -> dict[str, dict[int, Pool]]:
    pools: dict[str, dict[int, Pool]] = defaultdict(dict)
    for term_id, questions in members.items():
        for lang, pool in _pools(filter(None, map(row_of.get, questions))).items():
            pools[lang][term_id] = pool
    return dict(pools)


def _pools(rows: Iterable[IndexRow]) -> dict[str, Pool]:
    pools: dict[str, Pool] = defaultdict(Pool)
    for (lang, difficulty), count in Counter(map(attrgetter("lang", "difficulty"), rows)).items():
        pools[lang.lower()].add(difficulty, count)
    return pools


def roll_up(subjects: list[Subject], members: dict[int, set[int]]) -> dict[int, set[int]]:
    """For each subject with children, its own questions and those of all its descendants."""
    parent_of = {subject.id: subject.parent for subject in subjects}
    rolled_up: dict[int, set[int]] = {}
    for subject in subjects:
        seen = {subject.id}  # a damaged tree can loop
        ancestor = subject.parent
        while ancestor in parent_of and ancestor not in seen:
            if ancestor not in rolled_up:
                rolled_up[ancestor] = set(members[ancestor])
            rolled_up[ancestor] |= members[subject.id]
            seen.add(ancestor)
            ancestor = parent_of[ancestor]
    return rolled_up


def _tables_implied_by_terms(bench: Bench, plugin: Plugin) -> PluginTables:
    valid = [post for post in bench.published if not violations(post, plugin)]
    return PluginTables(
        index=[
            IndexRow(post.id, post.lang or "", post.difficulty or "", post.type or "", True)
            for post in valid
        ],
        subject_rows=[(post.id, term_id) for post in valid for term_id in post.subject_ids],
    )


# Each band's name and its smallest pool, largest first.
_BANDS = (("20+", 20), ("10-19", 10), ("5-9", 5), ("1-4", 1), ("0", 0))
_NEED_UNUSED_TERMS = (
    "subject.terms",
    "subject.hist.0",
    "subject.zero_pool_count",
    "subject.zero_pool_first15",
)


def measure_taxonomy(bench: Bench, pools: Pools, results: Results) -> None:
    assigned = Counter(slug for post in bench.published for slug in post.difficulties)
    for difficulty, count in by_difficulty(assigned):
        results.measure(f"term.difficulty.{difficulty}", count)
    term_counts = [len(post.difficulties) for post in bench.published]
    results.measure("term.difficulty.none_count", term_counts.count(0))
    results.measure("term.difficulty.multi_count", sum(count > 1 for count in term_counts))

    sizes = [(subject.slug, pools.published[subject.id]) for subject in bench.subjects]
    results.measure("subject.terms", len(sizes))
    bands = Counter(_band(size) for _, size in sizes)
    for band, _ in _BANDS:
        results.measure(f"subject.hist.{band}", bands[band])
    largest = sorted(sizes, key=lambda entry: -entry[1])[:20]
    results.measure("subject.top20", [[slug, size] for slug, size in largest])
    empty = [slug for slug, size in sizes if size == 0]
    results.measure("subject.zero_pool_count", len(empty))
    results.measure("subject.zero_pool_first15", empty[:15])
    if not bench.origin.has_all_types:
        results.skip(_NEED_UNUSED_TERMS, ONE_POST_TYPE)


def _band(size: int) -> str:
    return next(band for band, smallest in _BANDS if size >= smallest)
