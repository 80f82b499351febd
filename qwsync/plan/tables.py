"""Rows of a table that `export` wrote: their stamp, and what an editor changed in each.

A stamp tells what a row held when it was exported, as `v2-EXPORT-HASHES-TERMS`. EXPORT is the
length of the site's history then, HASHES has one for each field, and TERMS gives each subject's
term with a hash of its slug. Version 1 had one digest of all fields.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import Any, NamedTuple

from qwsync.core.bench import Bench, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import CONTENT, FIELDS, Fields, post_digest, post_fields, question_of
from qwsync.core.merge import base_from_digest, base_of
from qwsync.core.versions import require_known_version
from qwsync.corpus import vocabulary
from qwsync.corpus.model import TableRow
from qwsync.corpus.records import tidied
from qwsync.corpus.writing import lasting_choices
from qwsync.plan.damage import is_converted, is_failed_formula, lost_character, with_lost_characters

FORMAT_VERSION = 2
_HASHED = ("stem", "type", "choices", "explanation", "lang", "difficulty", "source", "status")
_STAMP = re.compile(r"v2-([0-9]{1,9})-([0-9a-f]{64})((?:-[0-9]{1,19}\.[0-9a-f]{8})*)")
_STAMP_OF_VERSION_1 = re.compile("[0-9a-f]{32}")


class Stamp(NamedTuple):
    export: str  # the same in all rows of one export
    hashes: str
    terms: dict[str, int]  # by the hash of the slug


def stamp_for(bench: Bench, post: Post, history_length: int) -> str:
    shown = _as_read(post_fields(bench, post))
    hashes = "".join(_hash(FIELDS[name].value(shown)) for name in _HASHED)
    terms = (f"{term_id}.{_hash(bench.slug_by_id[term_id])}" for term_id in post.subject_ids)
    return "-".join([f"v{FORMAT_VERSION}", str(history_length), hashes, *terms])


def stamp_in(row: TableRow, path: str) -> Stamp | None:
    """None for a row without one, or with one that was damaged."""
    text = (row.stamp or "").lower()
    if found := _STAMP.fullmatch(text):
        pairs = (term.split(".") for term in found[3].split("-")[1:])
        return Stamp(found[1], found[2], {slug: int(term_id) for term_id, slug in pairs})
    if version := re.match("v([0-9]{1,9})-", text):
        require_known_version(int(version[1]) or 1, FORMAT_VERSION, path)
    return Stamp("v1", text, {}) if _STAMP_OF_VERSION_1.fullmatch(text) else None


def status_in(row: TableRow) -> str:
    return vocabulary.status(row.cells.get("status", ""))


@dataclass(slots=True)
class RowReading:
    """A row beside a post. Where a cell is no edit, `fields` holds the post's own exact value."""

    fields: Fields  # with the subjects as typed
    names: list[str]  # the fields that the table has a column for
    problems: list[str] = field(default_factory=list)
    is_damaged: bool = False  # by a spreadsheet, in a way that was taken back
    lost: str | None = None  # a character that was lost from an edited cell


def read_row(row: TableRow, stored: Fields) -> RowReading:
    return _RowReader(row, stored).reading


class _RowReader:
    def __init__(self, row: TableRow, stored: Fields) -> None:
        self._row, self._stored = row, stored
        self._shown = _as_read(stored)
        self.reading = RowReading(stored, [], [row.problem] if row.problem else [])
        for name, cell in row.cells.items():
            if cell or name != "status":
                self._take_cell(name, cell)
        if row.options or row.key is not None:
            self._take_choices()
        if row.subjects is not None:
            self.reading.names.append("subjects")
            self.reading.fields = replace(self.reading.fields, subjects=tuple(sorted(row.subjects)))

    def _take_cell(self, name: str, cell: str) -> None:
        self.reading.names.append(name)
        shown = FIELDS[name].shown(self._shown)
        text = status_in(self._row) if name == "status" else _as_read_text(name, cell)
        if text != shown and (text := self._undamaged(shown, text)) != shown:
            try:
                self.reading.fields = FIELDS[name].set_to(self.reading.fields, text)
            except QwsyncError as error:
                self.reading.problems.append(str(error))

    def _take_choices(self) -> None:
        """A choice whose column is missing stays as it is."""
        self.reading.names.append("choices")
        row, stored = self._row, self._stored
        exported = lasting_choices(question_of("", stored))
        count = max(len(exported), max(row.options, default=-1) + 1)
        texts = [
            self._choice(row.options[at], exported, at)
            if at in row.options
            else ("" if row.lists_all_options or at >= len(exported) else stored.choices[at])
            for at in range(count)
        ]
        typed = replace(stored, choices=tuple(texts), correct_idx=self._key(texts))
        field = FIELDS["choices"]
        if field.value(_as_read(typed)) != field.value(self._shown):
            value = _without_blanks(texts, typed.correct_idx)
            self.reading.fields = field.with_value(self.reading.fields, value)

    def _choice(self, cell: str, exported: list[str], at: int) -> str:
        if cell in exported:
            return self._stored.choices[
                at if exported[at : at + 1] == [cell] else exported.index(cell)
            ]
        own = exported[at] if at < len(exported) else ""
        text = self._undamaged(own, cell)
        for other in exported if text == cell else ():  # it may have been moved, too
            if with_lost_characters(other, cell, is_unicode=True) == other:
                text = other
        if text in exported:
            return self._stored.choices[exported.index(text)]
        has_labels = exported != list(map(tidied, self._stored.choices))
        return re.sub(r"^[A-Z]\) ", "", text) if has_labels else text

    def _key(self, texts: list[str]) -> int | None:
        cell, stored = self._row.key, self._stored
        if cell is None:  # With no column for it, the key follows its choice.
            is_there = stored.correct_idx is not None and stored.answer in texts
            at = texts.index(stored.answer) if is_there else stored.correct_idx
        elif letter := re.fullmatch(r"\(?([A-Z])[).]?", cell.upper()):
            at = ascii_uppercase.index(letter[1])
        else:
            at = texts.index(cell) if cell in texts and not cell.isdigit() else None
        return at if at is not None and at < len(texts) and texts[at].strip() else None

    def _undamaged(self, shown: str, cell: str) -> str:
        row = self._row
        if row.is_cells and is_converted(shown, cell):
            text = shown
        else:
            text = with_lost_characters(shown, cell, row.is_unicode)
        if row.is_cells and text != shown and is_failed_formula(text):
            self.reading.problems.append(f"a cell holds the spreadsheet's error {text}")
        self.reading.is_damaged |= text != cell
        self.reading.lost = self.reading.lost or lost_character(shown, text, row.is_unicode)
        return text


def exported_base(
    stamp: Stamp, bench: Bench, post: Post, versions: Sequence[Fields]
) -> dict[str, Any]:
    """The fields that the row held when it was exported, as far as they survive in `versions`.

    The first version is the post's.
    """
    if stamp.export == "v1":
        is_unedited = post_digest(bench, post) == stamp.hashes
        base = base_of(versions[0], CONTENT) if is_unedited else {}
        return (base or base_from_digest(stamp.hashes, versions)) | {"source": versions[0].source}
    slugs = (bench.slug_by_id.get(term_id) for term_id in stamp.terms.values())
    base = {"subjects": tuple(sorted(filter(None, slugs)))}
    for version in dict.fromkeys(versions):
        shown = _as_read(version)
        for at, name in enumerate(_HASHED):
            if name not in base and stamp.hashes.startswith(
                _hash(FIELDS[name].value(shown)), 8 * at
            ):
                base[name] = FIELDS[name].value(version)
    return base


def with_todays_slugs(stamp: Stamp, bench: Bench, slugs: Iterable[str]) -> tuple[str, ...]:
    """An exported subject is known by its term. It is left out if that has been deleted."""
    terms = ((slug, stamp.terms.get(_hash(slug))) for slug in slugs)
    today = (bench.slug_by_id.get(term_id) if term_id else slug for slug, term_id in terms)
    return tuple(sorted(filter(None, today)))


def _as_read(fields: Fields) -> Fields:
    """The fields as they come back from a table that nobody touched."""
    choices, key = _without_blanks(list(map(tidied, fields.choices)), fields.correct_idx)
    return Fields(
        stem=tidied(fields.stem),
        type=_as_read_text("type", fields.type) or None,
        choices=choices,
        correct_idx=key,
        explanation=tidied(fields.explanation),
        lang=_as_read_text("lang", fields.lang) or None,
        difficulty=_as_read_text("difficulty", fields.difficulty) or None,
        subjects=fields.subjects,
        status=fields.status,
        source=_as_read_text("source", fields.source) or None,
    )


def _as_read_text(name: str, text: str | None) -> str:
    text = tidied(text or "")
    match name:
        case "type":
            return vocabulary.question_type(text) or text
        case "lang" if text:
            return vocabulary.language(text)
        case "difficulty" if text:
            return vocabulary.difficulty(text)
    return text


def _without_blanks(texts: list[str], key: int | None) -> tuple[tuple[str, ...], int | None]:
    kept = [at for at, text in enumerate(texts) if text.strip()]
    return tuple(texts[at] for at in kept), kept.index(key) if key in kept else None


def _hash(value: str | tuple[tuple[str, ...], int | None] | None) -> str:
    text = "\0".join([*value[0], str(value[1])]) if isinstance(value, tuple) else value or ""
    return f"{zlib.crc32(text.encode(errors='surrogatepass')):08x}"
