"""Character sets, prefixes and odd tables, over both live routes."""

import pytest

from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, Config
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError

ROUTES = ("mysql", "wp-cli")


def load(site, route, prefix=None):
    url = site.mysql_url().replace("reader@", f"reader:{site.reader_password}@")
    way = {"url": url} if route == "mysql" else {"wp": site.wp_command}
    return load_bench(BenchSettings(**way, prefix=prefix), Config(), Request("en", 10))


@pytest.mark.parametrize(
    ("charset", "db_charset", "word"),
    [
        ("latin1", "latin1", "café ”Á” 中文 😀"),
        ("latin1", "utf8mb4", "café €5"),
        ("utf8mb3", "utf8", "café 中文"),
        ("utf8mb4", "utf8mb4", "café \x1f 😀"),
    ],
    ids=["raw-utf8-in-latin1", "true-latin1", "utf8mb3", "utf8mb4"],
)
def test_text_is_read_as_wordpress_reads_it(make_site, charset, db_charset, word):
    site = make_site(charset=charset, db_charset=db_charset)
    stem = f"Where is {word.removesuffix(' 😀')}?"
    site.add_question(stem, [word, "no"], explanation=word)
    for route in ROUTES:
        bench = load(site, route)
        (post,) = bench.posts
        assert (post.stem, post.choices, post.explanation) == (stem, (word, "no"), word), route
    assert bench.plugin.rejected == {}


def test_several_prefixes(make_site):
    site, other = make_site(), make_site("x7_")
    other.add_question("Is this the other site?", ["Yes", "No"])
    for table in other.tables():
        site.sql(f"RENAME TABLE {other.database}.{table} TO {table}")

    with pytest.raises(QwsyncError, match=r"wp_.*x7_.*--prefix"):
        load(site, "mysql")
    assert load(site, "wp-cli").origin.prefix == "wp_"  # WordPress knows its own.
    for route in ROUTES:
        bench = load(site, route, "x7_")
        assert [post.stem for post in bench.posts] == ["Is this the other site?"]
        with pytest.raises(QwsyncError, match=r"prefix no_.*wp_.*x7_"):
            load(site, route, "no_")
    assert "does not serve" in bench.plugin.rejected.reason


def test_odd_rows_and_tables(site):
    post_id = site.add_question("Which is a prime?", ["7", "8"], subjects=["maths"])
    site.sql("UPDATE wp_postmeta SET meta_value = NULL WHERE meta_key = 'qw_explanation'")
    site.sql("UPDATE wp_postmeta SET meta_key = 'QW_SOURCE' WHERE meta_key = 'qw_source'")
    site.sql("INSERT INTO wp_postmeta VALUES (NULL, %s, 'qw_lang', 'fr')", [post_id])
    site.sql(
        "ALTER TABLE wp_qwizz_question_index DROP PRIMARY KEY, MODIFY valid BIT(1), ENGINE=MyISAM,"
        " ADD `hash %` BINARY(2) DEFAULT X'FFFE', ADD seen DATETIME, ADD score FLOAT DEFAULT 1.5"
    )
    for route in ROUTES:
        bench = load(site, route)
        (post,), (row,) = bench.posts, bench.tables.index
        assert (post.lang, post.source, row.valid) == ("en", None, True), route
        assert not post.explanation
        assert [finding.rule for finding in bench.origin.findings] == ["table_not_transactional"]

    site.sql("DROP TABLE wp_qwizz_question_index, wp_qwizz_question_subjects")
    for route in ROUTES:
        assert load(site, route).tables is None
