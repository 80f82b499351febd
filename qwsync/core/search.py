"""Which questions a query matches."""

import fnmatch
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from qwsync.core.bench import HIDDEN_STATUSES, Bench, Post
from qwsync.core.fields import Field
from qwsync.core.fingerprint import plain_text
from qwsync.core.query import (
    TERM_FIELDS,
    AllOf,
    AnyOf,
    Expression,
    Negation,
    Query,
    QueryTerm,
    Word,
)
from qwsync.core.question import Question

_UNSETTABLE_STATUSES = ("future", "auto-draft")
_ANY_TEXT = ("stem", "choice", "explanation")
_BETWEEN_TEXTS = "\0"  # which no phrase spans

# Of Latin, Greek, Cyrillic, Hebrew and Arabic. The marks of other scripts spell other words.
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0652]")
_PLAIN = dict(zip("øłđħı‘’“”‐‑–—", "oldhi''\"\"----", strict=True)) | {"æ": "ae", "œ": "oe"}
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")

Item = Post | Question
Test = Callable[[Item], bool]
# The refs that `finding:`, `plan:` or `in:` names, from the term's name and value.
LookUp = Callable[[str, Word], Collection[str]]


def folded(text: str) -> str:
    """A text without case and accents, on one line."""
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
        text = _NOT_PLAIN.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFC", bare))
    return " ".join(text.lower().split())


def ref_of(item: Item) -> str:
    return str(item.id) if isinstance(item, Post) else item.ref


class Matches(NamedTuple):
    posts: list[Post]
    records: list[Question]
    in_trash: int  # further posts that would match if the query asked for the trash


def search(
    query: Query, bench: Bench | None, records: Sequence[Question], look_up: LookUp
) -> Matches:
    return _Search(query, bench, records, look_up).matches()


class _Search:
    def __init__(
        self, query: Query, bench: Bench | None, records: Sequence[Question], look_up: LookUp
    ) -> None:
        self._query, self._bench, self._look_up = query, bench, look_up
        self._items: list[Item] = [*(bench.posts if bench else ()), *records]
        self._texts: dict[str, dict[int, str]] = defaultdict(dict)  # by term name, then id(item)

    def matches(self) -> Matches:
        test, asks = self._compiled(self._query.expression)
        posts, records, in_trash = [], [], 0
        for item in filter(test, self._items):
            if isinstance(item, Question):
                records.append(item)
            elif item.status not in HIDDEN_STATUSES or asks(item):
                posts.append(item)
            else:
                in_trash += item.status == "trash"
        return Matches(posts, records, in_trash)

    def _compiled(self, expression: Expression) -> tuple[Test, Test]:
        """Whether an item matches, and whether one that matches does so by a `status:` term."""
        match expression:
            case QueryTerm(name):
                test = self._test(expression)
                return test, lambda _: name == "status"
            case Negation(part):
                excluded, _ = self._compiled(part)
                return lambda item: not excluded(item), lambda _: False
            case AllOf(parts) | AnyOf(parts):
                pairs = [self._compiled(part) for part in parts]
                combine = all if isinstance(expression, AllOf) else any
                return (
                    lambda item: combine(test(item) for test, _ in pairs),
                    lambda item: any(test(item) and asks(item) for test, asks in pairs),
                )

    def _test(self, term: QueryTerm) -> Test:
        field = TERM_FIELDS.get(term.name)
        if term.name == "id":
            ids = {int(word.text) for word in term.values}
            return lambda item: isinstance(item, Post) and item.id in ids
        if term.name in ("finding", "plan", "in"):
            refs = {ref for word in term.values for ref in self._look_up(term.name, word)}
            return lambda item: ref_of(item) in refs
        if term.name in ("subject", "under"):
            return self._by_subject(term)
        if field and field.queried_by == "value":
            return self._by_value(field, term.values)
        return self._by_words(term.name, term.values[0])

    def _by_words(self, name: str, word: Word) -> Test:
        known = self._texts[name]

        def text_of(item: Item) -> str:
            if id(item) not in known:
                known[id(item)] = _searchable([t for one in names for t in self._values(item, one)])
            return known[id(item)]

        names, wanted = (name,) if name else _ANY_TEXT, folded(word.text)
        if name and word.means_empty:
            return lambda item: not text_of(item).strip(f" {_BETWEEN_TEXTS}")
        if not wanted:
            raise self._query.error(word, "An accent alone can't be searched for.")
        return lambda item: wanted in text_of(item)

    def _by_value(self, field: Field, words: Iterable[Word]) -> Test:
        name = field.name
        held = {value for item in self._items for value in self._values(item, name)}
        known = [*field.values, *(_UNSETTABLE_STATUSES if name == "status" else ())]
        known += sorted(held.difference(known))
        wanted: set[str] = set()
        for word in words:
            fitting = {""} if word.means_empty else set(filter(_whole(word), known))
            if field.values and not fitting:
                raise self._query.unknown(word, name, known)
            wanted |= fitting
        return lambda item: not wanted.isdisjoint(self._values(item, name) or ("",))

    def _by_subject(self, term: QueryTerm) -> Test:
        """Posts are filed by term ID, and records by whatever their file calls a subject."""
        subjects = self._bench.subjects if self._bench else []
        term_ids: set[int] = set()
        texts: set[str] = set()
        for word in (word for word in term.values if not word.means_empty):
            if term.name == "under" and self._bench is None:
                problem = "Only a bench tells what is under a subject. Give one, or use subject:."
                raise self._query.error(word, problem)
            fits = _whole(word)
            found = {one.id for one in subjects if any(map(fits, _names(one.slug, one.name)))}
            in_files = set(filter(fits, self._subjects_of_records))
            if not found and not in_files:
                slugs = (unquote(one.slug) for one in subjects)
                raise self._query.unknown(word, "subject", [*slugs, *self._subjects_of_records])
            term_ids |= self._with_descendants(found) if term.name == "under" else found
            texts |= in_files
        named = (_names(one.slug, one.name) for one in subjects if one.id in term_ids)
        spellings = {folded(text) for names in named for text in names}
        texts.update(text for text in self._subjects_of_records if folded(text) in spellings)
        takes_unfiled = any(word.means_empty for word in term.values)
        wanted = term_ids | texts

        def test(item: Item) -> bool:
            filed = item.subject_ids if isinstance(item, Post) else item.subjects
            return not wanted.isdisjoint(filed) if filed else takes_unfiled

        return test

    @cached_property
    def _subjects_of_records(self) -> list[str]:
        records = (item for item in self._items if isinstance(item, Question))
        return sorted({text for record in records for text in record.subjects})

    def _with_descendants(self, term_ids: set[int]) -> set[int]:
        subjects = self._bench.subjects if self._bench else []
        found = set(term_ids)
        while children := {one.id for one in subjects if one.parent in found} - found:
            found |= children
        return found

    @staticmethod
    def _values(item: Item, name: str) -> Sequence[str]:
        """What is stored, also of a broken post: both its difficulties, or its one good choice."""
        if name == "choice":
            return [choice for choice in item.choices or () if isinstance(choice, str)]
        if name == "difficulty" and isinstance(item, Post):
            return item.difficulties
        if name == "answer":
            choices, at = item.choices or (), item.correct_idx
            value = choices[at] if at is not None and 0 <= at < len(choices) else None
        else:
            value = getattr(item, name, None)  # a record has no status and no title
        return (value,) if value and isinstance(value, str) else ()


def _names(slug: str, name: str) -> tuple[str, ...]:
    return slug, unquote(slug), name


def _searchable(texts: list[str]) -> str:
    """Text with markup is found both as it is stored and as a player reads it."""
    stored = _BETWEEN_TEXTS.join(texts)
    if "&" in stored or "<" in stored:
        stored = _BETWEEN_TEXTS.join([stored, *map(plain_text, texts)])
    return folded(stored)


def _whole(word: Word) -> Callable[[str], bool]:
    """Tests a whole value, with `*` for any text."""
    pattern = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", folded(word.text))))
    return lambda value: pattern.match(folded(value)) is not None
