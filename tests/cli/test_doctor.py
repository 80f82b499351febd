"""`doctor` against the test site, and the config that `init` writes."""

import re
import secrets
from pathlib import Path

import pytest

from qwsync import api
from qwsync.audit.doctor import find_doubts
from qwsync.core.assumptions import Plugin
from tests.support.benches import bench, post
from tests.support.cli import assert_refused, qwsync

GRANT_SCRIPT = Path(__file__).parents[2] / "sql" / "read-only-grant.sql"
INDEX, SUBJECTS = "wp_qwizz_question_index", "wp_qwizz_question_subjects"


@pytest.fixture(scope="module")
def healthy(site_host):
    site = site_host.site()
    site.add_question("Which is a prime?", ["7", "8"], subjects=["maths"])
    yield site
    site.remove()


@pytest.fixture(autouse=True)
def _with_the_readers_password(monkeypatch, request, _away_from_the_users_config):
    if {"healthy", "site", "make_site"} & set(request.fixturenames):
        password = request.getfixturevalue("site_host").reader_password
        monkeypatch.setenv("QWSYNC_DB_PASSWORD", password)


@pytest.fixture
def account(site_host):
    """A new user with no rights, and the reader's password."""
    name = f"user{secrets.token_hex(4)}"
    site_host.execute(f"CREATE USER {name} IDENTIFIED BY '{site_host.reader_password}'")
    yield name
    site_host.execute(f"DROP USER {name}")


def url_as(account, site):
    return site.mysql_url().replace("reader@", f"{account}@")


def grant_all_tables(account, site):
    for table in re.findall(r"GRANT SELECT ON (\w+)", GRANT_SCRIPT.read_text()):
        site.sql(f"GRANT SELECT ON {table} TO {account}")


def messages(report, rule):
    return [finding.message for finding in report.findings if finding.rule == rule]


def test_a_healthy_site_passes_by_every_source(healthy, tmp_path):
    before = healthy.checksums()
    api.snapshot(healthy.mysql_url(), tmp_path / "site.sqlite")
    reports = {
        "mysql": api.doctor(healthy.mysql_url()),
        "wp-cli": api.doctor(api.Target(wp=healthy.wp_command)),
        "snapshot": api.doctor(tmp_path / "site.sqlite"),
    }
    assert healthy.checksums() == before
    reports["dump"] = api.doctor(healthy.dump(tmp_path / "site.sql"))
    reports["wxr"] = api.doctor(healthy.export_wxr(tmp_path / "site.xml"))

    keys = {*reports["mysql"].metrics, *reports["mysql"].not_evaluated}
    for source, report in reports.items():
        assert report.findings == []
        assert report.metrics["doctor.source"] == source
        assert report.metrics["doctor.can_audit"] is True
        assert report.metrics["doctor.questions"] == 1
        assert report.metrics["doctor.home_url"] == healthy.home_url
        assert {*report.metrics, *report.not_evaluated} == keys
        assert ("doctor.validator_agrees" in report.metrics) == (source == "wp-cli")
        assert ("doctor.rights_beyond_select" in report.metrics) == (source == "mysql")
        assert ("doctor.plugin_tables" in report.metrics) == (source != "wxr")
    assert reports["wp-cli"].metrics["doctor.validator_agrees"] is True
    assert reports["wp-cli"].metrics["doctor.selector_agrees"] is True


@pytest.mark.parametrize("form", ["text", "md", "json"])
def test_every_setting_of_the_plugin_is_listed(healthy, form):
    page = api.render(api.doctor(healthy.mysql_url()), form)
    for setting in Plugin.model_fields:
        assert f"plugin.{setting}" in page


@pytest.mark.parametrize("table", ["wp_postmeta", "wp_options", INDEX])
def test_a_missing_grant_is_named_and_its_fix_works(healthy, account, table):
    grant_all_tables(account, healthy)
    healthy.sql(f"REVOKE SELECT ON {table} FROM {account}")
    report = api.doctor(url_as(account, healthy))
    (message,) = messages(report, "grant_missing")
    fix = re.search(r"GRANT .*?;", message)[0]
    assert fix == f"GRANT SELECT ON `{healthy.database}`.`{table}` TO '{account}'@'%';"
    assert report.metrics["doctor.can_audit"] is False
    assert "doctor.questions" in report.not_evaluated

    healthy.sql(fix)
    assert api.doctor(url_as(account, healthy)).findings == []


def test_a_closed_database_is_a_missing_grant_too(healthy, account):
    result = qwsync("doctor", "--bench", url_as(account, healthy))
    assert result.code == 1
    assert healthy.reader_password not in result.out + result.err
    healthy.sql(re.search(r"GRANT .*?;", result.out)[0])
    assert api.doctor(url_as(account, healthy)).findings == []


def test_a_prefix_finds_the_grants_when_no_table_can_be_seen(healthy, account):
    healthy.sql(f"GRANT SELECT ON wp_links TO {account}")
    report = api.doctor(api.Target(url_as(account, healthy), prefix="wp_"))
    assert "`wp_posts`" in messages(report, "grant_missing")[0]


def test_only_rights_that_reach_this_database_are_excessive(healthy, account):
    grant_all_tables(account, healthy)
    healthy.sql(f"GRANT DELETE ON elsewhere.* TO {account}")
    url = url_as(account, healthy)
    assert api.doctor(url).metrics["doctor.rights_beyond_select"] == []

    healthy.sql(f"GRANT UPDATE (post_title, guid) ON wp_posts TO {account}")
    healthy.sql(f"GRANT INSERT ON `ben%`.* TO {account}")
    healthy.sql(f"GRANT PROCESS ON *.* TO {account}")
    assert not api.doctor(url).fails()
    result = qwsync("doctor", "--bench", url, "--format", "json", "--fail-on", "warning")
    assert result.code == 1
    assert result.json["metrics"]["doctor.rights_beyond_select"] == ["INSERT", "PROCESS", "UPDATE"]


def test_a_wrong_password_is_no_finding_but_a_failure(healthy):
    result = qwsync("doctor", "--bench", healthy.mysql_url(), env={"QWSYNC_DB_PASSWORD": "w-r0ng"})
    assert_refused(result, "refused the login")
    assert "w-r0ng" not in result.err


def test_unknown_columns_are_named_and_their_settings_fix_them(site, tmp_path):
    site.add_question("Which is a prime?", ["7", "8"], subjects=["maths"])
    site.sql(f"ALTER TABLE {INDEX} RENAME COLUMN valid TO usable")
    site.sql(f"ALTER TABLE {SUBJECTS} RENAME COLUMN question_id TO item")
    for source in (site.mysql_url(), api.Target(wp=site.wp_command), site.dump("site.sql")):
        report = api.doctor(source)
        first, second = messages(report, "plugin_column_unknown")
        assert all(word in first for word in (INDEX, "usable", "plugin.columns.index_valid"))
        assert all(word in second for word in (SUBJECTS, "item", "columns.subjects_question"))
        assert report.fails()
        assert report.metrics["doctor.can_audit"] is False

    settings = '[plugin.columns]\nindex_valid = "usable"\nsubjects_question = "item"\n'
    (tmp_path / "qwsync.toml").write_text(settings)
    assert api.doctor(site.mysql_url()).findings == []

    site.sql(f"UPDATE {INDEX} SET usable = 7")
    assert "'7'" in messages(api.doctor(site.mysql_url()), "plugin_column_unknown")[0]


def test_weak_tables_are_warnings(make_site):
    site = make_site(charset="utf8mb3")
    site.sql("ALTER TABLE wp_postmeta ENGINE=MyISAM")
    site.sql(f"DROP TABLE {SUBJECTS}")
    report = api.doctor(site.mysql_url())
    assert SUBJECTS in messages(report, "plugin_table_missing")[0]
    assert "wp_postmeta" in messages(report, "table_not_transactional")[0]
    assert report.metrics["doctor.narrow_tables"] == ["wp_posts", "wp_postmeta", "wp_terms"]
    assert not report.fails()


def test_plugin_code_that_is_absent_or_disagrees_is_reported(healthy, tmp_path):
    config, source = tmp_path / "qwsync.toml", api.Target(wp=healthy.wp_command)
    config.write_text('[plugin]\nnamespace = "Elsewhere"\n')
    report = api.doctor(source)
    assert len(messages(report, "plugin_code_unreachable")) == 2
    assert "doctor.validator_agrees" in report.not_evaluated

    config.write_text('[plugin]\nlang_pattern = "de"\n')
    report = api.doctor(source)
    assert report.metrics["doctor.validator_agrees"] is False
    assert messages(report, "validator_disagreement")


@pytest.mark.parametrize("route", ["mysql", "wp-cli", "file"])
def test_the_config_that_init_writes_runs_an_audit(healthy, route):
    if route == "mysql":
        source = healthy.mysql_url().replace("@", f":{healthy.reader_password}@")
    elif route == "wp-cli":
        source = api.Target(wp=healthy.wp_command)
    else:
        source = healthy.dump("site.sql")
    assert healthy.reader_password not in api.init(source).read_text()
    assert api.audit().metrics["index.rows"] == 1


@pytest.mark.parametrize(
    ("fields", "settings", "named"),
    [
        ({"correct_idx": 3}, {}, "correct_idx_base = 1"),
        ({"correct_idx": -1}, {"correct_idx_base": 1}, "correct_idx_base = 0"),
        ({"lang": "en_GB"}, {"default_lang": "en_GB"}, "lang_pattern"),
        ({"choices": ("Co", "CO")}, {}, "choices_ignore_case = false"),
        ({"choices": None}, {"json_choices": False}, "json_choices = true"),
        ({"lang": "de"}, {}, "default_lang"),
        ({}, {"disabled_subjects": ("math",)}, "disabled_subjects"),
    ],
)
def test_data_that_speaks_against_a_setting_names_it(fields, settings, named):
    site = bench([post(number, **fields) for number in (1, 2, 3)])
    (doubt,) = find_doubts(site, Plugin(**settings))
    assert f"plugin.{named}" in doubt.message


def test_a_few_broken_questions_cast_no_doubt():
    posts = [post(number) for number in range(1, 10)]
    posts += [post(number, correct_idx=3) for number in (10, 11, 12)]
    posts += [post(13, lang="en_GB"), post(14, choices=("Co", "CO"))]
    assert find_doubts(bench(posts), Plugin()) == []
