"""The coarse identity of a stem, which counts use. Decisions use the matcher instead."""

import hashlib
import html
import re
import unicodedata
from typing import Literal

Variant = Literal["space", "strip"]

# A tag opens with a letter and holds no "<", so `a < b and c > d` has none. The bounded comment
# keeps a text full of unclosed "<!--" linear.
_MARKUP = re.compile(r"<!--(?:(?!<!--).)*?-->|</?[A-Za-z][^<>]*>", re.DOTALL)


class _WordCharacters(dict[int, str]):
    """A translation table, filled on demand, that keeps letters, marks and digits."""

    def __init__(self, punctuation_becomes: str) -> None:
        self._punctuation_becomes = punctuation_becomes

    def __missing__(self, code: int) -> str:
        character = chr(code)
        keep = character.isspace() or unicodedata.category(character)[0] in "LMN"
        self[code] = character if keep else self._punctuation_becomes
        return self[code]


_TABLES = {"space": _WordCharacters(" "), "strip": _WordCharacters("")}
_ASCII_AS_WORDS = bytes(
    ord(chr(code).lower()) if chr(code).isalnum() else 32 for code in range(256)
)


def plain_text(text: str) -> str:
    """Text without tags and comments, with entities decoded, in Unicode NFKC."""
    if "<" in text:
        text = _MARKUP.sub("", text)
    return unicodedata.normalize("NFKC", decode_entities(text) if "&" in text else text)


def decode_entities(text: str) -> str:
    try:
        return html.unescape(text)
    except ValueError:  # a numeric entity with more digits than Python will convert
        return text


def normalise(stem: str, variant: Variant = "space") -> str:
    return normalised_bytes(stem, variant).decode()


def fingerprint(stem: str, variant: Variant = "space") -> str | None:
    """SHA-1 of the normalised stem; None if nothing is left of it."""
    words = normalised_bytes(stem, variant)
    return hashlib.sha1(words, usedforsecurity=False).hexdigest() if words else None


def normalised_bytes(stem: str, variant: Variant) -> bytes:
    """What the fingerprint is made of, in UTF-8."""
    text = plain_text(stem)
    if variant == "space" and text.isascii():  # the same, and several times as quick
        words = text.encode().translate(_ASCII_AS_WORDS).strip()
        return b" ".join(words.split()) if b"  " in words else words
    return " ".join(text.lower().translate(_TABLES[variant]).split()).encode()
