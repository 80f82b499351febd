"""Dumps and exports as the real programs write them."""

from dataclasses import replace

import pytest

from qwsync.core.errors import QwsyncError
from tests.support.bench_files import assert_no_cut_misleads, content, doubts, read, saved
from tests.support.cli import assert_refused, qwsync

STEM = "Is it 'é😀', \"x\"),(1); -- \\frac /* or\r\n]]> \x01?"
CHOICES = ("a\\'b", "two\r\nlines", "é😀\x1a", "]]>")


@pytest.fixture(scope="module")
def awkward(site_host):
    site = site_host.site("x7_")
    for subject in ("sums", "words"):
        site.add_question(STEM, list(CHOICES), subjects=[subject])
    site.sql("CREATE TABLE x7_blobs (data BLOB)")
    site.sql("INSERT INTO x7_blobs VALUES (%s)", [bytes(range(256))])
    site.sql("CREATE VIEW x7_recent_posts AS SELECT ID FROM x7_posts")
    site.sql(
        "CREATE TRIGGER x7_tidy AFTER INSERT ON x7_blobs FOR EACH ROW"
        " BEGIN DELETE FROM x7_posts; INSERT INTO x7_terms VALUES (99, 'a;', 'b', 0); END"
    )
    yield site
    site.remove()


@pytest.fixture(scope="module")
def plain(awkward, tmp_path_factory):
    return awkward.dump(tmp_path_factory.mktemp("dump") / "site.sql")


def test_text_comes_back_exactly(awkward, plain):
    bench = read(plain)
    assert b"enable the sandbox mode" in plain.read_bytes()[:80]
    assert [(post.stem, post.choices) for post in bench.posts] == [(STEM, CHOICES)] * 2
    assert (bench.origin.prefix, bench.origin.home_url) == ("x7_", awkward.home_url)
    assert (len(bench.tables.index), doubts(bench)) == (2, [])


@pytest.mark.parametrize(
    "options",
    [
        "--complete-insert",
        "--skip-extended-insert",
        "--skip-extended-insert --complete-insert --no-create-info",
        "--insert-ignore",
        "--replace",
        "--skip-quote-names",
        "--compatible=ansi",
        "--no-create-info",
        "--hex-blob",
        "--skip-opt",
        "--compact",
        "--skip-comments",
        "--single-transaction --no-autocommit --order-by-primary --routines",
        "--databases --add-drop-database",
        "--default-character-set=binary",
    ],
)
def test_options_change_nothing(awkward, plain, tmp_path, options):
    bench = read(awkward.dump(tmp_path / "site.sql", *options.split()))
    assert (content(bench), doubts(bench)) == (content(read(plain)), [])


def test_one_line_for_each_insert_as_mysqldump_writes(plain, tmp_path):
    joined = plain.read_bytes().replace(b"VALUES\n(", b"VALUES (").replace(b"),\n(", b"),(")
    assert joined != plain.read_bytes()
    assert content(read(saved(tmp_path, joined))) == content(read(plain))


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--no-data", "no rows"),
        ("--default-character-set=utf8", r"utf8, but the tables are utf8mb4.*became \?"),
        ("--ignore-table={}.x7_postmeta", "lacks x7_postmeta"),
    ],
)
def test_a_partial_dump_is_refused(awkward, tmp_path, option, words):
    with pytest.raises(QwsyncError, match=words):
        read(awkward.dump(tmp_path / "site.sql", option.format(awkward.database)))


@pytest.mark.parametrize("options", ["", "--skip-comments", "--compact"])
def test_a_dump_cut_between_statements(awkward, tmp_path, options):
    whole = awkward.dump(tmp_path / "site.sql", "--skip-extended-insert", *options.split())
    assert_no_cut_misleads(whole.read_bytes(), tmp_path)


def test_a_dump_cut_inside_a_statement(plain, tmp_path):
    data = plain.read_bytes()
    result = qwsync("audit", "--bench", saved(tmp_path, data[: data.index(b"frac")], "cut.sql"))
    assert_refused(result, "cut.sql", "inside a statement", "line")
    assert len(result.err.splitlines()) == 1


def test_both_exporters_keep_text_exactly(awkward, plain, tmp_path):
    tools = awkward.php("require ABSPATH . 'wp-admin/includes/export.php'; export_wp();")
    for export in (awkward.export_wxr(tmp_path / "site.xml"), saved(tmp_path, tools.encode())):
        bench, want = read(export), read(plain)
        # An export writes a guid's stored `&#038;` unescaped, so it reads back as `&`.
        posts = [replace(post, guid=post.guid.replace("&", "&#038;")) for post in bench.posts]
        assert (posts, bench.subjects, doubts(bench)) == (want.posts, want.subjects, [])


# ” and Á hold the bytes 0x9D and 0x81 in UTF-8, which cp1252 lacks.
@pytest.mark.parametrize("db_charset", ["latin1", "utf8mb4"], ids=["raw UTF-8", "true latin1"])
def test_latin1_tables(make_site, tmp_path, db_charset):
    site = make_site(charset="latin1", db_charset=db_charset)
    stem, choices = "Which “café”?", ("Ávila", "5 €")
    site.add_question(stem, list(choices))
    site.wp("db", "export", str(tmp_path / "wp.sql"), f"--socket={site.server.socket}")
    dumps = [
        site.dump(tmp_path / f"{charset}.sql", f"--default-character-set={charset}")
        for charset in ("utf8mb4", "latin1")
    ]
    for dump in [*dumps, tmp_path / "wp.sql"]:
        bench = read(dump)
        assert (bench.posts[0].stem, bench.posts[0].choices, doubts(bench)) == (stem, choices, [])
