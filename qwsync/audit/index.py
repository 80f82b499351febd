"""The plugin's index: its rows by language and difficulty, and its drift from the posts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from qwsync.core.bench import Bench, IndexRow, PluginTables, Post
from qwsync.core.question import DIFFICULTIES
from qwsync.core.report import Finding, NotEvaluated, Results, Rule
from qwsync.core.rules import bench as rules
from qwsync.core.words import counted, excerpt, listed


def about_ids(
    rule: Rule, ids: Sequence[int], posts: Iterable[Post], noun: str = "question"
) -> list[Finding]:
    """The first is quoted, if it is among `posts`."""
    if not ids:
        return []
    stem = next((excerpt(post.stem, 160) for post in posts if post.id == ids[0]), "")
    quote = f" {'The first' if ids[1:] else 'It'} asks “{stem}”" if stem else ""
    return [rule.finding(f"{rule.what} {counted(len(ids), noun)}: {listed(ids)}.{quote}", ids)]


def about_posts(rule: Rule, posts: Sequence[Post]) -> list[Finding]:
    """One finding for the published posts, and a warning for the drafts."""
    published = [post.id for post in posts if post.status == "publish"]
    drafts = [post.id for post in posts if post.status != "publish"]
    return about_ids(rule, published, posts, "published question") + [
        finding.model_copy(update={"severity": "warning"})
        for finding in about_ids(rule, drafts, posts, "draft")
    ]


def measure_index(bench: Bench, results: Results) -> None:
    if bench.tables is None:
        _skip(bench, results)
        return
    index = bench.tables.index
    results.measure("index.rows", len(index))
    results.measure("index.valid_rows", sum(row.valid for row in index))
    for lang, count in sorted(Counter(row.lang for row in index).items()):
        results.measure(f"index.lang.{lang}", count)
    for difficulty, count in by_difficulty(Counter(row.difficulty for row in index)):
        results.measure(f"index.difficulty.{difficulty}", count)
    results.measure("subjects.rows", len(bench.tables.subject_rows))

    for rule, ids in find_drift(bench, bench.tables).items():
        results.measure(f"drift.{rule.id}", len(ids))
        results.findings += about_ids(rule, sorted(set(ids)), bench.posts)


def by_difficulty(counts: Counter[str]) -> list[tuple[str, int]]:
    """Easy to hard, then any other value."""
    order = [*DIFFICULTIES, *sorted(counts.keys() - DIFFICULTIES)]
    return [(difficulty, counts[difficulty]) for difficulty in order if difficulty in counts]


def find_drift(bench: Bench, tables: PluginTables) -> dict[Rule, list[int]]:
    """Question IDs by kind of drift. An ID repeats where the kind counts rows."""
    published = {post.id for post in bench.published}
    row_of = {row.question_id: row for row in tables.index}
    indexed = [post for post in bench.published if post.id in row_of]
    assigned = {(post.id, term_id) for post in indexed for term_id in post.subject_ids}
    misfiled = {post_id for post_id, _ in assigned.symmetric_difference(tables.subject_rows)}
    return {
        rules.PUBLISHED_NOT_INDEXED: sorted(published - row_of.keys()),
        rules.INDEXED_NOT_PUBLISHED: sorted(row_of.keys() - published),
        rules.ORPHAN_SUBJECT_ROWS: [
            question_id for question_id, _ in tables.subject_rows if question_id not in row_of
        ],
        rules.FIELD_MISMATCH: [post.id for post in indexed if _differs(post, row_of[post.id])],
        rules.SUBJECT_MISMATCH: [post.id for post in indexed if post.id in misfiled],
    }


def _differs(post: Post, row: IndexRow) -> bool:
    if (post.lang or "") != row.lang or (post.type or "") != row.type:
        return True
    return post.difficulty not in (None, row.difficulty)


def _skip(bench: Bench, results: Results) -> None:
    langs = sorted({post.lang for post in bench.published if post.lang})
    difficulties = Counter(slug for post in bench.published for slug in post.difficulties)
    keys = [
        "index.rows",
        "index.valid_rows",
        *(f"index.lang.{lang}" for lang in langs),
        *(f"index.difficulty.{difficulty}" for difficulty, _ in by_difficulty(difficulties)),
        "subjects.rows",
        *(f"drift.{rule.id}" for rule in rules.DRIFT_RULES),
    ]
    results.skip(keys, NotEvaluated("needs the plugin's two tables, which this source lacks"))
    # A WXR export, the one source without auto-drafts, never has the tables: no warning there.
    if bench.origin.has_auto_drafts:
        rule = rules.PLUGIN_TABLE_MISSING
        results.findings.append(rule.finding(f"{rule.what} {rule.why}"))
