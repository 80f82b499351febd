"""SQL literals to text and numbers, a column at a time."""

import re
from collections.abc import Sequence

from qwsync.bench.dump.scanner import BadRowError
from qwsync.wordpress.text import StoredText

_ESCAPES = {
    b"\\0": b"\0",
    b"\\b": b"\b",
    b"\\n": b"\n",
    b"\\r": b"\r",
    b"\\t": b"\t",
    b"\\Z": b"\x1a",
    b"\\%": b"\\%",
    b"\\_": b"\\_",
}
_ESCAPE_BY_QUOTE = {
    b"'": re.compile(rb"\\.|''", re.DOTALL),
    b'"': re.compile(rb'\\.|""', re.DOTALL),
}
_WORDS = {b"NULL": b"", b"TRUE": b"1", b"FALSE": b"0"}
_UNQUOTED = re.compile(
    rb"""(?:_[a-z0-9]+\s*|n)(?P<string>'.*')
    | (?:0x|x')(?P<hex>(?:[0-9a-f]{2})*+)'?
    | (?:0b|b')(?P<bits>[01]{1,64})'?
    | (?P<number>[+-]?[0-9.]++(?:e[+-]?[0-9]+)?)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_LARGEST_ID = 2**63 - 1


def unquote(literal: bytes) -> bytes:
    """A literal's bytes. NULL is empty."""
    quote = literal[:1]
    if quote not in _ESCAPE_BY_QUOTE:
        return _unquoted(literal)
    # Serialized values have this escape and mostly no other.
    quick = literal[1:-1].replace(b'\\"', b'"')
    if b"\\" not in quick and quote not in quick and b"\\\\" not in literal:
        return quick
    return _ESCAPE_BY_QUOTE[quote].sub(_unescape, literal[1:-1])


def texts(literals: Sequence[bytes], text: StoredText) -> list[str]:
    """Equal values are decoded once and share one string."""
    decoded = {literal: text.decode(unquote(literal)) for literal in set(literals)}
    return list(map(decoded.__getitem__, literals))


def ids(literals: Sequence[bytes]) -> list[int]:
    try:
        try:
            numbers = list(map(int, literals))
        except ValueError:
            numbers = [int(unquote(literal)) for literal in literals]
    except ValueError:
        raise BadRowError("an ID is not a whole number") from None
    if numbers and not 0 <= min(numbers) <= max(numbers) <= _LARGEST_ID:
        raise BadRowError("an ID is out of range")
    return numbers


def _unescape(escape: re.Match[bytes]) -> bytes:
    return _ESCAPES.get(escape[0]) or escape[0][1:]


def _unquoted(literal: bytes) -> bytes:
    if literal.isdigit():
        return literal
    if (word := _WORDS.get(literal.upper())) is not None:
        return word
    found = _UNQUOTED.fullmatch(literal)
    if found is None:
        raise BadRowError("a value is not a string, a number or NULL")
    if found["string"]:
        return unquote(found["string"])
    if found["bits"]:
        return b"%d" % int(found["bits"], 2)
    return found["number"] or bytes.fromhex(found["hex"].decode())
