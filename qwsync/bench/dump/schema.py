"""A table's columns and character set: from CREATE TABLE, or from its rows if there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qwsync.bench.dump.scanner import BACKTICKED, DOUBLE_QUOTED, SINGLE_QUOTED
from qwsync.bench.rows import RawTable, TermRow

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
    primary_key: list[str]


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
    key = next((entry for entry in entries if b"PRIMARY" in map(bytes.upper, entry)), [])
    primary_key = [name for name in map(name_of, key) if name in columns]
    return Schema(list(columns), charset[1].decode().lower() if charset else None, primary_key)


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


_WORDPRESS_ORDER = {
    "options": "option_id option_name option_value autoload",
    "postmeta": "meta_id post_id meta_key meta_value",
    "posts": """id post_author post_date post_date_gmt post_content post_title post_excerpt
        post_status comment_status ping_status post_password post_name to_ping pinged
        post_modified post_modified_gmt post_content_filtered post_parent guid menu_order
        post_type post_mime_type comment_count""",
    "term_relationships": "object_id term_taxonomy_id term_order",
    "term_taxonomy": "term_taxonomy_id term_id taxonomy description parent count",
    "terms": "term_id name slug term_group",
}
_INDEX_VALUES = {
    "difficulty": "easy|normal|hard",
    "type": "multiple|boolean",
    "lang": "[a-z]{2,3}(-[A-Za-z0-9]{2,8})*",
    "valid": "[01\x00\x01]",
    "question_id": "[0-9]*[1-9][0-9]*",
}


def default_columns(kind: str, width: int) -> list[str]:
    """WordPress's own order. Other columns, which plugins add at the end, get numbers."""
    known = _WORDPRESS_ORDER.get(kind, "").split()
    return known + [f"column_{place + 1}" for place in range(len(known), width)]


def name_index_columns(table: RawTable) -> RawTable:
    """Name each column whose values leave no doubt. The others keep their numbers."""
    names: dict[str, str] = {}
    for name, pattern in _INDEX_VALUES.items():
        fitting = [
            column
            for column, values in table.columns.items()
            if column not in names and _mostly(values, pattern)
        ]
        if len(fitting) == 1:
            names[fitting[0]] = name
    return _renamed(table, names) if table.columns else _empty(table, list(_INDEX_VALUES))


def name_subject_columns(table: RawTable, terms: Sequence[TermRow], posts: set[str]) -> RawTable:
    """Try both columns as the question, and name them if one choice matches the most rows."""
    if not table.columns:
        return _empty(table, ["question_id", "term_id"])
    keys = {
        "term_id": {str(term.term_id): term for term in terms},
        "term_taxonomy_id": {str(term.term_taxonomy_id): term for term in terms},
        "slug": {term.slug: term for term in terms},
    }
    if keys["term_id"] == keys["term_taxonomy_id"]:
        del keys["term_taxonomy_id"]
    scores = {
        (question, subject, key): sum(
            post in posts and value in known
            for post, value in zip(table.columns[question], table.columns[subject], strict=True)
        )
        for question in table.columns
        for subject in table.columns
        for key, known in keys.items()
        if question != subject and len(table.columns) == 2
    }
    best = [reading for reading, score in scores.items() if score == max(scores.values())]
    if len(best) != 1:
        return table
    question, subject, key = best[0]
    return _renamed(table, {question: "question_id", subject: key})


def _mostly(values: Sequence[str], pattern: str) -> bool:
    fitting = set(filter(re.compile(pattern).fullmatch, set(values)))
    return 2 * sum(value in fitting for value in values) > len(values)


def _renamed(table: RawTable, names: dict[str, str]) -> RawTable:
    columns = {names.get(name, name): values for name, values in table.columns.items()}
    return RawTable(table.name, columns)


def _empty(table: RawTable, names: Sequence[str]) -> RawTable:
    return RawTable(table.name, {name: [] for name in names})
