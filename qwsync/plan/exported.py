"""Rows of a table that `export` wrote, which name their post and its digest at the time."""

from dataclasses import replace
from typing import NamedTuple

from qwsync.core.fields import Fields
from qwsync.core.question import TYPES, Question
from qwsync.corpus import vocabulary
from qwsync.corpus.records import tidied


class Stamp(NamedTuple):
    post_id: int
    digest: str


def stamp_of(question: Question, home_url: str) -> Stamp | None:
    """None for a row of another site, where the same ID is another post."""
    extras = question.context.extras if question.context else None
    if not extras:
        return None
    named = {name.strip().lower(): value for name, value in extras.items()}
    post_id, site = named.get("qwsync_post", ""), named.get("qwsync_site", "")
    is_id = post_id.isascii() and post_id.isdecimal() and len(post_id) <= 20
    if not is_id or site.rstrip("/") != home_url.rstrip("/"):
        return None
    return Stamp(int(post_id), named.get("qwsync_digest", ""))


def with_edits(stored: Fields, row: Fields, roles: frozenset[str]) -> Fields:
    """The stored fields with what an editor changed in the row.

    Reading tidies text, which is no change, and neither is a column that was taken out.
    """
    lang = stored.lang and vocabulary.language(tidied(stored.lang))
    difficulty = stored.difficulty and vocabulary.difficulty(stored.difficulty)
    edited = stored
    if row.stem != tidied(stored.stem):
        edited = replace(edited, stem=row.stem)
    if (row.choices, row.correct_idx) != _choices_as_read(stored):
        edited = replace(edited, choices=_choices(stored, row), correct_idx=row.correct_idx)
    if "explanation" in roles and row.explanation != tidied(stored.explanation):
        edited = replace(edited, explanation=row.explanation)
    if "lang" in roles and row.lang != (lang or None):
        edited = replace(edited, lang=row.lang)
    if "difficulty" in roles and row.difficulty != difficulty:
        edited = replace(edited, difficulty=row.difficulty)
    if "subjects" in roles:
        edited = replace(edited, subjects=row.subjects)
    # Reading infers a type where the cell has no valid one, so that alone shows no edit.
    if ("type" in roles) if stored.type in TYPES else (edited != stored):
        edited = replace(edited, type=row.type)
    return edited


def _choices_as_read(stored: Fields) -> tuple[tuple[str, ...], int | None]:
    texts = [tidied(choice) for choice in stored.choices]
    key = stored.correct_idx
    return tuple(filter(None, texts)), None if key is None else key - texts[:key].count("")


def _choices(stored: Fields, row: Fields) -> tuple[str, ...]:
    as_stored = {tidied(choice): choice for choice in stored.choices}
    return tuple(as_stored.get(choice, choice) for choice in row.choices)
