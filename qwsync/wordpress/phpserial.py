"""Stored bytes as text, and PHP's serialization format, read without building objects."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass

# The server's latin1 is cp1252, with the five bytes that cp1252 leaves out standing for themselves.
SERVER_LATIN1 = "".join(
    bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)
)


class StoredText:
    """Decodes as UTF-8, or else as latin1, because latin1 tables can hold either."""

    def __init__(self) -> None:
        self.met_latin1 = False

    def decode(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self.met_latin1 = True
            return codecs.charmap_decode(data, "strict", SERVER_LATIN1)[0]


MAX_DEPTH = 100
MAX_REFERENCED = 1_000_000  # characters that one value's references repeat

_PHP_SPACE = " \t\n\r\0\x0b"
_OPENS_SERIALIZED = re.compile(r"[saOE]:[0-9]+:|[bid]:[0-9.E+-]+;\Z")
_INTEGER_KEY = re.compile(r"0|-?[1-9][0-9]{0,17}")
_TOKEN = re.compile(
    rb"""N;
    | b:(?P<bool>[01]);
    | i:(?P<int>[+-]?[0-9]{1,100});
    | d:(?P<float>NAN|-?INF|[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?);
    | [rR]:(?P<reference>[0-9]{1,18});
    | [sOCE]:\+?(?P<length>[0-9]{1,18}):"
    | a:\+?(?P<count>[0-9]{1,18}):\{""",
    re.VERBOSE,
)
_OBJECT_SIZE = re.compile(rb":([0-9]{1,18}):\{")
# Serialized lists of 0 to 8 strings, with each string's text and closing quote taken out.
_LIST_FRAMES = [
    f"a:{size}:{{" + "".join(f'i:{key};s:%d:";' for key in range(size)) + "}" for size in range(9)
]


class Unreadable(ValueError):  # noqa: N818 - it reads as what it says of a value
    """PHP's `unserialize` would return false for this text."""


@dataclass(frozen=True)
class Opaque:
    """Stands for a PHP object, or for a reference to an array."""

    name: str


def looks_serialized(text: str) -> bool:
    """Whether WordPress would try to unserialize this stored value."""
    text = text.strip(_PHP_SPACE)
    if not text.endswith((";", "}")):
        return False
    if text.startswith("s") and text[-2:-1] != '"':
        return False
    return text == "N;" or _OPENS_SERIALIZED.match(text) is not None


def serialize(items: Iterable[str]) -> str:
    """A list of strings, as PHP writes it."""
    parts = [
        f'i:{key};s:{len(item) if item.isascii() else len(_utf8(item))}:"{item}";'
        for key, item in enumerate(items)
    ]
    return f"a:{len(parts)}:{{{''.join(parts)}}}"


def plain_list(text: str) -> list[str] | None:
    """A short cut for what nearly all choices are: a few strings that hold no double quote."""
    parts = text.split('"')
    items = parts[1::2]
    if len(items) >= len(_LIST_FRAMES):
        return None
    lengths = map(len, items if text.isascii() else map(_utf8, items))
    return items if '"'.join(parts[::2]) == _LIST_FRAMES[len(items)] % tuple(lengths) else None


def unserialize(text: str) -> object:
    """An array is a `list` if its keys are 0…n-1 in order, else a `dict`."""
    return _Unserializer(_utf8(text.strip(_PHP_SPACE))).value(0)


def is_readable(serialized: str) -> bool:
    try:
        unserialize(serialized)
    except Unreadable:
        return False
    return True


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _php_integer(digits: bytes) -> int:
    """PHP clamps to 64 bits."""
    return max(-(2**63), min(int(digits), 2**63 - 1))


class _Unserializer:
    """Like PHP, it ignores whatever follows the first whole value."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0
        self._seen: list[object] = []  # what references point to, by number
        self._referenced_characters = 0

    def value(self, depth: int) -> object:
        token = self._match(_TOKEN)
        if token["reference"]:
            return self._referenced(token)
        slot = len(self._seen)
        # References to arrays stay opaque: a few bytes of them could stand for a vast tree.
        self._seen.append(Opaque("reference"))
        if token["count"]:
            return self._array(int(token["count"]), depth)
        if token[0].startswith((b"O", b"C", b"E")):
            value: object = self._object(token, depth)
        else:
            value = self._scalar(token)
        self._seen[slot] = value
        return value

    def _scalar(self, token: re.Match[bytes]) -> object:
        if token["length"]:
            return self._text(int(token["length"]), b'";')
        if token["int"]:
            return _php_integer(token["int"])
        if token["float"]:
            return float(token["float"])
        return token["bool"] == b"1" if token["bool"] else None

    def _referenced(self, token: re.Match[bytes]) -> object:
        number = int(token["reference"])
        if not 1 <= number <= len(self._seen):
            raise self._fault("a reference to nothing")
        value = self._seen[number - 1]
        self._referenced_characters += len(value) if isinstance(value, str) else 0
        if self._referenced_characters > MAX_REFERENCED:
            raise self._fault(f"references to more than {MAX_REFERENCED:,} characters")
        if token[0].startswith(b"r"):
            self._seen.append(value)
        return value

    def _array(self, count: int, depth: int) -> list[object] | dict[int | str, object]:
        if depth >= MAX_DEPTH:
            raise self._fault(f"more than {MAX_DEPTH} levels of nesting")
        entries: dict[int | str, object] = {}
        for _ in range(count):
            key = self._key()
            entries[key] = self.value(depth + 1)
        self._text(0, b"}")
        is_list = list(entries) == list(range(len(entries)))
        return list(entries.values()) if is_list else entries

    def _key(self) -> int | str:
        token = self._match(_TOKEN)
        if token["int"]:
            return _php_integer(token["int"])
        if not token[0].startswith(b"s"):
            raise self._fault("a key that is no integer or string")
        key = self._text(int(token["length"]), b'";')
        return int(key) if _INTEGER_KEY.fullmatch(key) else key

    def _object(self, token: re.Match[bytes], depth: int) -> Opaque:
        kind = token[0][:1]
        name = self._text(int(token["length"]), b'";' if kind == b"E" else b'"')
        if kind == b"O":
            self._array(int(self._match(_OBJECT_SIZE)[1]), depth)
        elif kind == b"C":
            self._text(int(self._match(_OBJECT_SIZE)[1]), b"}")
        return Opaque(name)

    def _text(self, length: int, closing: bytes) -> str:
        start, end = self._at, self._at + length
        if not self._data.startswith(closing, end):
            raise self._fault("a wrong length")
        self._at = end + len(closing)
        return self._data[start:end].decode("utf-8", "replace")

    def _match(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        found = pattern.match(self._data, self._at)
        if found is None:
            raise self._fault("no value")
        self._at = found.end()
        return found

    def _fault(self, what: str) -> Unreadable:
        return Unreadable(f"{what} at byte {self._at}")
