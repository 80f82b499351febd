"""A dump gives the site's figures or none, and a whole backup raises no alarm."""

import gzip

import pytest

from qwsync.core.errors import QwsyncError
from tests.support.bench_files import (
    CLOSING,
    DUMP,
    assert_no_cut_misleads,
    content,
    doubts,
    read,
    saved,
)
from tests.support.needs import shared_data

BACKUPS = [
    "adminer.sql",
    "ai1wm-database.sql",
    "duplicator.sql",
    "phpmyadmin.sql",
    "updraftplus-db.gz",
    "wp-migrate.sql",
]


@pytest.mark.parametrize("name", [*BACKUPS, "ai1wm.wpress"])
def test_a_whole_backup_raises_no_alarm(name):
    bench = read(shared_data(f"backups/{name}"))
    assert doubts(bench) == []
    assert (len(bench.posts), len(bench.tables.index), len(bench.subjects)) == (7, 7, 4)
    assert content(bench) == content(read(shared_data("backups/phpmyadmin.sql")))


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_the_closing_line_is_found_with_other_line_ends(tmp_path, line_end):
    whole = shared_data("backups/adminer.sql")
    resaved = saved(tmp_path, whole.read_bytes().replace(b"\n", line_end))
    assert content(read(resaved)) == content(read(whole))


@pytest.mark.parametrize("name", BACKUPS)
def test_a_backup_cut_between_statements(name, tmp_path):
    data = shared_data(f"backups/{name}").read_bytes()
    assert_no_cut_misleads(gzip.decompress(data) if name.endswith(".gz") else data, tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:5000],
        lambda data: data[: data.rindex(b"INSERT")],
        lambda data: data.replace(b"database.sql", b"database.txt"),
        lambda data: data.replace(b"-- All-in-One", b"\x8f" * 13),
    ],
    ids=["cut early", "cut late", "no database", "encrypted"],
)
def test_a_wpress_archive_that_cannot_be_read_is_named(tmp_path, spoil):
    with pytest.raises(QwsyncError, match=r"\.wpress archive"):
        read(saved(tmp_path, spoil(shared_data("backups/ai1wm.wpress").read_bytes())))


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM wp_posts WHERE ID > 3",
        "delete low_priority quick from `db`.`x`, `wp_posts` using x",
        "DELETE p FROM wp_postmeta p JOIN wp_users",
        "/*!50000 DELETE FROM wp_terms */",
        "UPDATE LOW_PRIORITY /* it's late; */ wp_posts SET post_status = 'draft'",
        "UPDATE wp_users, wp_qwizz_question_index SET valid = 0",
        "WITH old AS (SELECT 7) DELETE FROM wp_posts",
        "TRUNCATE wp_term_relationships",
        "DROP TABLE IF EXISTS wp_users, wp_qwizz_question_subjects",
        "DROP DATABASE wordpress",
        "RENAME TABLE wp_posts TO old, new TO wp_posts",
        "ALTER TABLE wp_posts DROP COLUMN guid",
        "/*!50000 ALTER TABLE wp_posts RENAME TO old */",
        "LOAD DATA INFILE 'more.txt' INTO TABLE wp_posts",
        "ROLLBACK",
        "CALL tidy()",
    ],
)
def test_a_statement_that_edits_the_rows_is_refused(tmp_path, statement):
    with pytest.raises(QwsyncError, match=r"near line 18 changes the rows of wp_"):
        read(saved(tmp_path, DUMP + f"{statement};{CLOSING.decode()}".encode()))


@pytest.mark.parametrize(
    "dump",
    [
        b"DROP DATABASE IF EXISTS x; TRUNCATE wp_posts; DELETE FROM wp_terms;\n" + DUMP,
        DUMP + b"DELETE FROM wp_users WHERE name = 'wp_posts'; SELECT 1 FROM wp_posts;",
        DUMP + b"UPDATE wp_2_posts SET guid = ''; DROP TABLE other.wp_posts;",
        DUMP + b"ALTER TABLE wp_posts DROP KEY a, ADD KEY `change` (ID), MODIFY ID bigint;",
        DUMP + b"CREATE TABLE copy AS SELECT * FROM wp_posts;",
    ],
)
def test_a_statement_that_leaves_the_rows_alone_is_passed(tmp_path, dump):
    bench = read(saved(tmp_path, dump))
    assert (content(bench), doubts(bench)) == (content(read(saved(tmp_path, DUMP))), [])


@pytest.mark.parametrize(
    "again",
    [
        DUMP,
        *(b"INSERT" + insert.partition(b";\n")[0] + b";" for insert in DUMP.split(b"INSERT")[2:-1]),
        b"REPLACE INTO wp_postmeta VALUES (3,7,'qw_correct_idx','1');",
        b"REPLACE INTO wp_qwizz_question_index VALUES (7,'de','easy','multiple',1);",
        b"INSERT INTO wp_terms VALUES (1,'a','a',0) ON DUPLICATE KEY UPDATE slug = 'b';",
    ],
    ids=lambda again: again[:45].decode(),
)
def test_a_row_that_is_given_twice_is_refused(tmp_path, again):
    with pytest.raises(QwsyncError, match="two dumps are joined"):
        read(saved(tmp_path, DUMP + again + CLOSING))


def test_a_dump_that_just_stops_in_a_plugin_table_gives_no_figure_from_it(tmp_path):
    more = b"INSERT INTO wp_qwizz_question_index VALUES (9,'en','easy','multiple',1);"
    bench = read(saved(tmp_path, DUMP + more))
    assert (bench.tables, len(bench.posts), doubts(bench)) == (None, 1, ["dump_unfinished"])


def test_a_narrow_character_set_is_doubted_unless_an_emoji_came_through(tmp_path):
    dump = shared_data("backups/phpmyadmin.sql").read_text("utf-8")
    dump = dump.replace("SET NAMES utf8mb4", "SET NAMES utf8")
    assert doubts(read(saved(tmp_path, dump.encode()))) == []
    narrow = "".join("...." if ord(character) > 0xFFFF else character for character in dump)
    assert doubts(read(saved(tmp_path, narrow.encode()))) == ["dump_charset"]
