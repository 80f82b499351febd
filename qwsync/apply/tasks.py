"""What the far side is told to do to one post. php/posts.php has a function for each operation."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from qwsync.apply.reading import Reading
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, SUBJECT_TAXONOMY
from qwsync.core.bench import Post
from qwsync.core.fields import Fields
from qwsync.core.marks import ImportMark, WrittenMark
from qwsync.plan.model import FIELD_NAMES, Step, changed_fields

Operation = Literal["create", "finish", "change", "save", "restore", "trash"]


@dataclass
class Task:
    operation: Operation
    post_id: int | None = None
    seal: str | None = None  # of the post as it was read
    status: str | None = None  # here and below, what is None or absent is not written
    stem: str | None = None
    meta: dict[str, object] = field(default_factory=dict)  # None removes a key
    terms: dict[str, tuple[str, ...]] = field(default_factory=dict)  # slugs by taxonomy
    written: str | None = None  # the new WRITTEN_META
    guid: str | None = None
    slug: str | None = None


def on_post(operation: Operation, post: Post, site: Reading) -> Task:
    return Task(operation, post.id, site.seal(post))


def creation(step: Step, plan_id: str, site: Reading, reusing: Post | None = None) -> Task:
    assert step.key and step.after
    task = on_post("finish", reusing, site) if reusing else Task("create")
    _fill(task, step.after.fields, FIELD_NAMES, site.plugin.correct_idx_base)
    task.meta["qw_source"] = step.source
    task.status = step.after.status
    task.written = WrittenMark(step.after.digest, step.after.status == "publish").text
    task.guid = ImportMark(step.key, plan_id).guid
    # WordPress would try one numbered slug after another for posts with equal titles.
    task.slug = f"question-{step.key[:16]}"
    return task


def change(step: Step, post: Post, site: Reading) -> Task:
    before, after = step.before, step.after
    assert before and after
    task = on_post("change", post, site)
    changed = changed_fields(before.fields, after.fields)
    _fill(task, after.fields, changed, site.plugin.correct_idx_base)
    if after.status != before.status:
        task.status = after.status
    mark = mark_after(step, post.written)
    if mark and mark != post.written:
        task.written = mark.text
    return task


def mark_after(step: Step, old: WrittenMark | None) -> WrittenMark | None:
    assert step.after
    was_published = step.after.status == "publish" or (old is not None and old.was_published)
    if step.key:
        return WrittenMark(step.after.digest, was_published)
    # A repair or an edit in an exported table must stay visible as an edit.
    return old and WrittenMark(old.digest, was_published)


def only_saves(step: Step) -> bool:
    before, after = step.before, step.after
    if before is None or after is None:
        return False
    return (before.status, before.fields) == (after.status, after.fields)


def _fill(task: Task, values: Fields, names: Collection[str], index_base: int) -> None:
    meta = {
        "type": values.type,
        "choices": values.choices,
        "correct_idx": None if values.correct_idx is None else values.correct_idx + index_base,
        "explanation": values.explanation,
        "lang": values.lang,
    }
    task.meta = {f"qw_{name}": value for name, value in meta.items() if name in names}
    if "stem" in names:
        task.stem = values.stem
    if "difficulty" in names:
        task.terms[DIFFICULTY_TAXONOMY] = (values.difficulty,) if values.difficulty else ()
    if "subjects" in names:
        task.terms[SUBJECT_TAXONOMY] = values.subjects
