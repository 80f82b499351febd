"""Turn bench.csv into the rows that a real site would hold."""

import csv
from importlib.resources import files

from qwsync.bench.assemble import assemble
from qwsync.bench.rows import (
    CORE_TABLES,
    DIFFICULTY_TAXONOMY,
    INDEX_TABLE,
    SUBJECT_TAXONOMY,
    SUBJECTS_TABLE,
    PostRow,
    RawTable,
    SiteRows,
    TermRow,
)
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Origin
from qwsync.core.question import DIFFICULTIES
from qwsync.core.validator import violations
from qwsync.wordpress.phpserial import serialize

_HOME = "https://quiz.example"
_SUBJECTS = {
    "geography": "Geography",
    "science-nature": "Science &amp; Nature",
    "history": "History",
    "games-chess": "Games: Chess",
    "music": "Music",
    "qw-probe-7f3a": "QW probe 7f3a",
    "general-knowledge": "General Knowledge",
}
_PARENTS = dict.fromkeys(("science-nature", "history", "games-chess"), "general-knowledge")


def sample_rows() -> SiteRows:
    named = [(DIFFICULTY_TAXONOMY, slug.title(), slug) for slug in DIFFICULTIES]
    named += [(SUBJECT_TAXONOMY, name, slug) for slug, name in _SUBJECTS.items()]
    ids = {slug: number for number, (_, _, slug) in enumerate(named, start=1)}
    terms = [
        TermRow(ids[slug], ids[slug], taxonomy, name, slug, ids.get(_PARENTS.get(slug, ""), 0))
        for taxonomy, name, slug in named
    ]
    rows = SiteRows(
        Origin("dump", "the built-in sample", _HOME, prefix="wp_"),
        charsets=dict.fromkeys(CORE_TABLES, "utf8mb4"),
        quizzes={90: "publish", 91: "draft"},
        terms=terms,
    )
    text = files(__package__).joinpath("bench.csv").read_text("utf-8")
    records = list(csv.DictReader(text.splitlines()))
    for record in records:
        _add_question(rows, record)
    _add_plugin_tables(rows, {int(record["id"]): record["fault"] for record in records})
    return rows


def _add_question(rows: SiteRows, record: dict[str, str]) -> None:
    post_id, stem, choices = int(record["id"]), record["stem"], record["choices"].split("|")
    rows.questions.append(PostRow(post_id, record["status"], stem, stem, f"{_HOME}/?p={post_id}"))
    meta = {
        "qw_type": "boolean" if choices == ["True", "False"] else "multiple",
        "qw_choices": serialize(choices),
        "qw_correct_idx": record["key"],
        "qw_explanation": record["explanation"],
        "qw_lang": record["lang"],
    }
    numbered = enumerate(meta.items(), start=post_id * len(meta))
    rows.meta.add((meta_id, post_id, key, value) for meta_id, (key, value) in numbered)
    slugs = (record["difficulty"], record["subjects"])
    rows.links += [(post_id, term.term_taxonomy_id) for term in rows.terms if term.slug in slugs]


def _add_plugin_tables(rows: SiteRows, faults: dict[int, str]) -> None:
    """Index the questions as the plugin would, but for the planted faults."""
    plugin = Plugin()
    index: list[tuple[object, ...]] = []
    subject_rows: list[tuple[object, ...]] = []
    for post in assemble(rows, plugin).posts:
        fault = faults[post.id]
        if fault == "not indexed" or (post.status != "publish" and fault != "still indexed"):
            continue
        difficulty = "easy" if fault == "indexed as easy" else post.difficulty
        index.append((post.id, post.lang, difficulty, post.type, int(not violations(post, plugin))))
        subject_rows += [(post.id, term_id) for term_id in post.subject_ids]
    rows.index = _table(INDEX_TABLE, ("question_id", "lang", "difficulty", "type", "valid"), index)
    rows.subject_rows = _table(SUBJECTS_TABLE, ("question_id", "term_id"), subject_rows)


def _table(name: str, headings: tuple[str, ...], rows: list[tuple[object, ...]]) -> RawTable:
    columns = {heading: [str(row[at]) for row in rows] for at, heading in enumerate(headings)}
    return RawTable(f"wp_{name}", columns)
