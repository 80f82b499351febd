"""Characters that a site's tables can't store."""

import codecs
from collections.abc import Iterable

from qwsync.core.bench import Bench
from qwsync.wordpress.phpserial import SERVER_LATIN1

_WHOLE_UNICODE = ("utf8mb4", "utf16", "utf16le", "utf32", "binary")
_BASIC_PLANE = ("utf8", "utf8mb3", "ucs2")


class Storage:
    def __init__(self, bench: Bench) -> None:
        self.is_known = all(bench.charsets.get(table) for table in ("posts", "postmeta"))
        self._charsets = {
            table: charset
            for table, charset in bench.charsets.items()
            if charset and not (bench.holds_raw_utf8 and charset == "latin1")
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
    if charset == "latin1":
        return character in SERVER_LATIN1
    try:
        codecs.encode(character, charset)
    except UnicodeError:
        return False
    except LookupError:  # a character set that Python lacks
        return character.isascii()
    return True
