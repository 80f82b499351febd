"""Sites whose DB_CHARSET is latin1 keep raw UTF-8 in latin1 tables.

WordPress reads those bytes back as they are, but any other client gets `cafÃ©`. The same tables
can also hold true latin1, and only the byte lengths inside serialized values tell which.
"""

from collections.abc import Iterable

from qwsync.bench.rows import SiteRows
from qwsync.wordpress.phpserial import Unreadable, looks_serialized, unserialize
from qwsync.wordpress.text import SERVER_LATIN1

_TO_BYTE = {ord(character): byte for byte, character in enumerate(SERVER_LATIN1)}


def undo(text: str) -> str:
    """The text as WordPress sees it; unchanged if it is not UTF-8 misread as latin1."""
    if text.isascii():
        return text
    try:
        return text.translate(_TO_BYTE).encode("latin-1").decode("utf-8")
    except UnicodeError:
        return text


def holds_raw_utf8(rows: SiteRows, stored_choices: Iterable[str]) -> bool:
    known = [rows.charsets.get(table) for table in ("posts", "postmeta")]
    if all(charset not in (None, "latin1") for charset in known):
        return False
    telling = [text for text in stored_choices if not text.isascii() and looks_serialized(text)]
    readable_as_is = sum(map(_is_readable, telling))
    readable_undone = sum(undo(text) != text and _is_readable(undo(text)) for text in telling)
    if readable_as_is or readable_undone:
        return readable_undone > readable_as_is
    # No length tells. True latin1 text is all but never valid UTF-8 throughout.
    texts = [post.content or post.title for post in rows.questions]
    texts += [term.name for term in rows.terms]
    accented = [text for text in texts if not text.isascii()]
    return "latin1" in known and bool(accented) and all(undo(text) != text for text in accented)


def _is_readable(serialized: str) -> bool:
    try:
        unserialize(serialized)
    except Unreadable:
        return False
    return True
