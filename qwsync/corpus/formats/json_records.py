"""JSON and JSON Lines, with the writer of JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from qwsync.config import Pinned
from qwsync.corpus.choices import has_running_labels
from qwsync.corpus.formats import NO_RECORD
from qwsync.corpus.formats.backslashes import Backslashes, without_lookalikes
from qwsync.corpus.formats.nested import are_questions, layout_in, part_of, record_of
from qwsync.corpus.formats.opentdb import decode_opentdb
from qwsync.corpus.records import (
    MAX_NESTING,
    SAMPLE_RECORDS,
    TOO_DEEP,
    BadFileError,
    NoCorpusError,
    Part,
    Record,
    RecordError,
    Source,
    lines_of,
    refusal,
    tidied,
    unique_names,
)
from qwsync.corpus.writing import Home, Outgoing, Writer, lasting_choices, write_blocks

_OPENS_AS_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[{"\]])')
_OBJECT_LINE = re.compile(r'^[ \t]*\{[ \t]*".*\},?[ \t]*$', re.M)
NAMES_A_STEM = re.compile(
    r"""\b(?:question\w{0,5}|stem|q)["']?\s?:\s*+["'`\[{]|\w\w ?[?？]["'`],""", re.I
)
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
    backslashes = Backslashes()
    text = backslashes.in_text(text)
    try:
        part = _from_lines(text, source.pinned) if is_lines else _from_document(text, source.pinned)
    except BadFileError as error:
        # It may still be read as a JavaScript literal.
        if source.ending in (".json", ".jsonl", ".ndjson") or NAMES_A_STEM.search(text):
            source.near_miss = error
        return None
    if not part:
        raise NoCorpusError(refusal("JSON", NO_RECORD))
    source.notes += backslashes.notes
    return [part]


def _from_document(text: str, pinned: Pinned) -> Part | None:
    document = decoded(text)
    line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    return part_of(document, pinned, line)


def _is_lines(text: str) -> bool:
    """Several lines, of which the first are objects; one of them may be broken."""
    first = list(islice(filter(None, map(str.strip, lines_of(text))), 20))
    if len(first) < 2 or first[0].startswith("[") or first[0].endswith(("{", "[")):
        return False
    whole = sum(bool(_OBJECT_LINE.match(line)) for line in first)
    return whole * 2 >= len(first) and (whole > 1 or first[0].startswith("{"))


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


def decoded(text: str) -> object:
    try:
        value = _DECODER.decode(text)
        _require_shallow(value)
        return value
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadFileError(
            f"it is not valid JSON at {place} ({error.msg}); mend it there"
        ) from None
    except RecordError as error:
        raise BadFileError(f"{error.reason}; rename or remove one") from None
    except RecursionError:
        raise BadFileError(TOO_DEEP) from None


def _from_lines(text: str, pinned: Pinned) -> Part | None:
    def holds_questions(record: Record) -> bool:
        return "qwsync_post" in record.values or layout_in(record, pinned).holds_questions

    if not (
        any(map(holds_questions, _lines(text, pinned)))
        or are_questions(list(islice(_lines(text, pinned), SAMPLE_RECORDS)), pinned)
        # Broken lines may be the very questions, so the file is not passed over as something else.
        or (NAMES_A_STEM.search(text) and any(record.problem for record in _lines(text, pinned)))
    ):
        return None
    if '"incorrect_answers"' not in text:
        return Part("jsonl", _lines(text, pinned))
    decode_opentdb(records := list(_lines(text, pinned)))
    return Part("jsonl", records)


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
    line = without_lookalikes(json.dumps(record, ensure_ascii=False))
    return _OTHER_LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_line(one, home) for one in questions))


JSONL = Writer("JSON Lines", _write, lambda _: None, "a second difficulty, or a broken key")
