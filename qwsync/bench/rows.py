"""The rows that every source yields, not yet decoded or joined, and the prefix of their tables."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from qwsync.core.bench import Details, Origin, PluginAnswers
from qwsync.core.errors import QwsyncError
from qwsync.core.marks import ROLLED_BACK_META, TRASH_TIME_META, WRITTEN_META
from qwsync.core.words import listed

QUESTION_TYPE = "qw_question"
QUIZ_TYPE = "qw_quiz"
DIFFICULTY_TAXONOMY = "qw_difficulty"
SUBJECT_TAXONOMY = "qw_subject"
META_KEYS = (
    "qw_type",
    "qw_choices",
    "qw_correct_idx",
    "qw_explanation",
    "qw_lang",
    "qw_source",
    WRITTEN_META,
    ROLLED_BACK_META,
    TRASH_TIME_META,
)

DATE_COLUMNS = ("post_date", "post_date_gmt", "post_modified", "post_modified_gmt")

# Table names, without the site's prefix.
CORE_TABLES = ("posts", "postmeta", "terms", "term_taxonomy", "term_relationships", "options")
INDEX_TABLE = "qwizz_question_index"
SUBJECTS_TABLE = "qwizz_question_subjects"

MetaRow = tuple[int, int, str, str | None]  # meta_id, post_id, meta_key, meta_value


class PostRow(NamedTuple):
    id: int
    status: str
    title: str
    content: str
    guid: str


class TermRow(NamedTuple):
    term_id: int
    term_taxonomy_id: int
    taxonomy: str
    name: str
    slug: str
    parent: int


@dataclass
class RawTable:
    """One of the plugin's tables, whose columns are not known beforehand. NULL is ``""``."""

    name: str
    columns: dict[str, list[str]]


@dataclass
class _MetaColumn:
    meta_ids: "array[int]" = field(default_factory=lambda: array("Q"))
    post_ids: "array[int]" = field(default_factory=lambda: array("Q"))
    values: list[str] = field(default_factory=list)


class Meta:
    """Meta rows of the keys that qwsync reads, held by column, as each question has many."""

    def __init__(self) -> None:
        self._columns = {key: _MetaColumn() for key in META_KEYS}

    def add(self, rows: Iterable[MetaRow]) -> None:
        """Take rows in any order. Other keys, even those that differ only in case, are dropped."""
        columns = self._columns
        for meta_id, post_id, key, value in rows:
            column = columns.get(key)
            if column is not None:
                column.meta_ids.append(meta_id)
                column.post_ids.append(post_id)
                column.values.append(value or "")

    def first_values(self, key: str) -> dict[int, str]:
        """Each post's value: where the key repeats, that of the lowest `meta_id`."""
        column = self._columns[key]
        values = dict(zip(column.post_ids, column.values, strict=True))
        if len(values) == len(column.values):
            return values
        rows = zip(column.meta_ids, column.post_ids, column.values, strict=True)
        return {post_id: value for _, post_id, value in sorted(rows, reverse=True)}

    def newest_ids(self, key: str) -> dict[int, int]:
        """Each post's highest `meta_id` under a key."""
        column = self._columns[key]
        return dict(sorted(zip(column.post_ids, column.meta_ids, strict=True)))

    def has_repeated_ids(self) -> bool:
        return any(len(set(one.meta_ids)) < len(one.meta_ids) for one in self._columns.values())

    def __iter__(self) -> Iterator[MetaRow]:
        for key, column in self._columns.items():
            rows = zip(column.meta_ids, column.post_ids, column.values, strict=True)
            for meta_id, post_id, value in rows:
                yield meta_id, post_id, key, value


@dataclass
class SiteRows:
    """Meta and links of posts that are no questions may be present; they are ignored."""

    origin: Origin
    questions: list[PostRow] = field(default_factory=list)
    quizzes: dict[int, str] = field(default_factory=dict)  # post ID: status
    # Quiz ID, key, value. None where the source does not hold it.
    quiz_meta: list[tuple[int, str, str]] | None = field(default_factory=list)
    meta: Meta = field(default_factory=Meta)
    terms: list[TermRow] = field(default_factory=list)  # of the two taxonomies
    links: list[tuple[int, int]] = field(default_factory=list)  # post ID, term_taxonomy_id
    index: RawTable | None = None
    subject_rows: RawTable | None = None
    # Character sets of the tables, by name without the prefix, where the source tells them.
    charsets: dict[str, str] = field(default_factory=dict)
    plugin: PluginAnswers = field(default_factory=PluginAnswers)
    details: Details | None = None
    extra: dict[str, Any] = field(default_factory=dict)  # see read_wpcli
    # Of every question by post ID, where the rows are only those of an Excerpt.
    stems: dict[int, str] = field(default_factory=dict)

    def moved(self) -> "SiteRows":
        """The same rows in a new object. This one keeps only the small parts."""
        whole = replace(self)
        self.questions, self.meta, self.links = [], Meta(), []
        self.index = self.subject_rows = None
        return whole


class Excerpt(NamedTuple):
    """Asks a live site for the rows of a few questions only."""

    post_ids: Collection[int]
    with_stems: bool  # of all other questions


def choose_prefix(tables: Collection[str], given: str | None, where: str) -> str:
    """The given prefix or the only one there is, once all its core tables are known to exist."""
    candidates = _candidates(tables)
    if given is not None and given not in candidates:
        others = f" It has {listed(candidates)}." if candidates else ""
        raise QwsyncError(f"{where} has no WordPress tables with the prefix {given}.{others}")
    if not candidates:
        raise QwsyncError(
            f"{where} has no WordPress tables. Check that it is the site's database, "
            "and that its tables may be read."
        )
    if given is None and len(candidates) > 1:
        with_plugin = [prefix for prefix in candidates if prefix + INDEX_TABLE in tables]
        hint = f" QuizWizz's tables are in {listed(with_plugin)}." if with_plugin else ""
        raise QwsyncError(
            f"{where} holds several sites: {listed(candidates, 30)}.{hint} Choose with --prefix."
        )
    prefix = candidates[0] if given is None else given
    missing = [prefix + table for table in CORE_TABLES if prefix + table not in tables]
    if missing:
        raise QwsyncError(
            f"{where} lacks {listed(missing)}, which an audit needs. If the site has it, "
            "grant SELECT on it, or include it in the dump."
        )
    return prefix


def _candidates(tables: Collection[str]) -> list[str]:
    """Prefixes with two or more of our tables: other plugins have tables like `wp_x_posts`."""
    ours = (*CORE_TABLES, INDEX_TABLE)
    prefixes = {
        table.removesuffix(name) for table in tables for name in ours if table.endswith(name)
    }
    scores = {prefix: sum(prefix + name in tables for name in ours) for prefix in prefixes}
    sites = [prefix for prefix, score in scores.items() if score > len(ours) // 2]
    return sorted(sites or [prefix for prefix, score in scores.items() if score >= 2])
