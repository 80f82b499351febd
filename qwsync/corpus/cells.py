"""Lists and objects that are written into one cell."""

import ast
import json
import re
import warnings

from qwsync.corpus.records import text_of, unique_names

_QUOTED = r"'(?:[^'\\\n]|\\.)*+'|\"(?:[^\"\\\n]|\\.)*+\""
# numpy prints no commas between items, and wraps a nested list in array(…, dtype=object).
_NUMPY = re.compile(rf"({_QUOTED})(\s++(?=['\"]))?|array\(|,\s*+dtype=[^()]{{1,20}}\)")


def items_of(value: object) -> list[object]:
    """A list, or a cell that holds one: separated by `|` or line breaks, or in brackets."""
    if isinstance(value, list):
        return value
    text = text_of(value)
    if isinstance(items := literal_in(text), list):
        return items
    return list(text.split("|" if "|" in text else "\n")) if text else []


def literal_in(text: str) -> object:
    """The list or object that a data frame wrote as JSON or as Python; None if there is none."""
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return None
    try:
        return json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=unique_names)
    except (ValueError, RecursionError):
        python = _NUMPY.sub(lambda found: (found[1] or "") + ("," if found[2] else ""), text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(python)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
