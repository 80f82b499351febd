"""Open Trivia DB encodes its text in one of three ways, the same throughout a file."""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

from qwsync.corpus.choices import items_of
from qwsync.corpus.records import Record, RecordError, entities_decoded

OPENTDB_NAMES = frozenset(("correct_answer", "incorrect_answers"))
_ENCODED_FIELDS = (
    "question",
    "correct_answer",
    "incorrect_answers",
    "category",
    "type",
    "difficulty",
)
_PERCENT_ENCODED = re.compile(r"(?:[A-Za-z0-9_.~-]|%[0-9A-Fa-f]{2})*+")


def decode_opentdb(records: list[Record]) -> None:
    """Decode, in place, the records that have its shape."""
    own = [record.values for record in records if record.values.keys() >= OPENTDB_NAMES]
    stems = [
        text
        for values in own
        for name, text in values.items()
        if name.partition("_")[0] == "question" and isinstance(text, str) and text
    ]
    decode = _decoder(stems)
    for values in own:
        # A table has the list in one cell. The mapper reports a cell that can't be read.
        with suppress(RecordError):
            values["incorrect_answers"] = items_of(values["incorrect_answers"])
        for name, value in values.items():
            if decode is entities_decoded or name.startswith(_ENCODED_FIELDS):
                values[name] = _each(decode, value)


def _each(decode: Callable[[str], str], value: object) -> object:
    if isinstance(value, list):
        return [decode(item) if isinstance(item, str) else item for item in value]
    return decode(value) if isinstance(value, str) else value


def _decoder(stems: list[str]) -> Callable[[str], str]:
    """Plain stems have spaces, which neither encoding leaves."""
    if 2 * sum(_from_base64(stem) != stem for stem in stems) > len(stems):
        return _from_base64
    if any("%" in stem for stem in stems) and all(map(_PERCENT_ENCODED.fullmatch, stems)):
        return unquote
    return entities_decoded


def _from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        return text
