"""What a planner wants the bench to be, and the one function that turns that into changes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from qwsync.core.bench import Bench, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import Fields, changed_fields, post_fields
from qwsync.core.question import Original, PostRef, Ref
from qwsync.core.words import listed
from qwsync.match.keys import text_key
from qwsync.plan.changes import (
    Change,
    Condition,
    CreateQuestion,
    CreateSubject,
    DeleteSubject,
    EditQuestion,
    EditSubject,
    NoLiveCopy,
    QuestionChange,
    SetAside,
    SubjectChange,
    SubjectFields,
)
from qwsync.plan.likeness import identity_of

_Tree = Mapping[str, SubjectFields]  # by the plan's slug


@dataclass(slots=True)
class WantedQuestion:
    """A post that is to hold these fields, or else a new question under an import key."""

    ref: Ref
    reason: str
    fields: Fields
    post_id: int | None = None
    key: str = ""
    via: str = ""  # see CreateQuestion
    needs: tuple[Condition, ...] = ()  # the reasons that must still hold when it is applied
    translates: Original | None = None


@dataclass(slots=True)
class WantedSubject:
    fields: SubjectFields | None  # None: the subject is to go
    reason: str = ""  # empty where it is only there for the questions, and gets no action
    via: str = ""  # see CreateQuestion


Outcome = WantedQuestion | SetAside


@dataclass
class Wanted:
    """Whatever it does not mention stays as it is."""

    questions: list[Outcome] = field(default_factory=list)  # in the order of the report
    subjects: dict[str, WantedSubject] = field(
        default_factory=dict
    )  # by today's slug, or a new one


def changes_for(bench: Bench, wanted: Wanted) -> list[Change]:
    """The changes in the order of writing. A tree of subjects that can't exist is refused."""
    before = subject_tree(bench)
    merged = {**before, **{slug: one.fields for slug, one in wanted.subjects.items()}}
    after = {slug: fields for slug, fields in merged.items() if fields}
    changes: list[Change] = [
        *_subject_changes(wanted, before, after),
        *_QuestionChanges(bench, before.keys() - after.keys()).of(wanted),
    ]
    return sorted(changes, key=lambda change: change.order)


def subject_tree(bench: Bench) -> dict[str, SubjectFields]:
    return {
        one.slug: SubjectFields(one.slug, one.name, bench.slug_by_id.get(one.parent))
        for one in bench.subjects
    }


def _subject_changes(wanted: Wanted, before: _Tree, after: _Tree) -> Iterator[SubjectChange]:
    """Parents are made and moved before their children, and deleted after them."""
    gone = before.keys() - after.keys()
    if orphans := [slug for slug, fields in after.items() if fields.parent in gone]:
        raise QwsyncError(f"{listed(orphans)} would lose their parent. Move them first.")
    taken = set(before)
    kept = [slug for slug in wanted.subjects if slug in after]
    for slug in sorted(kept, key=lambda slug: _depth(slug, after)):
        fields, one = after[slug], wanted.subjects[slug]
        if slug not in before or fields.slug != slug:
            if fields.slug in taken:
                raise QwsyncError(f"Another subject has the slug {fields.slug}. Free it first.")
            taken.add(fields.slug)
        if slug not in before:
            yield CreateSubject(one.reason, fields, one.via)
        elif fields != before[slug]:
            yield EditSubject(one.reason, slug, before[slug], fields, one.via)
    for slug in sorted(gone, key=lambda slug: (-_depth(slug, before), slug)):
        yield DeleteSubject(wanted.subjects[slug].reason, before[slug], wanted.subjects[slug].via)


def _depth(slug: str, tree: _Tree) -> int:
    line = [slug]
    while parent := tree[line[-1]].parent:
        if parent not in tree:
            raise QwsyncError(f"The site has no subject {parent} to put {line[-1]} under.")
        if parent in line:
            raise QwsyncError(f"{parent} can't be under itself or one of its descendants.")
        line.append(parent)
    return len(line)


class _QuestionChanges:
    def __init__(self, bench: Bench, gone: set[str]) -> None:
        self._bench = bench
        self._gone = gone
        self._posts = {post.id: post for post in bench.posts if post.status != "auto-draft"}

    def of(self, wanted: Wanted) -> Iterator[QuestionChange]:
        """A question of any status also loses the subjects that are to go."""
        unmentioned = dict(self._posts)
        for one in wanted.questions:
            if isinstance(one, SetAside):
                continue
            if one.post_id is None:
                after = self._without_gone(one.fields)
                yield CreateQuestion(
                    one.ref, one.reason, one.key, after, one.via, one.needs, one.translates
                )
            else:
                yield self._edit(unmentioned.pop(one.post_id), one)
        gone_ids = {one.id for one in self._bench.subjects if one.slug in self._gone}
        for post in unmentioned.values() if gone_ids else ():
            if not gone_ids.isdisjoint(post.subject_ids):
                fields = post_fields(self._bench, post)
                reason = "loses a subject that is deleted"
                yield self._edit(post, WantedQuestion(PostRef(post.id), reason, fields))

    def _edit(self, post: Post, wanted: WantedQuestion) -> EditQuestion:
        before, after = post_fields(self._bench, post), self._without_gone(wanted.fields)
        needs = wanted.needs
        shows_anew = changed_fields(before, after, ("status", "stem", "choices", "lang"))
        if after.status == "publish" and shows_anew:
            needs += (NoLiveCopy(self._live_copies(post, after)),)
        return EditQuestion(wanted.ref, wanted.reason, post.id, before, after, wanted.via, needs)

    def _without_gone(self, fields: Fields) -> Fields:
        if self._gone.isdisjoint(fields.subjects):
            return fields
        return replace(fields, subjects=tuple(s for s in fields.subjects if s not in self._gone))

    def _live_copies(self, post: Post, fields: Fields) -> tuple[int, ...]:
        identity = identity_of(fields)
        return tuple(
            other.id
            for other in self._live_by_stem.get(identity.stem, ())
            if other is not post and identity.matches(identity_of(post_fields(self._bench, other)))
        )

    @cached_property
    def _live_by_stem(self) -> dict[str, list[Post]]:
        by_stem = defaultdict(list)
        for post in self._bench.published:
            by_stem[text_key(post.stem)].append(post)
        return by_stem
