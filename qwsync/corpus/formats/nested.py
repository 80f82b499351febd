"""Find the questions among nested lists and objects, as JSON, YAML and JavaScript give them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from qwsync.config import Pinned
from qwsync.corpus.by_content import holds_questions
from qwsync.corpus.columns import share
from qwsync.corpus.formats.opentdb import decode_opentdb
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.names import meaning_of
from qwsync.corpus.records import SAMPLE_RECORDS, NoCorpusError, Part, Record, RecordError
from qwsync.corpus.vocabulary import asks

_layout_of = lru_cache(maxsize=256)(layout_of)


def part_of(document: object, pinned: Pinned, line: int = 1) -> Part | None:
    """The document's questions. One that is a single question has `line` as its place."""
    if isinstance(document, dict) and _is_our_own(document):
        raise NoCorpusError("qwsync wrote it")
    document = _by_rows(document, pinned) or document
    groups = list(_groups(document, "", pinned))
    if not groups and _is_question(document, pinned):
        node, records = "jsonl", [record_of(line, document, pinned)]
    elif groups := groups or _groups_by_content(document, pinned):
        items = (item for _, group in groups for item in group)
        records = [record_of(number, item, pinned) for number, item in enumerate(items, 1)]
        node = f"{groups[0][0]}[]" if groups[0][0] else "json array"
        if isinstance(document, dict):
            _inherit_language(document, records, pinned)
    else:
        return None
    decode_opentdb(records)
    return Part(node, records)


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def are_questions(records: list[Record], pinned: Pinned) -> bool:
    """Whether records hold questions, to judge by their content if their names are unknown."""
    is_named = bool(records) and layout_in(records[0], pinned).is_complete
    return is_named or holds_questions([one.values for one in records if one.values], pinned)


def _groups_by_content(document: object, pinned: Pinned) -> list[tuple[str, list[Any]]]:
    """The outermost lists of objects that hold questions, though no names say so."""
    level: dict[str, list[Any]] = {"": [document]}
    while level:
        below: dict[str, list[Any]] = defaultdict(list)
        found = []
        for path, values in level.items():
            items = [_as_object(item) for value in values for item in _items_in(value)]
            sample = [record_of(0, item, pinned) for item in objects_in(items)[:SAMPLE_RECORDS]]
            if sample and are_questions(sample, pinned):
                found.append((path, items))
            if inner := [item for item in items if isinstance(item, list | dict)]:
                below[f"{path}[]"] += inner
            for name, value in (pair for one in objects_in(values) for pair in one.items()):
                if isinstance(value, list | dict):
                    below[f"{path}.{name}" if path else name].append(value)
        if found:
            return found
        level = below
    return []


def _items_in(value: object) -> list[Any]:
    """Of a list, or of an object that numbers its items."""
    if isinstance(value, dict) and all(name[-1:].isdigit() for name in value):
        return objects_in(list(value.values()))
    return value if isinstance(value, list) else []


def _as_object(item: object) -> object:
    """A question can be a row of values, as in a table without a header."""
    if isinstance(item, list) and item and isinstance(item[0], str):
        return {f"column {at}": value for at, value in enumerate(item, 1)}
    return item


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
        bool(names & {"schema", "format_version"})
        and bool(names & {"actions", "metrics", "checksum"})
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
    items = value if isinstance(value, list) else _by_stem(value, pinned) or list(value.values())
    can_be_group = isinstance(value, list) or all(isinstance(item, dict) for item in items)
    if can_be_group and any(_is_question(item, pinned, isinstance(value, list)) for item in items):
        yield path, items
    elif isinstance(value, list):
        for item in items:
            yield from _groups(item, f"{path}[]", pinned)
    else:
        for name, item in value.items():
            yield from _groups(item, f"{path}.{name}" if path else name, pinned)


def _by_stem(value: dict[str, object], pinned: Pinned) -> list[object]:
    """The questions of an object whose names are their stems."""
    if share(asks(name) and isinstance(one, list | dict) for name, one in value.items()) < 0.5:
        return []
    if any(_is_question(one, pinned) for one in value.values()):
        return []
    return [
        {"question": stem} | (item if isinstance(item, dict) else {"choices": item})
        for stem, item in value.items()
    ]


def _is_question(item: object, pinned: Pinned, nested: bool = True) -> bool:
    if not isinstance(item, dict):
        return False
    record = record_of(0, item, pinned) if nested else Record(0, item)
    if "qwsync_post" in item:
        return True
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
