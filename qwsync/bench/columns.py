"""Identify the columns of the plugin's two tables, and read their rows."""

import sys
from urllib.parse import unquote

from qwsync.bench.rows import SUBJECT_TAXONOMY, RawTable, SiteRows
from qwsync.core.assumptions import Columns
from qwsync.core.bench import UNKNOWN_SUBJECT, IndexRow, PluginTables
from qwsync.core.errors import QwsyncError

_QUESTION = ("question_id", "post_id", "id")
_SUBJECT_BY = {
    "term_id": "term_id",
    "subject_id": "term_id",
    "term_taxonomy_id": "term_taxonomy_id",
    "subject_slug": "slug",
    "slug": "slug",
    "subject": "slug",
}
# The usual names of each column, by the setting that overrides them.
_INDEX_COLUMNS = {
    "index_question": _QUESTION,
    "index_lang": ("lang",),
    "index_difficulty": ("difficulty",),
    "index_type": ("type", "qtype"),
    "index_valid": ("valid", "is_valid"),
}
_SUBJECTS_COLUMNS = {"subjects_question": _QUESTION, "subjects_subject": tuple(_SUBJECT_BY)}
# A BIT(1) column arrives as a byte.
_FLAGS = {"1": True, "\x01": True, "yes": True, "true": True, "y": True} | dict.fromkeys(
    ("0", "\x00", "no", "false", "n", ""), False
)


def plugin_tables(rows: SiteRows, settings: Columns) -> PluginTables | None:
    """Both tables' rows, or None if the source lacks either."""
    if rows.index is None or rows.subject_rows is None:
        return None
    index = _index_rows(rows.index, settings)
    by = _subjects_by(rows.subject_rows, settings)
    return PluginTables(index, _subject_rows(rows.subject_rows, rows, settings, by), by == "slug")


def question_columns(pinned: str | None) -> tuple[str, ...]:
    """The names that a plugin table's column of post IDs may have, likeliest first."""
    return (pinned.lower(),) if pinned else _QUESTION


def describe_columns(rows: SiteRows, settings: Columns) -> list[str]:
    """Which columns are in use, in sentences."""
    tables = ((rows.index, _INDEX_COLUMNS), (rows.subject_rows, _SUBJECTS_COLUMNS))
    return [
        f"{table.name} is read by its columns {', '.join(_identify(table, wanted, settings))}."
        for table, wanted in tables
        if table is not None
    ]


def _index_rows(table: RawTable, settings: Columns) -> list[IndexRow]:
    question, *labels, valid = _identify(table, _INDEX_COLUMNS, settings)
    ids = _integers(table, question, "index_question")
    lang, difficulty, type_ = (map(sys.intern, table.columns[name]) for name in labels)
    try:
        flags = [_FLAGS[value.lower()] for value in table.columns[valid]]
    except KeyError as error:
        raise _unfit(table, valid, error.args[0], "0 or 1", "index_valid") from None
    return list(map(IndexRow, ids, lang, difficulty, type_, flags))


def _subjects_by(table: RawTable, settings: Columns) -> str:
    _, subject = _identify(table, _SUBJECTS_COLUMNS, settings)
    by = settings.subjects_by or _SUBJECT_BY.get(subject.lower())
    if by is None:
        raise QwsyncError(
            f"Cannot tell what {table.name}.{subject} holds. In qwsync.toml, set "
            'plugin.columns.subjects_by to "term_id", "term_taxonomy_id" or "slug".'
        )
    return by


def _subject_rows(
    table: RawTable, rows: SiteRows, settings: Columns, by: str
) -> list[tuple[int, int]]:
    question, subject = _identify(table, _SUBJECTS_COLUMNS, settings)
    values = table.columns[subject]
    terms = [term for term in rows.terms if term.taxonomy == SUBJECT_TAXONOMY]
    if by == "slug":
        id_by_slug = {unquote(term.slug).lower(): term.term_id for term in terms}
        term_ids = {value: id_by_slug.get(unquote(value).lower()) for value in set(values)}
    else:
        term_ids = {str(getattr(term, by)): term.term_id for term in terms}
    subjects = [term_ids.get(value) or UNKNOWN_SUBJECT for value in values]
    _require_some_known(table, subject, subjects, by)
    return list(zip(_integers(table, question, "subjects_question"), subjects, strict=True))


def _require_some_known(table: RawTable, column: str, subjects: list[int], by: str) -> None:
    """If many rows name no term at all, the column is misread, and every pool would be wrong."""
    if len(subjects) >= 10 and set(subjects) == {UNKNOWN_SUBJECT}:
        example = table.columns[column][0]
        if by == "slug" and not example.isdecimal():
            return  # The rows are stale: their subjects have new slugs.
        raise _unfit(table, column, example, f"a subject's {by}", "subjects_by")


def _identify(table: RawTable, wanted: dict[str, tuple[str, ...]], settings: Columns) -> list[str]:
    present = {name.lower(): name for name in table.columns}
    chosen = []
    for setting, usual in wanted.items():
        pinned = getattr(settings, setting)
        names = (pinned.lower(),) if pinned else usual
        found = next((present[name] for name in names if name in present), None)
        if found is None:
            raise QwsyncError(
                f"{table.name} has no column named {' or '.join(names)}. Its columns are "
                f"{', '.join(table.columns)}. In qwsync.toml, set plugin.columns.{setting} "
                "to the right one."
            )
        chosen.append(found)
    return chosen


def _integers(table: RawTable, column: str, setting: str) -> list[int]:
    try:
        return list(map(int, table.columns[column]))
    except ValueError:
        example = next((value for value in table.columns[column] if not value.isdecimal()), "")
        raise _unfit(table, column, example, "a post ID", setting) from None


def _unfit(table: RawTable, column: str, value: str, expected: str, setting: str) -> QwsyncError:
    return QwsyncError(
        f"{table.name}.{column} holds {value[:40]!r}, which is not {expected}. The table's "
        f"columns are {', '.join(table.columns)}. In qwsync.toml, set plugin.columns.{setting}."
    )
