"""Column names for a dump that gives none: no CREATE TABLE, and no column lists."""

import re
from collections.abc import Sequence

from qwsync.bench.rows import RawTable, TermRow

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
    """Of a question and a subject, in either order, take the one reading that fits best."""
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
