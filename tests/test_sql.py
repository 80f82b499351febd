"""The files in sql/, run on real servers."""

import json

import pymysql
import pytest

from tests.support import needs
from tests.support.cli import qwsync

HEADLINES = ("count.", "index.", "subjects.", "drift.", "subject.terms", "subject.hist.", "suff.")
BY_SLUG = {"s.term_id = r.term_id": "s.slug = r.subject_slug"}
# The changes that sql/README.md prescribes for each bench.
EDITS = {"reference": {}, "damaged": {"wp_": "wp_2_", **BY_SLUG}}


def script(name, edits=None):
    text = (needs.PROJECT / "sql" / name).read_text()
    for old, new in (edits or {}).items():
        assert old in text
        text = text.replace(old, new)
    return text.encode()


def figures(database, edits=None):
    found = {}
    for line in database.run_script(script("headline-figures.sql", edits)).decode().splitlines():
        key, value = line.split("\t")
        assert key not in found
        found[key] = value if key in ("suff.criteria", "suff.default_lang") else json.loads(value)
    return found


def headlines(metrics):
    return {key: value for key, value in metrics.items() if key.startswith(HEADLINES)}


def assert_audit_agrees(found, url, password):
    report = qwsync(
        "audit", "--bench", url, "--format", "json", env={"QWSYNC_DB_PASSWORD": password}
    ).json
    assert {key: report["metrics"].get(key) for key in found} == found


@pytest.fixture(params=["site_host", "mysql_server"], ids=["mariadb", "mysql"])
def database(request):
    database = request.getfixturevalue(request.param).database()
    yield database
    database.drop()


@pytest.mark.parametrize("bench", EDITS)
def test_figures_are_the_expected_ones(database, bench):
    database.load_dump(needs.shared_data(f"{bench}/bench.sql.gz"))
    expected = json.loads(needs.shared_data(f"{bench}/expected.json").read_text())
    assert figures(database, EDITS[bench]) == headlines(expected["metrics"])


@pytest.mark.parametrize("bench", EDITS)
def test_figures_equal_the_audits(site, bench):
    site.load_bench(needs.shared_data(f"{bench}/bench.sql.gz"))
    found = figures(site, BY_SLUG if bench == "damaged" else None)
    assert found["index.rows"] > 0
    assert_audit_agrees(found, site.mysql_url(), site.reader_password)


def test_an_empty_site_gives_zeros(site):
    found = figures(site)
    assert (found["subject.hist.0"], found["suff.any_capacity"]) == (0, 0)
    assert found["suff.can_satisfy_slugs"] == found["suff.top12_prog_capacity"] == []
    assert found["suff.any_can_satisfy"] is False


def test_drift_is_read_as_php_reads_it(site):
    repeated, shouted, stray = (
        site.add_question(f"Question {n}?", ["a", "b"], subjects=["maps"]) for n in range(3)
    )
    site.sql("INSERT INTO wp_postmeta VALUES (NULL, %s, 'qw_lang', 'fr')", [repeated])
    site.sql("UPDATE wp_qwizz_question_index SET lang = 'EN' WHERE question_id = %s", [shouted])
    site.sql("INSERT INTO wp_qwizz_question_subjects VALUES (%s, 999)", [stray])
    found = figures(site)
    assert (found["drift.field_mismatch"], found["drift.subject_mismatch"]) == (1, 1)
    assert (found["index.lang.en"], found["index.lang.EN"]) == (2, 1)
    assert_audit_agrees(found, site.mysql_url(), site.reader_password)


def test_assumed_tables_are_those_of_the_standin(site, database):
    database.run_script(script("plugin-tables.sql"))
    assert len(database.tables()) == 2
    for table in database.tables():
        # Types are left out: MySQL and MariaDB spell them differently.
        ours, standins = (
            [(name, rest) for name, _type, *rest in each.sql(f"SHOW COLUMNS FROM {table}")]
            for each in (database, site)
        )
        assert ours == standins


@pytest.fixture
def granted(database):
    """The connection of the user that the grant creates, on the reference bench."""
    database.load_dump(needs.shared_data("reference/bench.sql.gz"))
    database.sql("CREATE TABLE IF NOT EXISTS wp_users (ID INT)")
    database.run_script(script("read-only-grant.sql", {"BY <password>": "BY 'only-reads'"}))
    with pymysql.connect(
        unix_socket=str(database.server.socket),
        user="qwsync",
        password="only-reads",
        database=database.database,
    ) as connection:
        yield connection
    database.sql("DROP USER qwsync@localhost")


def test_the_grant_is_enough_for_the_figures_and_an_audit(database, granted):
    *setup, query, _ = script("headline-figures.sql").decode().split(";\n")
    with granted.cursor() as cursor:
        for statement in (*setup, query):
            cursor.execute(statement)
        found = figures(database)
        assert dict(cursor.fetchall()).keys() == found.keys()
    url = database.mysql_url(socket=True).replace("reader@", "qwsync@")
    assert_audit_agrees(found, url, "only-reads")


def test_the_grant_allows_no_write_and_no_look_at_users(database, granted):
    before = database.checksums()
    refused = ["SELECT * FROM wp_users", "CREATE TABLE added (id INT)"]
    for table in database.tables():
        column = database.sql(f"SHOW COLUMNS FROM {table}")[0][0]
        refused += [
            f"INSERT INTO {table} () VALUES ()",
            f"UPDATE {table} SET {column} = 1",
            f"DELETE FROM {table}",
            f"ALTER TABLE {table} ADD added INT",
            f"DROP TABLE {table}",
        ]
    for statement in refused:
        with pytest.raises(pymysql.OperationalError, match="command denied"):
            granted.cursor().execute(statement)
    assert database.checksums() == before


def test_the_grant_stops_until_it_is_given_a_password(database):
    with pytest.raises(RuntimeError, match="syntax"):
        database.run_script(script("read-only-grant.sql"))
    assert not database.sql("SELECT user FROM mysql.user WHERE user = 'qwsync'")
