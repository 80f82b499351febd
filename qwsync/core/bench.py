"""A site's question bank, as one consistent picture."""

import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple, cast

from qwsync.core.marks import WrittenMark
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated

# Stands in a subject row that names no existing term.
UNKNOWN_SUBJECT = -1

HIDDEN_STATUSES = ("trash", "auto-draft")  # of posts that count only when they are asked for

_is_text = str.__instancecheck__

NEEDS_PLUGIN = NotEvaluated("needs the plugin's own code, which only --wp can reach")


@dataclass(slots=True)
class Post:
    """A `qw_question` post, decoded as the plugin would, however broken."""

    id: int
    status: str
    stem: str
    type: str | None
    choices: Sequence[object] | None  # None: missing, undecodable or not a list
    correct_idx: int | None  # from 0; None: missing or not an integer
    explanation: str | None
    lang: str | None
    source: str | None
    difficulties: tuple[str, ...]  # term slugs
    subject_ids: tuple[int, ...]  # term IDs
    lacks_meta: bool = False  # has no `qw_choices` or no `qw_type` row
    guid: str = ""
    written: WrittenMark | None = None
    rolled_back: str | None = None  # see marks.py
    title: str | None = None  # None where it is a copy of the stem

    @property
    def difficulty(self) -> str | None:
        return self.difficulties[0] if len(self.difficulties) == 1 else None


@dataclass(frozen=True, slots=True)
class Subject:
    id: int
    slug: str  # as stored, so percent-encoded for other scripts
    name: str  # with entities decoded
    parent: int = 0


def in_name_order(subjects: Iterable[Subject]) -> list[Subject]:
    return sorted(subjects, key=lambda subject: (subject.name.casefold(), subject.id))


class IndexRow(NamedTuple):
    question_id: int
    lang: str
    difficulty: str
    type: str
    valid: bool


@dataclass(frozen=True)
class PluginTables:
    index: list[IndexRow]
    subject_rows: list[tuple[int, int]]  # question ID, term ID
    holds_slugs: bool = False  # the stored subject rows name a subject by its slug


@dataclass(frozen=True)
class Recount:
    """The number of published questions, found by a second route."""

    route: str
    published: int


@dataclass(frozen=True)
class Capacities:
    any: int
    by_slug: dict[str, int]


@dataclass(frozen=True)
class PluginAnswers:
    """What the plugin's own code said."""

    rejected: dict[int, str] | NotEvaluated = NEEDS_PLUGIN  # post ID: error code
    capacities: Capacities | NotEvaluated = NEEDS_PLUGIN


@dataclass
class Origin:
    """Where a bench was read from, and what that source could and could not tell."""

    kind: Literal["mysql", "wp-cli", "dump", "wxr", "snapshot"]
    label: str  # for people; never holds a secret
    home_url: str | None = None
    prefix: str | None = None
    has_auto_drafts: bool = True
    has_all_types: bool = True  # False: an export of one post type, with no quizzes or unused terms
    recount: Recount | None = None
    detected: list[str] = field(default_factory=list)  # sentences for the page's Method
    findings: list[Finding] = field(default_factory=list)
    stored_url: str | None = None  # the option `home`, where WP_HOME overrides it
    database: str | None = None  # a hash of the server, the database and the prefix


def same_address(one: str, other: str, moved: Mapping[str, str]) -> bool:
    """Whether two home URLs name one site. `moved` leads from old addresses to new ones.

    A site that gains or loses `www.` or https stays the same site.
    """
    new_by_old = {_bare(old): _bare(new) for old, new in moved.items()}

    def latest(url: str) -> str:
        address = _bare(url)
        for _ in new_by_old:  # as many moves as there are, so that a loop ends
            address = new_by_old.get(address, address)
        return address

    return latest(one) == latest(other)


def _bare(url: str) -> str:
    host, _, path = re.sub(r"(?i)^(https?://)?(www\.)?", "", url.strip()).partition("/")
    return f"{re.sub(':(80|443)$', '', host.lower())}/{path}".rstrip("/")


class PostDates(NamedTuple):
    """As WordPress stores them. A draft that was never published has zeros for `created_gmt`."""

    created: str
    created_gmt: str
    modified: str
    modified_gmt: str


@dataclass
class Details:
    """What planning needs of a site beyond an audit's rows. It is read only on request."""

    dates: dict[int, PostDates] = field(default_factory=dict)  # of the questions
    history: list[tuple[int, str, str]] = field(default_factory=list)  # option ID, name, value
    undo_marks: list[tuple[int, str]] = field(default_factory=list)  # post ID, plan id


@dataclass
class QuizContents:
    """What a saved quiz lists. See bench/quizzes.py."""

    questions: set[int] = field(default_factory=set)  # post IDs, also of deleted ones
    subjects: set[int] = field(default_factory=set)  # term IDs


@dataclass
class Bench:
    origin: Origin
    posts: list[Post]  # of every status, by ascending ID
    quizzes: dict[int, str]  # post ID: status
    subjects: list[Subject]  # in name order
    tables: PluginTables | None  # None where the source has no plugin tables
    plugin: PluginAnswers = field(default_factory=PluginAnswers)
    charsets: dict[str, str] = field(default_factory=dict)  # by table, where the source tells them
    holds_raw_utf8: bool = False  # its latin1 tables pass UTF-8 through untouched
    details: Details | None = None  # None: not asked for, or a snapshot of version 1
    # By quiz, where a list was found. None: the source does not hold the quizzes' meta.
    quiz_contents: dict[int, QuizContents] | None = field(default_factory=dict)

    @cached_property
    def published(self) -> list[Post]:
        return [post for post in self.posts if post.status == "publish"]

    @cached_property
    def scanned(self) -> list[Post]:
        """The posts that the validator applies to."""
        return [post for post in self.posts if post.status in ("publish", "draft")]

    @cached_property
    def questions(self) -> list[Question]:
        """The scanned posts as questions, made once for all who read them."""
        return list(map(self.question, self.scanned))

    @cached_property
    def slug_by_id(self) -> dict[int, str]:
        return {subject.id: subject.slug for subject in self.subjects}

    @cached_property
    def ancestor_ids(self) -> dict[int, list[int]]:
        """By term ID, the nearest first. A damaged tree can loop, or lack a parent."""
        parents = {subject.id: subject.parent for subject in self.subjects}
        lines = {term_id: [term_id] for term_id in parents}
        for line in lines.values():
            while (parent := parents[line[-1]]) in parents and parent not in line:
                line.append(parent)
        return {term_id: line[1:] for term_id, line in lines.items()}

    @cached_property
    def _slugs_of(self) -> Callable[[tuple[int, ...]], tuple[str, ...]]:
        """Questions with the same subjects share one tuple."""
        slug_of = self.slug_by_id.__getitem__
        return cache(lambda term_ids: tuple(map(slug_of, term_ids)))

    def narrowed_to(self, post_ids: Container[int]) -> "Bench":
        """As if the site had no other question."""
        tables, rejected = self.tables, self.plugin.rejected
        if isinstance(rejected, dict):
            rejected = {post_id: code for post_id, code in rejected.items() if post_id in post_ids}
        contents = self.quiz_contents and {
            quiz: replace(one, questions={at for at in one.questions if at in post_ids})
            for quiz, one in self.quiz_contents.items()
        }
        return replace(
            self,
            posts=[post for post in self.posts if post.id in post_ids],
            tables=tables
            and replace(
                tables,
                index=[row for row in tables.index if row.question_id in post_ids],
                subject_rows=[row for row in tables.subject_rows if row[0] in post_ids],
            ),
            plugin=replace(self.plugin, rejected=rejected),
            quiz_contents=contents,
        )

    def question(self, post: Post) -> Question:
        """A post in the shape that files have. A broken key or list of choices is left out."""
        choices, key = tuple(post.choices or ()), post.correct_idx
        if key is not None and not 0 <= key < len(choices):
            key = None
        if not all(map(_is_text, choices)):
            choices, key = tuple(filter(_is_text, choices)), None
        # By position, since keywords double what a Question costs.
        return Question(
            str(post.id),
            post.stem,
            cast("tuple[str, ...]", choices),
            key,
            post.type,
            post.explanation,
            post.lang or None,
            post.difficulty,
            self._slugs_of(post.subject_ids),
            post.source,
        )
