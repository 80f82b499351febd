"""Names, and what CREATE TABLE says of columns and character sets."""

import re
from dataclasses import dataclass

from qwsync.bench.dump.patterns import BACKTICKED, DOUBLE_QUOTED, SINGLE_QUOTED

NAME = rb"(?:%s|%s|[\w$\x80-\xff]++)" % (BACKTICKED, DOUBLE_QUOTED)
_TOKEN = re.compile(
    rb"(?:/\*.*?(?:\*/|\Z)|--\s[^\n]*)|(%s|%s|[(),;])" % (NAME, SINGLE_QUOTED), re.DOTALL
)
_NOT_A_COLUMN = re.compile(
    rb"PRIMARY|UNIQUE|KEY|INDEX|FULLTEXT|SPATIAL|CONSTRAINT|FOREIGN|CHECK|PERIOD", re.IGNORECASE
)
_CHARSET = re.compile(rb"\b(?:CHARSET|CHARACTER SET|COLLATE) ([a-z0-9]+)", re.IGNORECASE)
# A column can differ from its table; these are the ones that hold a question's text.
_TEXT_COLUMNS = ("post_content", "meta_value", "name")


@dataclass(frozen=True)
class Schema:
    columns: list[str]
    charset: str | None


def name_of(token: bytes) -> str:
    quote = token[:1]
    if quote in (b"`", b'"'):
        token = token[1:-1].replace(quote * 2, quote)
    return token.decode("utf-8", "replace")


def names_in(column_list: bytes) -> list[str]:
    return [name_of(token) for token in re.findall(NAME, column_list)]


def parse_schema(definition: bytes) -> Schema:
    """`definition` opens with the bracket after the table's name, and may run past the end."""
    *entries, options = _entries(definition)
    columns = {
        name_of(entry[0]): entry[1:]
        for entry in entries
        if entry and not _NOT_A_COLUMN.fullmatch(entry[0])
    }
    own = [token for name in _TEXT_COLUMNS for token in columns.get(name, [])]
    words = [token for token in own + options if not token.startswith(b"'")]
    charset = _CHARSET.search(b" ".join(words))
    return Schema(list(columns), charset[1].decode().lower() if charset else None)


def _entries(definition: bytes) -> list[list[bytes]]:
    """The tokens of each column or key, and last those of the table's options."""
    entries: list[list[bytes]] = [[]]
    depth = 0
    for found in _TOKEN.finditer(definition):
        token = found[1]
        if token == b";":
            break
        if depth == 1 and token in (b",", b")"):
            entries.append([])
        elif token and token not in b"(),":
            entries[-1].append(token)
        depth += (token == b"(") - (token == b")")
    return entries
