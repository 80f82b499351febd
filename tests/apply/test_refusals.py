"""Each refusal is exit 2, and leaves every table as it was."""

from dataclasses import replace
from pathlib import Path

import pytest

from qwsync import api
from qwsync.plan.file import read_plan, write_plan
from tests.support.cli import assert_refused, qwsync
from tests.support.site.plans import create, fields, read_site, run, save_plan, seed, update

PLAN = Path("plan.json")


@pytest.fixture(scope="module")
def original(site_host):
    site = site_host.site()
    seed(site, 10, subjects=("old",))
    yield site
    site.remove()


@pytest.fixture
def site(make_site, original):
    site = make_site()
    site.copy_from(original)
    return site


def refused(site, *words, command="apply", flags=("--yes",), route=None, stdin=""):
    site.expire_transients()  # An unguarded boot would now write.
    before = site.checksums()
    route = route or ("--wp", site.wp_command)
    assert_refused(qwsync(command, PLAN, *route, *flags, stdin=stdin), *words)
    assert site.checksums() == before


@pytest.mark.parametrize("command", ["apply", "rollback"])
def test_a_plan_for_another_site(site, make_site, command):
    other = make_site()
    save_plan(PLAN, other, [create(1)])
    refused(site, "another site", other.home_url, site.home_url, command=command)


def test_a_stale_plan_names_each_cause(site):
    bench = read_site(site)
    steps = [update(bench, post, explanation="New.") for post in bench.posts[:3]]
    save_plan(PLAN, site, [*steps, create(1), create(2), create(3)])
    site.sql("UPDATE wp_postmeta SET meta_value = 'de' WHERE post_id = 1 AND meta_key = 'qw_lang'")
    site.sql("UPDATE wp_posts SET post_status = 'draft' WHERE ID = 2")
    site.sql("DELETE FROM wp_posts WHERE ID = 3")
    site.add_question(fields(1).stem.upper(), ["many", "7"], 1, status="pending")
    run("apply", save_plan(Path("other.json"), site, [create(2, stem="Other words?")]), site)
    refused(
        site,
        "stale, in 5 questions",
        "post 1: it was edited (it differs from the plan in: lang)",
        "post 2: it was edited (its status is draft",
        "post 3: it was deleted",
        "pack.csv:1: the same question has appeared as post 11",
        "pack.csv:2: another plan has created it as post 12",
    )


def test_a_subject_that_is_gone(site):
    save_plan(PLAN, site, [create(1, subjects=("gone",))])
    refused(site, "stale", "gone")


def test_a_damaged_plan(site):
    text = save_plan(PLAN, site, [create(1)]).read_text()
    plan = read_plan(PLAN)
    for damaged in (text[:-20], text.replace("times 7", "times 8")):
        PLAN.write_text(damaged)
        refused(site, "damaged")
    write_plan(replace(plan, changes=plan.changes * 2), PLAN)
    refused(site, "damaged", "pack.csv:1")


def test_a_bench_that_takes_no_writes(site):
    save_plan(PLAN, site, [create(1)])
    Path("qwsync.toml").write_text(f"[benches.live]\nwp = '{site.wp_command}'\n")
    refused(site, "writable = true", route=("--bench", "live"))
    refused(site, "writable = true", route=("--bench", "live"), command="rollback")
    refused(site, "mysql://", "--wp", route=("--bench", site.mysql_url()))
    refused(site, "file", "--wp", route=("--bench", site.dump("site.sql")))


def test_over_30_percent_needs_force_and_unrelated_edits_do_no_harm(site):
    bench = read_site(site)
    steps = [update(bench, post, explanation="New.") for post in bench.posts[:3]]
    save_plan(PLAN, site, [*steps, update(bench, bench.posts[3], "draft")])
    refused(site, "4 of the site's 10", "--force")

    site.sql("UPDATE wp_posts SET post_content = 'Edited?' WHERE ID = 10")
    saves = [update(bench, post) for post in bench.posts[3:9]]
    modest = [*steps, *saves, *map(create, range(5))]
    assert not run("apply", save_plan(PLAN, site, modest), site).findings


def test_nothing_is_written_without_a_yes(site):
    save_plan(PLAN, site, [create(1)])
    refused(site, "--yes", flags=())
    refused(site, "not confirmed", flags=(), stdin="\n")
    with pytest.raises(TypeError, match="confirm"):
        api.apply(PLAN, bench=api.Target(wp=site.wp_command))
    with pytest.raises(api.QwsyncError, match="Not confirmed"):
        run("apply", PLAN, site, confirm="no")
    assert len(read_site(site).posts) == 10


def test_a_plugin_that_is_not_loaded(site):
    save_plan(PLAN, site, [create(1)])
    result = qwsync("apply", PLAN, "--wp", f"{site.wp_command} --skip-plugins", "--yes")
    assert_refused(result, "not active")
    assert len(read_site(site).posts) == 10


def test_a_journal_from_a_newer_release_is_refused_and_a_damaged_one_replaced(site):
    save_plan(PLAN, site, [create(1)])
    Path("plan.json.journal").write_text('{"format_version": 2}')
    refused(site, "newer qwsync")
    Path("plan.json.journal").write_text('{"format_')
    report = run("apply", PLAN, site)
    assert [one.rule for one in report.findings] == ["journal_unusable"] and not report.fails()
