"""The questions that each subject can draw on."""

from collections import defaultdict
from dataclasses import dataclass

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, IndexRow, PluginTables
from qwsync.core.capacity import Pool, Request
from qwsync.core.validator import violations


@dataclass(frozen=True)
class Pools:
    """Both dicts have an entry for every subject, by term ID."""

    published: dict[int, int]  # indexed, published questions: valid or not, in all languages
    matching: dict[int, Pool]  # valid index rows that match the request
    any: Pool  # the same, whatever their subject


def find_pools(bench: Bench, request: Request, plugin: Plugin) -> Pools:
    tables = bench.tables or _tables_implied_by_terms(bench, plugin)
    live = {row.question_id for row in tables.index} & {post.id for post in bench.published}
    # The site trusts its index, so a row counts here even if its post is gone.
    difficulty_of = {
        row.question_id: row.difficulty
        for row in tables.index
        if row.valid and request.matches(row.lang, row.type)
    }
    members = _members(bench, tables, plugin)

    def pool_of(question_ids: set[int]) -> Pool:
        pool = Pool()
        for question_id in difficulty_of.keys() & question_ids:
            pool.add(difficulty_of[question_id])
        return pool

    return Pools(
        published={subject.id: len(members[subject.id] & live) for subject in bench.subjects},
        matching={subject.id: pool_of(members[subject.id]) for subject in bench.subjects},
        any=pool_of(set(difficulty_of)),
    )


def _members(bench: Bench, tables: PluginTables, plugin: Plugin) -> dict[int, set[int]]:
    members: dict[int, set[int]] = defaultdict(set)
    for question_id, term_id in tables.subject_rows:
        members[term_id].add(question_id)
    if plugin.nested_pools:
        parent_of = {subject.id: subject.parent for subject in bench.subjects}
        for subject in bench.subjects:
            seen = {subject.id}  # a damaged tree can loop
            ancestor = subject.parent
            while ancestor in parent_of and ancestor not in seen:
                members[ancestor] |= members[subject.id]
                seen.add(ancestor)
                ancestor = parent_of[ancestor]
    return members


def _tables_implied_by_terms(bench: Bench, plugin: Plugin) -> PluginTables:
    valid = [post for post in bench.published if not violations(post, plugin)]
    return PluginTables(
        index=[
            IndexRow(post.id, post.lang or "", post.difficulty or "", post.type or "", True)
            for post in valid
        ],
        subject_rows=[(post.id, term_id) for post in valid for term_id in post.subject_ids],
    )
