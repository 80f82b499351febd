"""Find the questions in decoded JSON, however they are nested."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.names import meaning_of
from qwsync.corpus.records import NoCorpusError, Part, Record, RecordError
from qwsync.settings.corpora import Pinned

_layout_of = lru_cache(maxsize=256)(layout_of)


def from_document(document: object, text: str, pinned: Pinned) -> Part:
    if isinstance(document, dict) and _is_our_own(document):
        raise NoCorpusError("qwsync wrote it")
    document = _by_rows(document, pinned) or document
    groups = list(_groups(document, "", pinned))
    if _is_question(document, pinned) and not groups:
        return Part(
            "jsonl", [record_of(text.count("\n", 0, text.index("{")) + 1, document, pinned)]
        )
    if not groups:
        raise NoCorpusError("no record in it has a question with choices or a key")
    items = (item for _, group in groups for item in group)
    records = [record_of(number, item, pinned) for number, item in enumerate(items, 1)]
    if isinstance(document, dict):
        _inherit_language(document, records, pinned)
    return Part(f"{groups[0][0]}[]" if groups[0][0] else "json array", records)


def _by_rows(document: object, pinned: Pinned) -> list[object] | None:
    """The records of a data frame that was saved column by column."""
    if not isinstance(document, dict) or not _layout_of(tuple(document), pinned).holds_questions:
        return None
    columns = [dict(enumerate(one)) if isinstance(one, list) else one for one in document.values()]
    if not all(isinstance(one, dict) and one.keys() == columns[0].keys() for one in columns):
        return None
    if not all(str(row).isdecimal() for row in columns[0]):
        return None
    return [dict(zip(document, (one[row] for one in columns), strict=True)) for row in columns[0]]


def _is_our_own(document: dict[str, object]) -> bool:
    """A report or a plan."""
    names = document.keys()
    return {"schema", "command"} <= names or (
        bool(names & {"schema", "format_version"}) and bool(names & {"actions", "metrics"})
    )


def _inherit_language(document: dict[str, object], records: list[Record], pinned: Pinned) -> None:
    """One language for the whole file is each question's. A list of them says nothing."""
    lang = document.get("lang", document.get("language"))
    if isinstance(lang, str) and re.fullmatch(r"[\w-]+", lang):
        for record in records:
            layout = layout_in(record, pinned)
            if "lang" not in layout.details and not layout.stem_lang:
                record.values["lang"] = lang


def _groups(value: object, path: str, pinned: Pinned) -> Iterator[tuple[str, list[Any]]]:
    """Each list of questions, or object of them by id, with its path."""
    if not isinstance(value, list | dict):
        return
    items = value if isinstance(value, list) else list(value.values())
    can_be_group = isinstance(value, list) or all(isinstance(item, dict) for item in items)
    if can_be_group and any(_is_question(item, pinned, isinstance(value, list)) for item in items):
        yield path, items
    elif isinstance(value, list):
        for item in items:
            yield from _groups(item, f"{path}[]", pinned)
    else:
        for name, item in value.items():
            yield from _groups(item, f"{path}.{name}" if path else name, pinned)


def _is_question(item: object, pinned: Pinned, nested: bool = True) -> bool:
    if not isinstance(item, dict):
        return False
    record = record_of(0, item, pinned) if nested else Record(0, item)
    layout = layout_in(record, pinned)
    if not layout.stem or isinstance(record.values[layout.stem], list):
        return False
    # An object of questions by id flattens to a record with many stems.
    parents = {name.partition(".")[0] for name in record.values if _role(name) == "stem"}
    is_many = (
        "." in layout.stem and len(parents) > 1 and _role(layout.stem.partition(".")[0]) is None
    )
    return layout.holds_questions and not is_many


def _role(name: str) -> str | None:
    meaning = meaning_of(name)
    return meaning.role if meaning else None


def layout_in(record: Record, pinned: Pinned) -> Layout:
    return _layout_of(tuple(record.values), pinned)


def record_of(number: int, item: object, pinned: Pinned) -> Record:
    if item is None:
        return Record(number, {})
    if not isinstance(item, dict):
        return Record(number, {}, RecordError("the record is not a JSON object"))
    if dict not in map(type, item.values()):
        return Record(number, item)
    return Record(number, dict(_flattened(item, "", pinned)))


def _flattened(
    item: dict[str, object], prefix: str, pinned: Pinned
) -> Iterator[tuple[str, object]]:
    """Values by dotted path. An object of choices by label stays whole."""
    for name, value in item.items():
        path = prefix + name
        if isinstance(value, dict) and not _is_by_label(path, value, pinned):
            yield from _flattened(value, f"{path}.", pinned)
        else:
            yield path, value


def _is_by_label(path: str, value: dict[str, object], pinned: Pinned) -> bool:
    if path in pinned.choices:
        return True
    meaning = meaning_of(path)
    if not meaning or meaning.role not in ("choices", "choice_explanations"):
        return False
    inner = (meaning_of(f"{path}.{name}") for name in value)
    return not any(found and (found.role == "wrong" or found.lang) for found in inner)
