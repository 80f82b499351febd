"""Join and decode a source's rows. This is the only place that makes a Bench."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from qwsync.bench.columns import describe_columns, plugin_tables
from qwsync.bench.quizzes import describe_quizzes, quiz_contents
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, META_KEYS, SUBJECT_TAXONOMY, SiteRows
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

MetaValues = dict[str, dict[int, str]]  # by key, then post ID


def assemble(rows: SiteRows, plugin: Plugin) -> Bench:
    meta = {key: rows.meta.first_values(key) for key in META_KEYS}
    detected = [*rows.origin.detected, *describe_columns(rows, plugin.columns)]
    is_raw = _holds_raw_utf8(rows, meta["qw_choices"].values())
    if is_raw:
        rows, meta = _as_wordpress_sees_them(rows, meta)
        detected.append("The latin1 tables hold raw UTF-8, and are read as WordPress reads them.")
    subjects = [
        Subject(term.term_id, term.slug, decode_entities(term.name), term.parent)
        for term in rows.terms
        if term.taxonomy == SUBJECT_TAXONOMY
    ]
    contents = quiz_contents(rows, subjects)
    detected += describe_quizzes(rows, contents)
    return Bench(
        origin=replace(rows.origin, detected=detected),
        posts=_posts(rows, meta, plugin),
        quizzes=rows.quizzes,
        subjects=in_name_order(subjects),
        tables=plugin_tables(rows, plugin.columns),
        plugin=rows.plugin,
        charsets=rows.charsets,
        holds_raw_utf8=is_raw,
        details=rows.details,
        quiz_contents=contents,
    )


def _posts(rows: SiteRows, meta: MetaValues, plugin: Plugin) -> list[Post]:
    difficulties, subject_ids = _terms_by_post(rows)
    types, choices, keys = meta["qw_type"], meta["qw_choices"], meta["qw_correct_idx"]
    explanations, langs, sources = meta["qw_explanation"], meta["qw_lang"], meta["qw_source"]
    written = {post_id: WrittenMark.parse(text) for post_id, text in meta[WRITTEN_META].items()}
    marked, trashed = map(rows.meta.newest_ids, (ROLLED_BACK_META, TRASH_TIME_META))
    rolled_back = {
        post_id: plan_id
        for post_id, plan_id in meta[ROLLED_BACK_META].items()
        if marked[post_id] > trashed.get(post_id, 0)
    }
    posts = []
    for post_id, status, title, content, guid in sorted(rows.questions):
        key = decode_integer(keys.get(post_id))
        post = Post(
            id=post_id,
            status=sys.intern(status),
            stem=content if content.strip() else title,
            type=decode_text(types.get(post_id)),
            choices=decode_choices(choices.get(post_id), plugin.json_choices),
            correct_idx=None if key is None else key - plugin.correct_idx_base,
            explanation=decode_text(explanations.get(post_id)),
            lang=decode_text(langs.get(post_id)),
            source=decode_text(sources.get(post_id)),
            difficulties=tuple(sorted(difficulties.get(post_id, ()))),
            subject_ids=tuple(sorted(subject_ids.get(post_id, ()))),
            lacks_meta=post_id not in types or post_id not in choices,
            guid=guid,
            written=written.get(post_id),
            rolled_back=rolled_back.get(post_id),
            title=None if title is content else _label(title, content),
        )
        posts.append(post)
    return posts


def _label(title: str, content: str) -> str | None:
    """The title, unless it is the stem or a copy of it."""
    return None if content.strip() in ("", title.strip()) else title


def _terms_by_post(rows: SiteRows) -> tuple[dict[int, list[str]], dict[int, list[int]]]:
    """Each post's difficulty slugs and subject term IDs."""
    terms = {term.term_taxonomy_id: term for term in rows.terms}
    difficulties: dict[int, list[str]] = defaultdict(list)
    subject_ids: dict[int, list[int]] = defaultdict(list)
    for post_id, term_taxonomy_id in rows.links:
        term = terms.get(term_taxonomy_id)
        if term is None:
            continue
        if term.taxonomy == DIFFICULTY_TAXONOMY:
            difficulties[post_id].append(term.slug)
        elif term.taxonomy == SUBJECT_TAXONOMY:
            subject_ids[post_id].append(term.term_id)
    return difficulties, subject_ids


def _stored_value(stored: str) -> object:
    """Unserialized once if it looks serialized; None if the site can't read it."""
    if not looks_serialized(stored):
        return stored
    try:
        return unserialize(stored)
    except Unreadable:
        return None


def decode_text(stored: str | None) -> str | None:
    # A short cut for most text: a serialized value always has a colon or a semicolon.
    if stored is None or (":" not in stored and ";" not in stored):
        return stored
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


def _holds_raw_utf8(rows: SiteRows, stored_choices: Iterable[str]) -> bool:
    """Whether the site keeps UTF-8 bytes in latin1 tables, as it does if DB_CHARSET is latin1.

    WordPress reads those bytes back as they are, but any other client gets `cafÃ©`. Such tables
    can also hold true latin1. The byte lengths inside serialized values tell the two apart.
    """
    known = [rows.charsets.get(table) for table in ("posts", "postmeta")]
    if all(charset not in (None, "latin1") for charset in known):
        return False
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


def _as_wordpress_sees_them(rows: SiteRows, meta: MetaValues) -> tuple[SiteRows, MetaValues]:
    questions = [
        row._replace(title=_undo_latin1(row.title), content=_undo_latin1(row.content))
        for row in rows.questions
    ]
    terms = [term._replace(name=_undo_latin1(term.name)) for term in rows.terms]
    values = {
        key: {post_id: _undo_latin1(value) for post_id, value in by_post.items()}
        for key, by_post in meta.items()
    }
    quiz_meta = rows.quiz_meta and [(*row[:2], _undo_latin1(row[2])) for row in rows.quiz_meta]
    return replace(rows, questions=questions, terms=terms, quiz_meta=quiz_meta), values
