"""A real network on which only the second site runs the plugin."""

from pathlib import Path

import pytest

from qwsync import api

PACK = """question,A,B,C,answer,difficulty,lang,explanation
Which planet is closest to the Sun?,Mercury,Venus,Mars,A,easy,en,It orbits in 88 days.
"""
STATUSES = "SELECT post_status FROM {}posts WHERE post_type = 'qw_question'"


@pytest.fixture(params=["folder", "domain"])
def network(request, site):
    """The second site is in a folder of the first, or has a domain of its own."""
    site.wp("plugin", "deactivate", "quizwizz-standin")
    site.sql("DROP TABLE wp_qwizz_question_index, wp_qwizz_question_subjects")
    site.wp("core", "multisite-convert", "--skip-config")
    site.define("MULTISITE", True)
    site.define("DOMAIN_CURRENT_SITE", f"{site.database}.example")
    site.define("PATH_CURRENT_SITE", "/")
    site.wp("site", "create", "--slug=second")
    site.wp("plugin", "activate", "quizwizz-standin", f"--url={site.home_url}/second")
    if request.param == "domain":
        site.sql("UPDATE wp_blogs SET domain = 'quiz.example', path = '/' WHERE blog_id = 2")
        site.sql(
            "UPDATE wp_2_options SET option_value = 'https://quiz.example'"
            " WHERE option_name IN ('home', 'siteurl')"
        )
    return site


def test_the_prefix_is_enough_to_read_apply_and_roll_back(network, monkeypatch):
    with pytest.raises(api.QwsyncError, match=r"tables are in wp_2_\. Choose with --prefix"):
        api.audit(bench=api.Target(wp=network.wp_command))

    second = api.Target(wp=network.wp_command, prefix="wp_2_")
    Path("pack.csv").write_text(PACK)
    api.plan("pack.csv", bench=second, publish=True, output="plan.json")
    assert not api.apply("plan.json", bench=second, confirm=True).findings
    assert network.sql(STATUSES.format("wp_2_")) == [("publish",)]
    assert network.sql(STATUSES.format("wp_")) == []

    metrics = api.audit(bench=second).metrics
    assert (metrics["index.rows"], metrics["conformance.validator_failures"]) == (1, 0)
    assert metrics["suff.capacity_disagreements"] == 0
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", network.reader_password)
    by_sql = api.audit(bench=api.Target(network.mysql_url(), prefix="wp_2_"))
    assert by_sql.metrics["index.rows"] == 1

    assert not api.rollback("plan.json", bench=second, confirm=True).findings
    assert network.sql(STATUSES.format("wp_2_")) == [("trash",)]
