"""Join and decode a source's rows. This is the only place that makes a Bench."""

import sys
from collections import defaultdict
from dataclasses import replace

from qwsync.bench import latin1
from qwsync.bench.columns import describe_columns, plugin_tables
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, META_KEYS, SUBJECT_TAXONOMY, SiteRows
from qwsync.bench.values import decode_choices, decode_integer, decode_text
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, Post, Subject, in_name_order
from qwsync.core.fingerprint import decode_entities
from qwsync.core.marks import ROLLED_BACK_META, WRITTEN_META, WrittenMark

MetaValues = dict[str, dict[int, str]]  # by key, then post ID


def assemble(rows: SiteRows, plugin: Plugin) -> Bench:
    meta = {key: rows.meta.first_values(key) for key in META_KEYS}
    detected = [*rows.origin.detected, *describe_columns(rows, plugin.columns)]
    holds_raw_utf8 = latin1.holds_raw_utf8(rows, meta["qw_choices"].values())
    if holds_raw_utf8:
        rows, meta = _as_wordpress_sees_them(rows, meta)
        detected.append("The latin1 tables hold raw UTF-8, and are read as WordPress reads them.")
    subjects = [
        Subject(term.term_id, term.slug, decode_entities(term.name), term.parent)
        for term in rows.terms
        if term.taxonomy == SUBJECT_TAXONOMY
    ]
    return Bench(
        origin=replace(rows.origin, detected=detected),
        posts=_posts(rows, meta, plugin),
        quizzes=rows.quizzes,
        subjects=in_name_order(subjects),
        tables=plugin_tables(rows, plugin.columns),
        plugin=rows.plugin,
        charsets=rows.charsets,
        holds_raw_utf8=holds_raw_utf8,
    )


def _as_wordpress_sees_them(rows: SiteRows, meta: MetaValues) -> tuple[SiteRows, MetaValues]:
    undo = latin1.undo
    questions = [
        row._replace(title=undo(row.title), content=undo(row.content)) for row in rows.questions
    ]
    terms = [term._replace(name=undo(term.name)) for term in rows.terms]
    values = {
        key: {post_id: undo(value) for post_id, value in by_post.items()}
        for key, by_post in meta.items()
    }
    return replace(rows, questions=questions, terms=terms), values


def _posts(rows: SiteRows, meta: MetaValues, plugin: Plugin) -> list[Post]:
    difficulties, subject_ids = _terms_by_post(rows)
    types, choices, keys = meta["qw_type"], meta["qw_choices"], meta["qw_correct_idx"]
    explanations, langs, sources = meta["qw_explanation"], meta["qw_lang"], meta["qw_source"]
    written = {post_id: WrittenMark.parse(text) for post_id, text in meta[WRITTEN_META].items()}
    rolled_back = meta[ROLLED_BACK_META]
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
        )
        posts.append(post)
    return posts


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
