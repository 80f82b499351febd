"""Decode meta values as `get_post_meta` and the plugin would."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from qwsync.wordpress.phpserial import Unreadable, looks_serialized, plain_list, unserialize

_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,18}\s*", re.ASCII)


def _stored_value(stored: str) -> object:
    """Unserialized once if it looks serialized; None if the site can't read it."""
    if not looks_serialized(stored):
        return stored
    try:
        return unserialize(stored)
    except Unreadable:
        return None


def decode_text(stored: str | None) -> str | None:
    # Text with neither mark is not serialized, and most text needs no closer look.
    if stored is None or (":" not in stored and ";" not in stored):
        return stored
    value = _stored_value(stored)
    return value if isinstance(value, str) else None


def decode_choices(stored: str | None, accept_json: bool) -> Sequence[object] | None:
    if stored is None:
        return None
    value = plain_list(stored) or _stored_value(stored)
    if accept_json and isinstance(value, str):
        value = _from_json(value)
    return tuple(value) if isinstance(value, list) else None


def _from_json(text: str) -> object:
    try:
        value = json.loads(text, parse_constant=int)  # PHP knows no NaN, and int() refuses it
        json.dumps(value, ensure_ascii=False).encode()  # nor half of a surrogate pair
    except (ValueError, RecursionError):
        return None
    return value


@lru_cache(maxsize=64)  # nearly always one of a few digits
def decode_integer(stored: str | None) -> int | None:
    if stored is None:
        return None
    value = stored if stored.isdigit() else _stored_value(stored)
    if isinstance(value, str):
        return int(value) if _INTEGER.fullmatch(value) else None
    return value if type(value) is int else None
