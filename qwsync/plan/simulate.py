"""The bench as it will be once a plan is applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import (
    Bench,
    IndexRow,
    PluginAnswers,
    PluginTables,
    Post,
    Subject,
    in_name_order,
)
from qwsync.core.fields import Fields
from qwsync.core.validator import violations
from qwsync.plan.model import NewSubject, State, Step
from qwsync.plan.site import revivable_posts


def simulate(
    bench: Bench, writes: Iterable[Step], new_subjects: Sequence[NewSubject], plugin: Plugin
) -> Bench:
    term_ids = count(max(bench.slug_by_id, default=0) + 1)
    subjects = bench.subjects + [Subject(next(term_ids), s.slug, s.name) for s in new_subjects]
    id_of = {subject.slug: subject.id for subject in subjects}
    posts = {post.id: post for post in bench.posts}
    revived = {key: post.id for key, post in revivable_posts(bench)}
    post_ids = count(_highest_id(bench) + 1)
    saved = []
    for step in writes:
        assert step.after is not None
        if step.before is None or step.post_id is None:
            post = _created(revived.get(step.key or "") or next(post_ids), step.after, id_of)
        else:
            post = _changed(posts[step.post_id], step.before.fields, step.after, id_of)
        posts[post.id] = post
        saved.append(post)
    return replace(
        bench,
        origin=replace(bench.origin, recount=None),
        posts=list(posts.values()),
        subjects=in_name_order(subjects),
        tables=bench.tables and _indexed(bench.tables, saved, plugin),
        plugin=PluginAnswers(),
    )


def _highest_id(bench: Bench) -> int:
    """A new post must not take the ID of an index row whose post is gone."""
    ids = [post.id for post in bench.posts]
    if bench.tables:
        ids += [row.question_id for row in bench.tables.index]
        ids += [question_id for question_id, _ in bench.tables.subject_rows]
    return max(ids, default=0)


def _created(post_id: int, state: State, id_of: Mapping[str, int]) -> Post:
    fields = state.fields
    return Post(
        id=post_id,
        status=state.status,
        stem=fields.stem,
        type=fields.type,
        choices=fields.choices,
        correct_idx=fields.correct_idx,
        explanation=fields.explanation,
        lang=fields.lang,
        source=None,
        difficulties=(fields.difficulty,) if fields.difficulty else (),
        subject_ids=tuple(sorted(id_of[slug] for slug in fields.subjects)),
    )


def _changed(post: Post, before: Fields, after: State, id_of: Mapping[str, int]) -> Post:
    """A field that the step leaves alone stays as broken as it is."""
    changed = _created(post.id, after, id_of)
    if after.fields.choices == before.choices:
        changed.choices = post.choices
    if after.fields.correct_idx == before.correct_idx:
        changed.correct_idx = post.correct_idx
    if after.fields.difficulty == before.difficulty:
        changed.difficulties = post.difficulties
    return changed


def _indexed(tables: PluginTables, saved: list[Post], plugin: Plugin) -> PluginTables:
    """Saving a post replaces its rows, and only a published one has any."""
    ids = {post.id for post in saved}
    published = [post for post in saved if post.status == "publish"]
    index = [row for row in tables.index if row.question_id not in ids]
    subject_rows = [row for row in tables.subject_rows if row[0] not in ids]
    for post in published:
        difficulty = post.difficulties[0] if post.difficulties else ""
        valid = not violations(post, plugin)
        index.append(IndexRow(post.id, post.lang or "", difficulty, post.type or "", valid))
        subject_rows += [(post.id, term_id) for term_id in post.subject_ids]
    return PluginTables(index, subject_rows)


def as_published(step: Step) -> Step:
    assert step.after is not None
    return step.model_copy(update={"after": step.after.model_copy(update={"status": "publish"})})
