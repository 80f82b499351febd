"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from qwsync.core.rules.reading import BACKSLASH_REPAIRED, BACKSLASH_SUSPECT
from qwsync.corpus.formats.backslashes import repair
from qwsync.corpus.formats.opentdb import decode_opentdb
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.limits import MAX_NESTING
from qwsync.corpus.names import meaning_of
from qwsync.corpus.records import (
    BadFileError,
    NoCorpusError,
    Note,
    Part,
    Record,
    RecordError,
    Source,
)
from qwsync.settings.corpora import Pinned

_OPENS_AS_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[{"\]])')
_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*".*\}[ \t]*$', re.M)
_TOO_DEEP = f"the nesting is over the limit of {MAX_NESTING} levels"
# Numbers stay as typed: 1.50 is not 1.5.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False).decode
_layout_of = lru_cache(maxsize=256)(layout_of)


def read_json(source: Source) -> list[Part] | None:
    text = source.text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    named_json = source.name.lower().endswith((".json", ".jsonl", ".ndjson"))
    if not _OPENS_AS_JSON.match(text) and not _is_lines(text):
        if named_json and text.lstrip().startswith(("{", "[")) and "question" in text.lower():
            _document(text)
        return None
    text, repaired, suspect = repair(text)
    if _is_lines(text):
        part = _from_lines(text, source.pinned)
    else:
        try:
            part = _from_document(_document(text), text, source.pinned)
        except BadFileError:
            if named_json or re.search('"(question|stem|q)', text, re.I):
                raise
            return None
    decode_opentdb(part.records)
    if repaired:
        note = "a backslash that JSON forbids was read as typed"
        source.notes.append(Note(BACKSLASH_REPAIRED, note, tuple(repaired)))
    if suspect:
        note = "what looks like LaTeX is a control character in JSON; double the backslash"
        source.notes.append(Note(BACKSLASH_SUSPECT, note, tuple(suspect)))
    return [part]


def _is_lines(text: str) -> bool:
    """Several lines, of which the first are objects; one of them may be broken."""
    first = [line.strip() for line in text.lstrip().split("\n", 20)[:20] if line.strip()]
    if len(first) < 2 or first[0].startswith("[") or first[0].endswith(("{", "[")):
        return False
    whole = sum(bool(_OBJECT_LINE.match(line)) for line in first)
    return whole * 2 >= len(first) and (whole > 1 or first[0].startswith("{"))


def _document(text: str) -> object:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadFileError(
            f"it is not valid JSON at {place} ({error.msg}); mend it there"
        ) from None
    except RecursionError:
        raise BadFileError(_TOO_DEEP) from None


def _from_lines(text: str, pinned: Pinned) -> Part:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            records.append(_record(number, _decode(line), pinned))
        except ValueError:
            records.append(Record(number, {}, RecordError("the line is not valid JSON")))
        except RecursionError:
            records.append(Record(number, {}, RecordError(_TOO_DEEP)))
    if not any(_layout(record, pinned).holds_questions for record in records):
        raise NoCorpusError("no line in it has a question with choices or a key")
    return Part("jsonl", records)


def _from_document(document: object, text: str, pinned: Pinned) -> Part:
    if isinstance(document, dict) and _is_our_own(document):
        raise NoCorpusError("qwsync wrote it")
    groups = list(_groups(document, "", pinned, 0))
    if _is_question(document, pinned) and not groups:
        return Part("jsonl", [_record(text.count("\n", 0, text.index("{")) + 1, document, pinned)])
    if not groups:
        raise NoCorpusError("no record in it has a question with choices or a key")
    items = (item for _, group in groups for item in group)
    records = [_record(number, item, pinned) for number, item in enumerate(items, 1)]
    if isinstance(document, dict):
        _inherit_language(document, records, pinned)
    return Part(f"{groups[0][0]}[]" if groups[0][0] else "json array", records)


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
            layout = _layout(record, pinned)
            if "lang" not in layout.details and not layout.stem_lang:
                record.values["lang"] = lang


def _groups(
    value: object, path: str, pinned: Pinned, depth: int
) -> Iterator[tuple[str, list[Any]]]:
    """Each list of questions, or object of them by id, with its path."""
    if not isinstance(value, list | dict):
        return
    if depth > MAX_NESTING:
        raise BadFileError(_TOO_DEEP)
    items = value if isinstance(value, list) else list(value.values())
    can_be_group = isinstance(value, list) or all(isinstance(item, dict) for item in items)
    if can_be_group and any(_is_question(item, pinned, isinstance(value, list)) for item in items):
        yield path, items
    elif isinstance(value, list):
        for item in items:
            yield from _groups(item, f"{path}[]", pinned, depth + 1)
    else:
        for name, item in value.items():
            yield from _groups(item, f"{path}.{name}" if path else name, pinned, depth + 1)


def _is_question(item: object, pinned: Pinned, nested: bool = True) -> bool:
    if not isinstance(item, dict):
        return False
    record = _record(0, item, pinned) if nested else Record(0, item)
    layout = _layout(record, pinned)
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


def _layout(record: Record, pinned: Pinned) -> Layout:
    return _layout_of(tuple(record.values), pinned)


def _record(number: int, item: object, pinned: Pinned) -> Record:
    if item is None:
        return Record(number, {})
    if not isinstance(item, dict):
        return Record(number, {}, RecordError("the record is not a JSON object"))
    if dict not in map(type, item.values()):
        return Record(number, item)
    try:
        return Record(number, dict(_flattened(item, "", pinned, 1)))
    except RecordError as error:
        return Record(number, {}, error)


def _flattened(
    item: dict[str, object], prefix: str, pinned: Pinned, depth: int
) -> Iterator[tuple[str, object]]:
    """Values by dotted path. An object of choices by label stays whole."""
    if depth > MAX_NESTING:
        raise RecordError(_TOO_DEEP)
    for name, value in item.items():
        path = prefix + name
        if isinstance(value, dict) and not _is_by_label(path, value, pinned):
            yield from _flattened(value, f"{path}.", pinned, depth + 1)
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
