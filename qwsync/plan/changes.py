"""A plan, and the changes in it. Each change knows its order, its effect and its inverse.

Within a plan, a subject goes by the slug that it had before the plan, and `Plan.term_ids` ties that
slug to its term. A new slug, from the plan or from an editor, therefore changes no question.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Discriminator, PlainSerializer, PlainValidator

from qwsync.core.bench import Post, Subject
from qwsync.core.capacity import Request
from qwsync.core.fields import FIELDS, Fields, changed_fields
from qwsync.core.question import Original, Ref, parse_ref
from qwsync.core.report import Metric

Action = Literal["create", "publish", "update", "skip", "review", "reject"]
StoredRef = Annotated[Ref, PlainValidator(lambda text: parse_ref(str(text))), PlainSerializer(str)]
# An unknown key may be a condition that a newer qwsync added, so it is never ignored.
NO_UNKNOWN_KEYS = ConfigDict(extra="forbid", hide_input_in_errors=True)


@dataclass(frozen=True, slots=True)
class StaysPublished:
    """Holds while another post is published and asks what it asked. That is the copy we keep."""

    post_id: int
    stem: str | None  # None: not known, in a plan of version 1
    answer: str | None = None
    lang: str | None = None
    kind: Literal["stays published"] = "stays published"


@dataclass(frozen=True, slots=True)
class NeverPublished:
    """Holds while nobody has retitled the draft, or published and withdrawn it."""

    kind: Literal["never published"] = "never published"


@dataclass(frozen=True, slots=True)
class NoLiveCopy:
    """Holds while no duplicate of the question is published, other than the known ones."""

    known: tuple[int, ...] = ()
    kind: Literal["no live copy"] = "no live copy"


@dataclass(frozen=True, slots=True)
class DeletedBefore:
    """Lets a question be created although an editor deleted it, but only as this post."""

    post_id: int
    kind: Literal["deleted before"] = "deleted before"


Condition = Annotated[
    StaysPublished | NeverPublished | NoLiveCopy | DeletedBefore, Discriminator("kind")
]


@dataclass(frozen=True, slots=True)
class SubjectFields:
    slug: str  # as WordPress stores it
    name: str
    parent: str | None = None


@dataclass
class WorkingCopy:
    """The posts and subjects of a bench, on which changes are tried out for a forecast."""

    posts: dict[int, Post]
    subjects: dict[str, Subject]  # by the plan's slug
    free_post_ids: Iterator[int]
    free_term_ids: Iterator[int]
    rolled_back: dict[str, int]  # by import key: trashed posts that a creation takes over
    holds_slugs: bool  # of the plugin's index
    saved: set[int] = field(default_factory=set)

    def save(self, post: Post, fields: Fields, names: list[str]) -> None:
        """A field that is not named stays as broken as it is."""
        for name in names:
            if name == "subjects":
                post.subject_ids = tuple(sorted(self.subjects[s].id for s in fields.subjects))
            elif name == "difficulty":
                post.difficulties = FIELDS[name].texts(fields)
            else:
                for attribute in FIELDS[name].keys:
                    setattr(post, attribute, getattr(fields, attribute))
        post.lacks_meta = post.lacks_meta and (post.type is None or post.choices is None)
        self.posts[post.id] = post
        self.saved.add(post.id)

    def put_subject(self, slug: str, term_id: int, fields: SubjectFields) -> None:
        parent = self.subjects[fields.parent].id if fields.parent else 0
        self.subjects[slug] = Subject(term_id, fields.slug, fields.name, parent)


@dataclass(slots=True)
class CreateQuestion:
    """Holds while the site has no such question, and no editor has deleted it."""

    ref: StoredRef
    reason: str
    key: str  # the import key, by which the site knows the record again
    after: Fields
    via: str = ""  # the pack or sheet whose later edits are merged against this change
    needs: tuple[Condition, ...] = ()
    translates: Original | None = None
    kind: Literal["create question"] = "create question"
    order: ClassVar[int] = 3
    action: ClassVar[Action] = "create"

    @property
    def slugs(self) -> tuple[str | None, ...]:
        """The subjects that the change names."""
        return self.after.subjects

    def try_on(self, copy: WorkingCopy) -> None:
        new = self.after
        post = Post(
            id=copy.rolled_back.get(self.key) or next(copy.free_post_ids),
            status=new.status,
            stem=new.stem,
            type=new.type,
            choices=new.choices,
            correct_idx=new.correct_idx,
            explanation=new.explanation,
            lang=new.lang,
            source=new.source,
            difficulties=(),
            subject_ids=(),
            title=new.title,
        )
        copy.save(post, new, ["difficulty", "subjects"])

    def inverse(self) -> "RemoveQuestion":
        return RemoveQuestion(self)


@dataclass(slots=True)
class EditQuestion:
    """Writes the fields that differ; if none does, the post is saved again for the index.

    It holds while the question is as `before` has it.
    """

    ref: StoredRef
    reason: str
    post_id: int
    before: Fields
    after: Fields
    via: str = ""
    needs: tuple[Condition, ...] = ()
    kind: Literal["edit question"] = "edit question"
    order: ClassVar[int] = 3

    @property
    def slugs(self) -> tuple[str | None, ...]:
        return self.before.subjects + self.after.subjects

    @property
    def names(self) -> list[str]:
        return changed_fields(self.before, self.after)

    @property
    def action(self) -> Action:
        return "publish" if self.names == ["status"] and self.goes_live else "update"

    @property
    def goes_live(self) -> bool:
        return self.after.status == "publish" != self.before.status

    @property
    def takes_away(self) -> bool:
        """Publishing, adding a subject and saving again lose nothing."""
        harmless = {"status"} if self.goes_live else set()
        if set(self.before.subjects) <= set(self.after.subjects):
            harmless.add("subjects")
        return not harmless.issuperset(self.names)

    def try_on(self, copy: WorkingCopy) -> None:
        copy.save(replace(copy.posts[self.post_id]), self.after, self.names)

    def inverse(self) -> "RevertQuestion | None":
        """A repaired index is not broken again."""
        return RevertQuestion(self) if self.names else None


@dataclass(slots=True)
class CreateSubject:
    reason: str
    after: SubjectFields
    via: str = ""
    kind: Literal["create subject"] = "create subject"
    order: ClassVar[int] = 1
    action: ClassVar[Action] = "create"

    @property
    def slug(self) -> str:
        return self.after.slug

    @property
    def slugs(self) -> tuple[str | None, ...]:
        return (self.after.parent,)

    def try_on(self, copy: WorkingCopy) -> None:
        copy.put_subject(self.slug, next(copy.free_term_ids), self.after)

    def inverse(self) -> "RemoveSubject":
        return RemoveSubject(self.slug)

    def __str__(self) -> str:
        return f"create {self.slug}"


@dataclass(slots=True)
class EditSubject:
    """Renames or moves a subject. Where the index holds slugs, its questions are saved again."""

    reason: str
    slug: str
    before: SubjectFields
    after: SubjectFields
    via: str = ""
    kind: Literal["edit subject"] = "edit subject"
    order: ClassVar[int] = 2
    action: ClassVar[Action] = "update"

    @property
    def slugs(self) -> tuple[str | None, ...]:
        return self.slug, self.before.parent, self.after.parent

    def try_on(self, copy: WorkingCopy) -> None:
        term_id = copy.subjects[self.slug].id
        copy.put_subject(self.slug, term_id, self.after)
        if copy.holds_slugs and self.before.slug != self.after.slug:
            filed = (post for post in copy.posts.values() if term_id in post.subject_ids)
            copy.saved.update(post.id for post in filed if post.status == "publish")

    def inverse(self) -> "EditSubject":
        return replace(self, before=self.after, after=self.before)

    def __str__(self) -> str:
        before, after, parts = self.before, self.after, []
        if (before.slug, before.name) != (after.slug, after.name):
            parts.append(f"rename {before.slug} to “{after.name}” ({after.slug})")
        if before.parent != after.parent:
            parts.append(f"move {before.slug} under {after.parent or 'no parent'}")
        return ", and ".join(parts)


@dataclass(slots=True)
class DeleteSubject:
    """Holds while the plan's other changes leave the subject with no question and no child."""

    reason: str
    before: SubjectFields
    via: str = ""
    kind: Literal["delete subject"] = "delete subject"
    order: ClassVar[int] = 4
    action: ClassVar[Action] = "update"

    @property
    def slug(self) -> str:
        return self.before.slug

    @property
    def slugs(self) -> tuple[str | None, ...]:
        return self.slug, self.before.parent

    def try_on(self, copy: WorkingCopy) -> None:
        term_id = copy.subjects.pop(self.slug).id
        for post in copy.posts.values():
            if term_id in post.subject_ids:  # an auto-draft, which no plan edits
                others = tuple(one for one in post.subject_ids if one != term_id)
                copy.posts[post.id] = replace(post, subject_ids=others)

    def inverse(self) -> "RestoreSubject":
        return RestoreSubject(self.slug)

    def __str__(self) -> str:
        return f"delete {self.slug}"


@dataclass(slots=True)
class RemoveQuestion:
    """Trashes a created question, unless it was edited since."""

    undoes: CreateQuestion
    order: ClassVar[int] = 3


@dataclass(slots=True)
class RevertQuestion:
    """Takes back those of an edit's fields that nobody has changed since."""

    undoes: EditQuestion
    order: ClassVar[int] = 3


@dataclass(slots=True)
class RemoveSubject:
    """Deletes a created subject, unless it is in use or was edited."""

    slug: str
    order: ClassVar[int] = 4

    def __str__(self) -> str:
        return f"delete {self.slug}"


@dataclass(slots=True)
class RestoreSubject:
    """Brings a deleted subject back with its ID, description, parent and meta."""

    slug: str
    order: ClassVar[int] = 1

    def __str__(self) -> str:
        return f"restore {self.slug}"


QuestionChange = CreateQuestion | EditQuestion
SubjectChange = CreateSubject | EditSubject | DeleteSubject
Change = Annotated[QuestionChange | SubjectChange, Discriminator("kind")]
Inverse = RemoveQuestion | RevertQuestion | RemoveSubject | EditSubject | RestoreSubject


@dataclass(frozen=True, slots=True)
class Counterpart:
    """The question that a record is held for."""

    ref: StoredRef
    fields: Fields


@dataclass(slots=True)
class SetAside:
    """A record or a post for which the plan changes nothing, and why."""

    ref: StoredRef
    action: Literal["skip", "review", "reject"]
    reason: str
    record: Fields | None = None  # of a review or a reject, where one could be read
    counterpart: Counterpart | None = None
    verdict_key: str | None = None  # under which decisions.toml settles a review
    verdicts: tuple[str, ...] = ()  # those that would settle it
    further: tuple["SetAside", ...] = ()  # the record's other pairs, which may hold it next


@dataclass
class Plan:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    id: str  # the same for the same changes to a site with the same history
    command: str  # that made it, without the bench
    home_url: str
    request: Request
    database: str | None = None  # set where the address came from the database, not WordPress
    term_ids: dict[str, int] = field(default_factory=dict)  # of the subjects that it names
    quiz_verdicts: list[str] = field(default_factory=list)  # that let it take from saved quizzes
    forecast: dict[str, Metric] = field(default_factory=dict)  # by audit key, for `request`
    changes: list[Change] = field(default_factory=list)  # in the order of writing
    set_aside: list[SetAside] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # the words that make it again, without -o

    @property
    def question_changes(self) -> list[QuestionChange]:
        return [one for one in self.changes if isinstance(one, QuestionChange)]

    @property
    def subject_changes(self) -> list[SubjectChange]:
        return [one for one in self.changes if isinstance(one, SubjectChange)]

    def inverses(self) -> list[tuple[int, Inverse]]:
        """What undoes the plan, in the order of writing, each with its change's position."""
        backwards = reversed(list(enumerate(self.changes)))
        inverses = [(at, inverse) for at, one in backwards if (inverse := one.inverse())]
        return sorted(inverses, key=lambda entry: entry[1].order)
