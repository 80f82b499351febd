"""A subject's text as a slug, and as a name to compare."""

import re
import unicodedata
from urllib.parse import quote

from qwsync.core.fingerprint import decode_entities

_MOST_SLUG_BYTES = 190  # of WordPress's 200, which leaves room for `-2`
_LATIN_LETTERS = str.maketrans(
    {"ß": "s", "æ": "ae", "œ": "oe", "ø": "o", "ð": "d", "đ": "d", "þ": "th", "ł": "l", "ı": "i"}
)
_BETWEEN_WORDS = re.compile(r"[\s./–—‑-]+")
_COMBINING_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_PARTS = re.compile(r"[+#]|[^\s+#&,.:;/_()–—-]+")


def make_slug(text: str) -> str:
    """Close to what WordPress makes of a name, and a slug that it stores unchanged."""
    words = _BETWEEN_WORDS.split(_without_accents(text))
    kept = ("".join(filter(_belongs_in_slug, word)) for word in words)
    slug = ""
    for character in "-".join(filter(None, kept)):
        encoded = quote(character).lower()
        if len(slug) + len(encoded) > _MOST_SLUG_BYTES:
            break
        slug += encoded
    return slug.rstrip("-")


def name_key(text: str) -> str:
    """Without case, punctuation and `&` or `and`. `C`, `C++` and `C#` stay apart."""
    parts = _NAME_PARTS.findall(re.sub("['’]", "", _without_accents(text)))
    return " ".join(part for part in parts if part != "and")


def symbols(text: str) -> str:
    """The characters that tell names apart although a slug loses them."""
    return "".join(character for character in decode_entities(text) if character in "+#")


def _without_accents(text: str) -> str:
    lowered = unicodedata.normalize("NFC", decode_entities(text)).lower()
    letters = "".join(map(_base_letter, lowered.translate(_LATIN_LETTERS)))
    return _COMBINING_ACCENTS.sub("", letters)


def _base_letter(character: str) -> str:
    """Only Latin letters lose their accents."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


def _belongs_in_slug(character: str) -> bool:
    is_selector = "\ufe00" <= character <= "\ufe0f"
    return character == "_" or (unicodedata.category(character)[0] in "LMN" and not is_selector)
