"""Join and decode a source's rows. This is the only place that makes a Bench."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from itertools import repeat
from typing import Any, TypeVar

from qwsync.bench.columns import describe_columns, plugin_tables
from qwsync.bench.quizzes import describe_quizzes, quiz_contents
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, SUBJECT_TAXONOMY, Meta, PostRow, SiteRows
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post, Subject, in_name_order
from qwsync.core.fingerprint import decode_entities
from qwsync.core.marks import ROLLED_BACK_META, TRASH_TIME_META, WRITTEN_META, WrittenMark
from qwsync.wordpress.phpserial import (
    SERVER_LATIN1,
    Unreadable,
    is_readable,
    looks_serialized,
    plain_list,
    unserialize,
)

_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,18}\s*", re.ASCII)
_TO_BYTE = {ord(character): byte for byte, character in enumerate(SERVER_LATIN1)}

_ByField = dict[str, Iterable[Any]]  # for each field of Post, the values of all posts
_Term = TypeVar("_Term", str, int)  # a slug or a term ID


def assemble(rows: SiteRows, plugin: Plugin) -> Bench:
    """Rows that the caller does not keep are freed part by part, as the bench grows."""
    rows = replace(rows)
    detected = [*rows.origin.detected, *describe_columns(rows, plugin.columns)]
    is_raw = _holds_raw_utf8(rows)
    if is_raw:
        rows = _as_wordpress_sees_them(rows)
        detected.append("The latin1 tables hold raw UTF-8, and are read as WordPress reads them.")
    subjects = [
        Subject(term.term_id, term.slug, decode_entities(term.name), term.parent)
        for term in rows.terms
        if term.taxonomy == SUBJECT_TAXONOMY
    ]
    contents = quiz_contents(rows, subjects)
    detected += describe_quizzes(rows, contents)
    tables = plugin_tables(rows, plugin.columns)
    rows.index = rows.subject_rows = None
    return Bench(
        origin=replace(rows.origin, detected=detected),
        posts=_posts(rows, plugin),
        quizzes=rows.quizzes,
        subjects=in_name_order(subjects),
        tables=tables,
        plugin=rows.plugin,
        charsets=rows.charsets,
        holds_raw_utf8=is_raw,
        details=rows.details,
        quiz_contents=contents,
    )


def _posts(rows: SiteRows, plugin: Plugin) -> list[Post]:
    """Field by field, which takes half as long as post by post. It empties `rows`."""
    questions, rows.questions = sorted(rows.questions), []
    ids = [row.id for row in questions]
    columns: _ByField = {"id": ids, **_of_terms(rows, ids)}
    rows.links = []
    columns |= _of_posts_table(questions)
    del questions
    columns |= _of_meta(rows.meta, ids, plugin)
    rows.meta = Meta()
    return list(map(Post, *(columns[field.name] for field in fields(Post))))


def _of_terms(rows: SiteRows, ids: list[int]) -> _ByField:
    levels = {t.term_taxonomy_id: t.slug for t in rows.terms if t.taxonomy == DIFFICULTY_TAXONOMY}
    subjects = {t.term_taxonomy_id: t.term_id for t in rows.terms if t.taxonomy == SUBJECT_TAXONOMY}
    return {
        "difficulties": list(map(_terms_by_post(rows.links, levels).get, ids, repeat(()))),
        "subject_ids": list(map(_terms_by_post(rows.links, subjects).get, ids, repeat(()))),
    }


def _of_posts_table(questions: list[PostRow]) -> _ByField:
    return {
        "status": [sys.intern(row.status) for row in questions],
        "stem": [row.content if row.content.strip() else row.title for row in questions],
        "guid": [row.guid for row in questions],
        "title": [
            None if title is text else _label(title, text) for _, _, title, text, _ in questions
        ],
    }


def _of_meta(meta: Meta, ids: list[int], plugin: Plugin) -> _ByField:
    def stored(key: str) -> list[str | None]:
        return list(map(meta.first_values(key).get, ids))

    types, choices = stored("qw_type"), stored("qw_choices")
    keys, base = map(decode_integer, stored("qw_correct_idx")), plugin.correct_idx_base
    accept_json = plugin.json_choices
    return {
        "type": _texts(types),
        "correct_idx": [None if key is None else key - base for key in keys],
        "explanation": _texts(stored("qw_explanation")),
        "lang": _texts(stored("qw_lang")),
        "source": _texts(stored("qw_source")),
        "lacks_meta": [None in pair for pair in zip(types, choices, strict=True)],
        "written": [
            None if text is None else WrittenMark.parse(text) for text in stored(WRITTEN_META)
        ],
        "rolled_back": map(_rollback_marks(meta).get, ids),
        "choices": [decode_choices(text, accept_json) for text in choices],
    }


def _rollback_marks(meta: Meta) -> dict[int, str]:
    """By post ID, but not where an editor has restored the post and trashed it again since."""
    marked, trashed = map(meta.newest_ids, (ROLLED_BACK_META, TRASH_TIME_META))
    marks = meta.first_values(ROLLED_BACK_META).items()
    return {post_id: plan for post_id, plan in marks if marked[post_id] > trashed.get(post_id, 0)}


def _texts(stored: list[str | None]) -> list[str | None]:
    """Few texts have the semicolon or brace without which none is serialized."""
    return [decode_text(text) if text and (";" in text or "}" in text) else text for text in stored]


def _label(title: str, content: str) -> str | None:
    """The title, unless it is the stem or a copy of it."""
    return None if content.strip() in ("", title.strip()) else title


def _terms_by_post(
    links: list[tuple[int, int]], terms: dict[int, _Term]
) -> dict[int, tuple[_Term, ...]]:
    """Each post's share of `terms`, which are given by term_taxonomy_id, in ascending order."""
    alone = {own_id: (term,) for own_id, term in terms.items()}
    found: dict[int, tuple[_Term, ...]] = {}
    several: dict[int, list[_Term]] = {}
    for post_id, own_id in links:
        if own_id not in alone:
            continue
        if post_id in found:
            several.setdefault(post_id, list(found[post_id])).append(terms[own_id])
        else:
            found[post_id] = alone[own_id]
    found.update((post_id, tuple(sorted(its))) for post_id, its in several.items())
    return found


def _stored_value(stored: str) -> object:
    """Unserialized once if it looks serialized; None if the site can't read it."""
    if not looks_serialized(stored):
        return stored
    try:
        return unserialize(stored)
    except Unreadable:
        return None


def decode_text(stored: str | None) -> str | None:
    if stored is None:
        return None
    value = _stored_value(stored)
    return value if isinstance(value, str) else None


def decode_choices(stored: str | None, accept_json: bool) -> Sequence[object] | None:
    if stored is None:
        return None
    value = plain_list(stored) or _stored_value(stored)
    if accept_json and isinstance(value, str):
        value = _from_json(value)
    return tuple(value) if isinstance(value, list) else None


def _from_json(text: str) -> object:
    try:
        value = json.loads(text, parse_constant=int)  # PHP knows no NaN, and int() refuses it
        json.dumps(value, ensure_ascii=False).encode()  # nor half of a surrogate pair
    except (ValueError, RecursionError):
        return None
    return value


@lru_cache(maxsize=64)  # nearly always one of a few digits
def decode_integer(stored: str | None) -> int | None:
    if stored is None:
        return None
    value = stored if stored.isdigit() else _stored_value(stored)
    if isinstance(value, str):
        return int(value) if _INTEGER.fullmatch(value) else None
    return value if type(value) is int else None


def _undo_latin1(text: str) -> str:
    """The text as WordPress sees it; unchanged if it is not UTF-8 misread as latin1."""
    if text.isascii():
        return text
    try:
        return text.translate(_TO_BYTE).encode("latin-1").decode("utf-8")
    except UnicodeError:
        return text


def _holds_raw_utf8(rows: SiteRows) -> bool:
    """Whether the site keeps UTF-8 bytes in latin1 tables, as it does if DB_CHARSET is latin1.

    WordPress reads those bytes back as they are, but any other client gets `cafÃ©`. Such tables
    can also hold true latin1. The byte lengths inside serialized values tell the two apart.
    """
    known = [rows.charsets.get(table) for table in ("posts", "postmeta")]
    if all(charset not in (None, "latin1") for charset in known):
        return False
    stored_choices = rows.meta.first_values("qw_choices").values()
    non_ascii = [text for text in stored_choices if not text.isascii() and looks_serialized(text)]
    readable_as_is = sum(map(is_readable, non_ascii))
    readable_undone = sum(
        _undo_latin1(text) != text and is_readable(_undo_latin1(text)) for text in non_ascii
    )
    if readable_as_is or readable_undone:
        return readable_undone > readable_as_is
    # The choices are all ASCII, so use the other text: true latin1 is hardly ever valid UTF-8.
    texts = [post.content or post.title for post in rows.questions]
    texts += [term.name for term in rows.terms]
    accented = [text for text in texts if not text.isascii()]
    return (
        "latin1" in known
        and bool(accented)
        and all(_undo_latin1(text) != text for text in accented)
    )


def _as_wordpress_sees_them(rows: SiteRows) -> SiteRows:
    questions = [
        row._replace(title=_undo_latin1(row.title), content=_undo_latin1(row.content))
        for row in rows.questions
    ]
    terms = [term._replace(name=_undo_latin1(term.name)) for term in rows.terms]
    meta = Meta()
    meta.add((*row[:3], _undo_latin1(row[3] or "")) for row in rows.meta)
    quiz_meta = rows.quiz_meta and [(*row[:2], _undo_latin1(row[2])) for row in rows.quiz_meta]
    return replace(rows, questions=questions, terms=terms, meta=meta, quiz_meta=quiz_meta)
