"""JSON and JSON Lines, however the questions are nested."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from qwsync.config import Pinned
from qwsync.core.rules.reading import BACKSLASH_REPAIRED, BACKSLASH_SUSPECT
from qwsync.corpus.choices import has_running_labels
from qwsync.corpus.formats.opentdb import decode_opentdb
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.names import meaning_of
from qwsync.corpus.records import (
    MAX_NESTING,
    TOO_DEEP,
    BadFileError,
    NoCorpusError,
    Note,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
    tidied,
    unique_names,
)
from qwsync.corpus.writing import Home, Outgoing, Writer, lasting_choices, write_blocks

# The closing quote is optional so that an unclosed string is passed once, not once per quote.
_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]|(.|\n))')
_LATEX_N = r"n(?:eq?|u|abla|ot|otin|eg|leq|geq|mid|ewline)(?![a-zA-Z])"
_AS_TYPED = re.compile(rf'(\\(?=[bfrt][a-z]|{_LATEX_N}))|\\(?:u[0-9a-fA-F]{{4}}|["\\/bfnrt])|(\\)')
_SUSPECT = re.compile(
    r"\\(?:\\|((?:[bf][a-z]|(?:t(?:imes|heta|ext[a-z]*|anh?|au|o|ilde|riangle|frac)"
    r"|r(?:ho|ight[a-z]*|angle)|n(?:eq|abla|otin))(?![a-zA-Z]))))"
)


def repair(text: str) -> tuple[str, list[int], list[int]]:
    """The text as valid JSON needs it, the lines repaired, and those that are valid but suspect."""
    if not _is_illegal(text) and not any(_SUSPECT.findall(text)):
        return text, [], []
    lines = text.split("\n")
    repaired, suspect = [], []
    for at, line in enumerate(lines):
        if "\\" not in line:
            continue
        if _is_illegal(line):
            lines[at] = _STRING.sub(_repair_string, line)
        if lines[at] != line:
            repaired.append(at + 1)
        if any(_SUSPECT.findall(lines[at])):
            suspect.append(at + 1)
    return "\n".join(lines), repaired, suspect


def _is_illegal(text: str) -> bool:
    return any(_ESCAPE.findall(text))


def _repair_string(string: re.Match[str]) -> str:
    if not _is_illegal(string[0]):
        return string[0]
    return _AS_TYPED.sub(lambda found: "\\\\" if found.lastindex else found[0], string[0])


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


_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # at which some programs split


def _line(one: Outgoing, home: Home) -> str:
    question = one.question
    is_labelled = has_running_labels(list(map(tidied, question.choices)))
    record = {
        "ref": question.ref,
        "type": question.type,
        "stem": question.stem,
        "choices": lasting_choices(question) if is_labelled else question.choices,
        "correct_idx": question.correct_idx,
        "explanation": question.explanation or None,
        "lang": question.lang,
        "difficulty": question.difficulty,
        "subjects": question.subjects,
        "source": question.source,
        "qwsync_status": one.status,
        "qwsync_post": question.ref,
        "qwsync_site": home.url,
        "qwsync_digest": one.digest,
    }
    line = json.dumps(record, ensure_ascii=False)
    return _OTHER_LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_line(one, home) for one in questions))


JSONL = Writer("JSON Lines", _write, lambda _: None, "a second difficulty, or a broken key")
