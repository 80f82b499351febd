"""The read-back of the plugin's index."""

from pathlib import Path

from tests.support.cli import qwsync
from tests.support.site.plans import create, run, save_plan

PLAN = Path("plan.json")


def configure(site, reindex_command):
    Path("qwsync.toml").write_text(
        f"[benches.live]\nwp = '{site.wp_command}'\nwritable = true\n"
        f"reindex_command = '{reindex_command}'\n"
    )


def test_with_indexing_off_the_read_back_names_the_questions(site):
    site.define("QW_STANDIN_NO_INDEXING", True)
    save_plan(PLAN, site, [create(1), create(2, "draft"), create(3)])
    result = qwsync("apply", PLAN, "--wp", site.wp_command, "--yes")
    assert result.code == 1
    assert "read_back_failed: 2 questions (pack.csv:1 as post 1 and pack.csv:3 as post 3)" in (
        result.out
    )

    configure(site, "exit 3")
    rules = [one.rule for one in run("apply", PLAN, site, bench="live").findings]
    assert rules == ["read_back_failed", "reindex_failed"]

    configure(site, f"{site.wp_command} qwizz reindex")
    for command, rows in (("apply", 2), ("rollback", 0)):
        assert run(command, PLAN, site, bench="live").findings == []
        assert len(site.sql("SELECT * FROM wp_qwizz_question_index")) == rows


def test_a_question_that_the_plugin_holds_invalid_fails_the_read_back(site):
    site.define("QW_STANDIN_MAX_CHOICES", 2)
    steps = [create(1), create(2, choices=("a", "b"))]
    (finding,) = run("apply", save_plan(PLAN, site, steps), site).findings
    assert finding.refs == ("pack.csv:1", "1") and "as invalid" in finding.message


def test_subject_rows_by_slug(site):
    site.sql("ALTER TABLE wp_qwizz_question_subjects CHANGE term_id subject_slug VARCHAR(191)")
    save_plan(PLAN, site, [create(1, subjects=("art",))], {"art": "Art"})
    assert run("apply", PLAN, site).findings == []
    assert site.sql("SELECT * FROM wp_qwizz_question_subjects") == [(1, "art")]
