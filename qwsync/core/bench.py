"""A site's question bank, as one consistent picture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from qwsync.core.marks import WrittenMark
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated

# Stands in a subject row that names no existing term.
UNKNOWN_SUBJECT = -1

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

    @cached_property
    def published(self) -> list[Post]:
        return [post for post in self.posts if post.status == "publish"]

    @cached_property
    def scanned(self) -> list[Post]:
        """The posts that the validator applies to."""
        return [post for post in self.posts if post.status in ("publish", "draft")]

    @cached_property
    def slug_by_id(self) -> dict[int, str]:
        return {subject.id: subject.slug for subject in self.subjects}

    def question(self, post: Post) -> Question:
        """A post in the shape that files have. A broken key or list of choices is left out."""
        choices = tuple(choice for choice in post.choices or () if isinstance(choice, str))
        whole = len(choices) == len(post.choices or ())
        has_key = whole and post.correct_idx is not None and 0 <= post.correct_idx < len(choices)
        return Question(
            ref=str(post.id),
            stem=post.stem,
            choices=choices,
            correct_idx=post.correct_idx if has_key else None,
            type=post.type,
            explanation=post.explanation,
            lang=post.lang or None,
            difficulty=post.difficulty,
            subjects=tuple(self.slug_by_id[term_id] for term_id in post.subject_ids),
            source=post.source,
        )
