"""Characters that a site's tables can't store."""

import codecs
from collections.abc import Iterable

from qwsync.core.bench import Bench

_WHOLE_UNICODE = ("utf8mb4", "utf16", "utf16le", "utf32", "binary")
_BASIC_PLANE = ("utf8", "utf8mb3", "ucs2")
# The server's latin1 is cp1252 with these five as well.
_LATIN1_EXTRAS = "\x81\x8d\x8f\x90\x9d"


class Storage:
    def __init__(self, bench: Bench) -> None:
        self.is_known = all(bench.charsets.get(table) for table in ("posts", "postmeta"))
        # Such a site passes UTF-8 through its latin1 tables untouched.
        is_raw = any("raw UTF-8" in sentence for sentence in bench.origin.detected)
        self._charsets = {
            table: charset
            for table, charset in bench.charsets.items()
            if charset and not (is_raw and charset == "latin1")
        }

    def problem(self, table: str, texts: Iterable[str]) -> str | None:
        charset = self._charsets.get(table, "utf8mb4")
        for text in texts:
            if text.isascii():
                continue
            for character in dict.fromkeys(text):
                if not _fits(character, charset):
                    shown = f" ({character})" if character.isprintable() else ""
                    code = f"U+{ord(character):04X}{shown}"
                    return f"the site's {table} table is {charset} and can't store {code}"
        return None


def _fits(character: str, charset: str) -> bool:
    if charset in _WHOLE_UNICODE:
        return True
    if charset in _BASIC_PLANE:
        return character <= "\uffff"
    if charset == "latin1" and character in _LATIN1_EXTRAS:
        return True
    try:
        codecs.encode(character, "cp1252" if charset == "latin1" else charset)
    except UnicodeError:
        return False
    except LookupError:  # a character set that Python lacks
        return character.isascii()
    return True
