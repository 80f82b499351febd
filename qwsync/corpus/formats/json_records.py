"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from qwsync.core.rules.reading import BACKSLASH_REPAIRED, BACKSLASH_SUSPECT
from qwsync.corpus.formats.backslashes import repair
from qwsync.corpus.formats.json_shapes import from_document, layout_in, record_of
from qwsync.corpus.formats.opentdb import decode_opentdb
from qwsync.corpus.limits import MAX_NESTING
from qwsync.corpus.records import (
    TOO_DEEP,
    BadFileError,
    NoCorpusError,
    Note,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
    unique_names,
)
from qwsync.settings.corpora import Pinned

_OPENS_AS_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[{"\]])')
_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*".*\},?[ \t]*$', re.M)
_NAMES_A_STEM = re.compile('"(question|stem|q)', re.I)
_NESTED = (list, dict)
# Numbers stay as typed: 1.50 is not 1.5.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, strict=False, object_pairs_hook=unique_names
)


def read_json(source: Source) -> list[Part] | None:
    text = source.text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_lines = _is_lines(text)
    if not _OPENS_AS_JSON.match(text) and not is_lines:
        return None
    text, repaired, suspect = repair(text)
    if is_lines:
        part = _from_lines(text, source.pinned)
    else:
        try:
            part = from_document(_document(text), text, source.pinned)
        except BadFileError:
            if _is_named_json(source) or _NAMES_A_STEM.search(text):
                raise
            return None
    if '"incorrect_answers"' in text:
        part.records = list(part.records)
        decode_opentdb(part.records)
    if repaired:
        note = "a backslash that JSON forbids was read as typed"
        source.notes.append(Note(BACKSLASH_REPAIRED, note, tuple(repaired)))
    if suspect:
        note = "what looks like LaTeX is a control character in JSON; double the backslash"
        source.notes.append(Note(BACKSLASH_SUSPECT, note, tuple(suspect)))
    return [part]


def refuse_broken_json(source: Source) -> None:
    """For a file of no known format: if it was meant as JSON, say where it stops being that."""
    if _is_named_json(source) and "question" in source.text.lower():
        _document(source.text)


def _is_named_json(source: Source) -> bool:
    return source.name.lower().endswith((".json", ".jsonl", ".ndjson"))


def _is_lines(text: str) -> bool:
    """Several lines, of which the first are objects; one of them may be broken."""
    first = list(islice(filter(None, map(str.strip, lines_of(text))), 20))
    if len(first) < 2 or first[0].startswith("[") or first[0].endswith(("{", "[")):
        return False
    whole = sum(bool(_OBJECT_LINE.match(line)) for line in first)
    return whole * 2 >= len(first) and (whole > 1 or first[0].startswith("{"))


def _decoded(text: str) -> object:
    value = _DECODER.decode(text)
    _require_shallow(value)
    return value


def _decoded_line(line: str) -> object:
    value, end = _DECODER.raw_decode(line)
    if line[end:] not in ("", ","):  # lines cut out of an array keep their commas
        raise ValueError(line[end:])
    if line.count("[") + line.count("{") > MAX_NESTING:
        _require_shallow(value)
    return value


def _require_shallow(value: object) -> None:
    """Raises RecursionError past the limit of nesting, as the decoder does further on."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nested = [item for item in level if isinstance(item, _NESTED)]
        if not nested:
            return
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    raise RecursionError


def _document(text: str) -> object:
    try:
        return _decoded(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadFileError(
            f"it is not valid JSON at {place} ({error.msg}); mend it there"
        ) from None
    except RecordError as error:
        raise BadFileError(f"{error.reason}; rename or remove one") from None
    except RecursionError:
        raise BadFileError(TOO_DEEP) from None


def _from_lines(text: str, pinned: Pinned) -> Part:
    if any(layout_in(record, pinned).holds_questions for record in _lines(text, pinned)):
        return Part("jsonl", _lines(text, pinned))
    # Broken lines may be the very questions, so the file is not passed over as something else.
    if _NAMES_A_STEM.search(text) and any(record.problem for record in _lines(text, pinned)):
        return Part("jsonl", _lines(text, pinned))
    raise NoCorpusError("no line in it has a question with choices or a key")


def _lines(text: str, pinned: Pinned) -> Iterator[Record]:
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if not line:
            continue
        try:
            yield record_of(number, _decoded_line(line), pinned)
        except ValueError:
            yield Record(number, {}, RecordError("the line is not valid JSON"))
        except RecordError as error:
            yield Record(number, {}, RecordError(error.reason))
        except RecursionError:
            yield Record(number, {}, RecordError(TOO_DEEP))
