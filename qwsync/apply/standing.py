"""How a step of a plan stands on the site. The same judgement opens a run and reads it back."""

from dataclasses import dataclass
from typing import Literal

from qwsync.apply.reading import Reading
from qwsync.apply.tasks import Task, on_post
from qwsync.bench.rows import DIFFICULTY_TAXONOMY
from qwsync.core.bench import Post
from qwsync.core.fields import Fields, post_fields
from qwsync.core.marks import import_mark
from qwsync.core.question import DIFFICULTIES
from qwsync.core.words import ref_in_words
from qwsync.plan.model import FIELD_NAMES, State, Step, changed_fields

_NO_FIELDS = Fields("", None, (), None, "", None, None, ())


@dataclass(frozen=True)
class Standing:
    """`edited` leaves one question alone. `stale` does too, but first refuses the whole plan."""

    step: Step
    state: Literal["done", "pending", "edited", "stale"]
    post: Post | None = None
    why: str = ""  # it is not done
    task: Task | None = None

    @property
    def refs(self) -> tuple[str, ...]:
        post_id = self.post.id if self.post else self.step.post_id
        return tuple(dict.fromkeys([self.step.ref, str(post_id or self.step.ref)]))

    @property
    def name(self) -> str:
        return " as ".join(map(ref_in_words, self.refs))


def needed_terms(standings: list[Standing], taxonomy: str) -> set[str]:
    return {slug for one in standings if one.task for slug in one.task.terms.get(taxonomy, ())}


def missing_difficulties(standings: list[Standing], site: Reading) -> list[str]:
    """The plugin's three terms need no permission: no question is valid without one."""
    missing = needed_terms(standings, DIFFICULTY_TAXONOMY) - site.difficulties
    return [slug for slug in DIFFICULTIES if slug in missing]


def done_if_indexed(step: Step, post: Post, site: Reading) -> Standing:
    """For a post whose fields and status are right."""
    if fault := site.index_fault(post):
        return Standing(step, "pending", post, fault, on_post("save", post, site))
    return Standing(step, "done", post)


def is_created_by(plan_id: str, post: Post) -> bool:
    mark = import_mark(post.guid)
    return mark is not None and mark.plan_id == plan_id


def is_unfinished(post: Post, after: State, site: Reading) -> bool:
    """Whether a created post lacks its closing mark, and holds nothing but what was planned."""
    return (
        post.written is None
        and post.status in ("draft", after.status)
        and _mixes(post_fields(site.bench, post), _NO_FIELDS, after.fields)
    )


def is_half_changed(post: Post, before: State, after: State, site: Reading) -> bool:
    return (
        not site.has_transactions
        and post.status in (before.status, after.status)
        and _mixes(post_fields(site.bench, post), before.fields, after.fields)
    )


def difference(post: Post, expected: State, site: Reading) -> str:
    if post.status != expected.status:
        return f"its status is {post.status}, not {expected.status}"
    names = changed_fields(expected.fields, post_fields(site.bench, post))
    return f"it differs from the plan in: {', '.join(names) or 'a broken field'}"


def _mixes(found: Fields, old: Fields, new: Fields) -> bool:
    """Whether each field has one of the two values. Terms are linked and unlinked one by one."""
    for name in FIELD_NAMES:
        if name == "subjects":
            kept, known = {*old.subjects} & {*new.subjects}, {*old.subjects, *new.subjects}
            fits = kept <= set(found.subjects) <= known
        elif name == "difficulty" and old.difficulty != new.difficulty:
            fits = found.difficulty in (old.difficulty, new.difficulty, None)
        else:
            fits = getattr(found, name) in (getattr(old, name), getattr(new, name))
        if not fits:
            return False
    return True
