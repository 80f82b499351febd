"""The rows of one table prefix. All that is not question data is dropped as it goes by."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple, TypeVar

from qwsync.bench.dump.scanner import BadRowError, unquote
from qwsync.bench.dump.schema import name_index_columns, name_subject_columns
from qwsync.bench.rows import (
    DATE_COLUMNS,
    DIFFICULTY_TAXONOMY,
    INDEX_TABLE,
    META_KEYS,
    QUESTION_TYPE,
    QUIZ_TYPE,
    SUBJECT_TAXONOMY,
    SUBJECTS_TABLE,
    PostRow,
    RawTable,
    SiteRows,
    TermRow,
)
from qwsync.core.bench import Details, Origin, PostDates
from qwsync.core.marks import HISTORY_OPTIONS, UNDO_META
from qwsync.wordpress.phpserial import StoredText

REPEATED = "a row is given twice, as when two dumps are joined"
_LARGEST_ID = 2**63 - 1
MOST_OTHER_META = 32 << 20  # bytes
_BYTES_PER_ROW = 200  # beside its value

_Value = TypeVar("_Value")
Literals = Mapping[str, Sequence[bytes]]  # by column name

# What is read of each core table. The plugin's tables are read whole.
NEEDED_COLUMNS = {
    "options": ("option_name", "option_value"),
    "postmeta": ("meta_id", "post_id", "meta_key", "meta_value"),
    "posts": ("id", "post_type", "post_status", "post_title", "post_content", "guid"),
    "term_relationships": ("object_id", "term_taxonomy_id"),
    "term_taxonomy": ("term_taxonomy_id", "term_id", "taxonomy", "parent"),
    "terms": ("term_id", "name", "slug"),
}
DETAIL_COLUMNS = {"options": ("option_id",), "posts": DATE_COLUMNS}  # where the dump has them


@dataclass
class Table:
    """What the dump has said of one table so far."""

    columns: list[str] | None = None
    primary_key: list[str] = field(default_factory=list)
    has_rows: bool = False
    values: dict[str, list[str]] = field(default_factory=dict)  # of a plugin table

    def has_repeats(self) -> bool:
        """A table without a key can hold a row twice, so there all rows must be repeated."""
        key = [self.values[name] for name in self.primary_key if name in self.values]
        columns = key or list(self.values.values())
        if not columns:
            return False
        distinct = len(set(zip(*columns, strict=True)))
        return distinct < len(columns[0]) if key else 2 * distinct <= len(columns[0])


class FirstPass(NamedTuple):
    """What a second reading of a dump knows beforehand."""

    quiz_ids: list[str]


class SiteCollector:
    def __init__(self, label: str, details: bool, earlier: FirstPass | None) -> None:
        self.rows = SiteRows(Origin("dump", label), details=Details() if details else None)
        # Meta comes before posts, so any of it may prove to be a quiz's. If there is too much to
        # keep, and the site has quizzes, the dump has to be read again.
        self._other_meta: list[Literals] = []
        self._other_meta_bytes = 0
        self._earlier = earlier
        self.tables: dict[str, Table] = {}  # by name without the prefix
        self.text = StoredText()
        self.client_charset: str | None = None
        self.problem: str | None = None
        # Links of other posts are dropped once the posts have gone by. If a question turns up
        # after that, the dump has to be read again.
        self._dropped_links_early = False
        self._dropped_links = False
        self._question_ids: set[int] = set()
        self._taxonomies: dict[int, tuple[int, str, int]] = {}  # term ID, taxonomy, parent
        self._terms: dict[int, tuple[str, str]] = {}  # name, slug

    def add(self, kind: str, literals: Literals) -> None:
        match kind:
            case "options":
                self._add_options(literals)
            case "postmeta":
                self._add_meta(literals)
            case "posts":
                self._add_questions(self._where(literals, "post_type", QUESTION_TYPE))
                self._add_quizzes(self._where(literals, "post_type", QUIZ_TYPE))
            case "term_relationships":
                self._add_links(literals)
            case "term_taxonomy":
                self._add_taxonomies(literals)
            case "terms":
                self._add_terms(literals)
            case _:
                self._add_plugin_rows(self.tables[kind], literals)

    def finish(self, prefix: str) -> SiteRows:
        rows = self.rows
        rows.origin.prefix = prefix
        rows.terms = [
            TermRow(term_id, taxonomy_id, taxonomy, *self._terms[term_id], parent)
            for taxonomy_id, (term_id, taxonomy, parent) in self._taxonomies.items()
            if term_id in self._terms
        ]
        rows.quiz_meta = list(self._quiz_meta())
        rows.index = self._plugin_table(prefix, INDEX_TABLE)
        rows.subject_rows = self._plugin_table(prefix, SUBJECTS_TABLE)
        return rows

    @property
    def to_read_again(self) -> FirstPass | None:
        lost_quiz_meta = self._other_meta_bytes > MOST_OTHER_META and self.rows.quizzes
        is_needed = self._earlier is None and (self._dropped_links_early or lost_quiz_meta)
        return FirstPass(list(map(str, self.rows.quizzes))) if is_needed else None

    @property
    def has_unnamed_terms(self) -> bool:
        return any(term_id not in self._terms for term_id, _, _ in self._taxonomies.values())

    def table_with_repeats(self) -> str | None:
        """Of the tables whose rows are kept as lists. The others are checked as they are read."""
        if self.rows.meta.has_repeated_ids():
            return "postmeta"
        if len(set(self.rows.links)) < len(self.rows.links):
            return "term_relationships"
        return next((kind for kind, table in self.tables.items() if table.has_repeats()), None)

    def _plugin_table(self, prefix: str, kind: str) -> RawTable | None:
        table = self.tables.get(kind)
        if table is None:
            return None
        raw = RawTable(prefix + kind, table.values or {name: [] for name in table.columns or ()})
        if table.columns is not None:
            return raw
        self.rows.origin.detected.append(
            f"The dump names no columns of {raw.name}, so they were told from their values."
        )
        if kind == INDEX_TABLE:
            return name_index_columns(raw)
        subjects = [term for term in self.rows.terms if term.taxonomy == SUBJECT_TAXONOMY]
        return name_subject_columns(raw, subjects, set(map(str, self._question_ids)))

    def _where(self, literals: Literals, column: str, *wanted: str) -> Literals:
        return self._filtered(literals, column, {key.encode() for key in wanted}.__contains__)

    def _starting(self, literals: Literals, column: str, prefix: str) -> Literals:
        return self._filtered(literals, column, lambda text: text.startswith(prefix.encode()))

    def _filtered(self, literals: Literals, column: str, fits: Callable[[bytes], bool]) -> Literals:
        present = set(literals[column])
        kept = {literal for literal in present if fits(unquote(literal))}
        if kept == present:
            return literals
        chosen = list(map(kept.__contains__, literals[column]))
        return {name: list(compress(values, chosen)) for name, values in literals.items()}

    def _texts(self, literals: Literals, *columns: str) -> list[list[str]]:
        return [_texts(literals[column], self.text) for column in columns]

    def _add_options(self, literals: Literals) -> None:
        home = self._where(literals, "option_name", "home")
        for url in _texts(home["option_value"], self.text):
            self.rows.origin.home_url = url
        if self.rows.details is not None and "option_id" in literals:
            ours = self._starting(literals, "option_name", HISTORY_OPTIONS)
            names, values = self._texts(ours, "option_name", "option_value")
            self.rows.details.history += zip(_ids(ours["option_id"]), names, values, strict=True)

    def _add_meta(self, literals: Literals) -> None:
        ours = self._where(literals, "meta_key", *META_KEYS)
        keys, values = self._texts(ours, "meta_key", "meta_value")
        rows = zip(_ids(ours["meta_id"]), _ids(ours["post_id"]), keys, values, strict=True)
        self.rows.meta.add(rows)
        if self.rows.details is not None:
            undo = self._starting(literals, "meta_key", UNDO_META)
            plan_ids = (key.removeprefix(UNDO_META) for key in _texts(undo["meta_key"], self.text))
            self.rows.details.undo_marks += zip(_ids(undo["post_id"]), plan_ids, strict=True)
        if self._earlier:
            self._keep_other_meta(self._where(literals, "post_id", *self._earlier.quiz_ids))
        elif self._other_meta_bytes <= MOST_OTHER_META:
            self._keep_other_meta(literals)

    def _keep_other_meta(self, literals: Literals) -> None:
        ours, undo = {key.encode() for key in META_KEYS}, UNDO_META.encode()
        other = self._filtered(
            literals, "meta_key", lambda key: key not in ours and not key.startswith(undo)
        )
        self._other_meta.append(other)
        values = other["meta_value"]
        self._other_meta_bytes += sum(map(len, values)) + _BYTES_PER_ROW * len(values)

    def _quiz_meta(self) -> Iterator[tuple[int, str, str]]:
        quiz_ids = list(map(str, self.rows.quizzes))
        for literals in self._other_meta if quiz_ids else ():
            of_quizzes = self._where(literals, "post_id", *quiz_ids)
            keys, values = self._texts(of_quizzes, "meta_key", "meta_value")
            yield from zip(_ids(of_quizzes["post_id"]), keys, values, strict=True)

    def _add_questions(self, literals: Literals) -> None:
        post_ids = _ids(literals["id"])
        statuses, guids = self._texts(literals, "post_status", "guid")
        # Title and content are mostly equal, and then share one string.
        stems = _texts([*literals["post_title"], *literals["post_content"]], self.text)
        self.rows.questions += map(
            PostRow, post_ids, statuses, stems, stems[len(post_ids) :], guids
        )
        if self.rows.details is not None and all(name in literals for name in DATE_COLUMNS):
            dates = map(PostDates, *self._texts(literals, *DATE_COLUMNS))
            self.rows.details.dates.update(zip(post_ids, dates, strict=True))
        self._question_ids.update(post_ids)
        if len(self._question_ids) < len(self.rows.questions):
            raise BadRowError(REPEATED)
        if post_ids and self._dropped_links:
            self._dropped_links_early = True

    def _add_quizzes(self, literals: Literals) -> None:
        statuses = _texts(literals["post_status"], self.text)
        _add_new(self.rows.quizzes, _ids(literals["id"]), statuses)

    def _add_links(self, literals: Literals) -> None:
        post_ids = _ids(literals["object_id"])
        links = list(zip(post_ids, _ids(literals["term_taxonomy_id"]), strict=True))
        if self.tables.get("posts", Table()).has_rows and self._earlier is None:
            links = list(compress(links, map(self._question_ids.__contains__, post_ids)))
            self._dropped_links |= len(links) < len(post_ids)
        self.rows.links += links

    def _add_taxonomies(self, literals: Literals) -> None:
        ours = self._where(literals, "taxonomy", DIFFICULTY_TAXONOMY, SUBJECT_TAXONOMY)
        taxonomies = _texts(ours["taxonomy"], self.text)
        entries = zip(_ids(ours["term_id"]), taxonomies, _ids(ours["parent"]), strict=True)
        _add_new(self._taxonomies, _ids(ours["term_taxonomy_id"]), entries)

    def _add_terms(self, literals: Literals) -> None:
        names, slugs = self._texts(literals, "name", "slug")
        entries = zip(names, slugs, strict=True)
        _add_new(self._terms, _ids(literals["term_id"]), entries)

    def _add_plugin_rows(self, table: Table, literals: Literals) -> None:
        if table.values and table.values.keys() != literals.keys():
            raise BadRowError("its INSERT statements differ in their columns")
        for name, column in literals.items():
            table.values.setdefault(name, []).extend(_texts(column, self.text))


def _add_new(by_id: dict[int, _Value], ids: list[int], values: Iterable[_Value]) -> None:
    expected = len(by_id) + len(ids)
    by_id.update(zip(ids, values, strict=True))
    if len(by_id) < expected:
        raise BadRowError(REPEATED)


def _texts(literals: Sequence[bytes], text: StoredText) -> list[str]:
    """Equal values are decoded once and share one string."""
    decoded = {literal: text.decode(unquote(literal)) for literal in set(literals)}
    return list(map(decoded.__getitem__, literals))


def _ids(literals: Sequence[bytes]) -> list[int]:
    try:
        try:
            numbers = list(map(int, literals))
        except ValueError:
            numbers = [int(unquote(literal)) for literal in literals]
    except ValueError:
        raise BadRowError("an ID is not a whole number") from None
    if numbers and not 0 <= min(numbers) <= max(numbers) <= _LARGEST_ID:
        raise BadRowError("an ID is out of range")
    return numbers
