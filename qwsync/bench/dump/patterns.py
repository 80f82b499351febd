"""SQL's strings, comments and rows as regular expressions, none of which backtracks."""

import re
from functools import lru_cache

SINGLE_QUOTED = rb"'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'"
DOUBLE_QUOTED = rb'"[^"\\]*+(?:(?:\\.|"")[^"\\]*+)*+"'
BACKTICKED = rb"`[^`]*+(?:``[^`]*+)*+`"
_VALUE = rb"%s|[\w.+-]++(?:\s*+%s)?|%s" % (SINGLE_QUOTED, SINGLE_QUOTED, DOUBLE_QUOTED)
NEXT_VALUE = re.compile(rb"[(,]\s*+(?:%s)\s*+" % _VALUE, re.DOTALL)

SPACE = re.compile(rb"(?:\s++|\xef\xbb\xbf)*+")
# `/*!40101 … */` is code, but for the version that no server has, which marks the sandbox line.
COMMENT = re.compile(rb"--(?!\S)|#|/\*(?!M?!(?!999999))")
STRING_BODIES = {
    b"'": re.compile(rb"[^'\\]*+(?:\\.[^'\\]*+)*+", re.DOTALL),
    b'"': re.compile(rb'[^"\\]*+(?:\\.[^"\\]*+)*+', re.DOTALL),
    b"`": re.compile(rb"[^`]*+"),
}


@lru_cache(maxsize=64)
def plain_text(delimiter: bytes, repeated_head: bytes | None) -> re.Pattern[bytes]:
    """Text and whole strings, up to anything that could be a delimiter or a comment."""
    end = re.escape(delimiter)
    parts = [rb"""[^'"`/#\-%s]++""" % re.escape(delimiter[:1])]
    parts += [quote + body.pattern + quote for quote, body in STRING_BODIES.items()]
    parts += [rb"(?!%s)-(?=[^-])" % end]
    if repeated_head:
        parts.append(end + rb"\s*+" + re.escape(repeated_head))
    # The bound keeps the matcher's own stack small.
    return re.compile(rb"(?:%s){0,2000}" % b"|".join(parts), re.DOTALL)


def row_pattern(
    delimiter: bytes, head: bytes, width: int, wanted: tuple[int, ...]
) -> re.Pattern[bytes]:
    """One row, or else all that is left, so that `findall` can never jump over anything."""
    values = [(b"(%s)" if place in wanted else b"(?:%s)") % _VALUE for place in range(width)]
    row = rb"\(\s*+%s\s*+\)" % rb"\s*+,\s*+".join(values)
    comma = rb",\s*+(?:--\s[^\n]*+\n\s*+)*"
    next_insert = rb"(?:%s\s*+)?%s" % (re.escape(delimiter), re.escape(head))
    return re.compile(rb"(?:%s|%s)%s\s*+|(.+)" % (comma, next_insert, row), re.DOTALL)
