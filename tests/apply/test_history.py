"""The site's own record: what was imported, where, and what can be undone without a file."""

import shutil
from pathlib import Path

import pytest

from qwsync import api
from qwsync.plan.file import read_plan
from tests.support.cli import assert_refused, qwsync
from tests.support.site.plans import (
    EMPTY_TRASH,
    create,
    read_site,
    run,
    save_plan,
    seed,
    update,
    write_pack,
)

PLAN = Path("plan.json")
SET_HOME = "UPDATE wp_options SET option_value = %s WHERE option_name = 'home'"


def plan_pack(site, output=PLAN, **options):
    bench = options.pop("bench", api.Target(wp=site.wp_command))
    return api.plan("pack.csv", bench=bench, output=output, publish=True, **options)


def test_a_question_that_an_editor_deleted_stays_away_until_a_verdict(site):
    write_pack("pack.csv", range(3))
    plan_pack(site)
    write_pack("pack.csv", range(2))
    plan_pack(site, "made-before.json")
    run("apply", PLAN, site)
    site.php(f"wp_trash_post(1); wp_trash_post(2); {EMPTY_TRASH}")

    Path("plan.json.journal").unlink()
    report = run("apply", PLAN, site)
    assert [one.rule for one in report.findings] == ["left_alone"] * 2
    with pytest.raises(api.QwsyncError, match="post 1, which was deleted on the site"):
        run("apply", "made-before.json", site)
    assert run("rollback", PLAN, site).findings == []
    site.php(EMPTY_TRASH)
    assert read_site(site).posts == []

    # What the rollback removed can be imported again. What the editor deleted is held.
    write_pack("pack.csv", range(3))
    actions = [one.action for one in plan_pack(site, "next.json").actions]
    assert actions == ["review", "review", "create"]
    key = read_plan(Path("next.json")).set_aside[0].verdict_key
    Path("decisions.toml").write_text(f'[verdicts.{key}]\nverdict = "import"\n')
    plan_pack(site, "next.json")
    assert run("apply", "next.json", site).metrics["apply.created"] == 2

    site.php(f"wp_trash_post(4); {EMPTY_TRASH}")
    assert run("apply", "next.json", site).metrics["apply.created"] == 0
    assert plan_pack(site, "last.json").metrics["plan.create"] == 0


def test_a_site_that_moves_keeps_its_plans(site, make_site):
    old = "http://quiz.example"
    site.sql(SET_HOME, [old])
    save_plan(PLAN, site, [create(1)])
    site.sql(SET_HOME, ["https://www.quiz.example"])
    applied = run("apply", PLAN, site)
    assert "applied to https://www.quiz.example" in api.render(applied, "text")

    site.sql(SET_HOME, ["https://trivia.example"])  # Its database has met the plan.
    assert run("rollback", PLAN, site).metrics["rollback.trashed"] == 1

    new_host = make_site()
    new_host.copy_from(site)
    line = f'"{old}" = "https://trivia.example"'
    with pytest.raises(api.QwsyncError, match=line):
        run("apply", PLAN, new_host)
    Path("qwsync.toml").write_text(f"[moved]\n{line}\n")
    assert run("apply", PLAN, new_host).metrics["apply.created"] == 1


def test_a_clone_with_its_own_wp_home_is_another_site(site, make_site, monkeypatch):
    write_pack("pack.csv", [1])
    plan_pack(site)
    clone = make_site()
    clone.copy_from(site)
    clone.define("WP_HOME", "https://staging.example")
    with pytest.raises(api.QwsyncError, match=r"this is https://staging.example \(by WP_HOME"):
        run("apply", PLAN, clone)

    # SQL can't see WP_HOME, but it tells which database it read.
    monkeypatch.setenv("QWSYNC_DB_PASSWORD", clone.reader_password)
    plan_pack(clone, bench=clone.mysql_url())
    report = run(
        "apply", PLAN, clone, confirm=lambda one: one.home_url == "https://staging.example"
    )
    assert (report.findings, read_site(site).posts) == ([], [])


def test_a_plan_that_was_never_applied_is_not_called_done(site):
    bench = seed(site, 1)
    changes = [create(1), update(bench, bench.posts[0], explanation="Ours.")]
    save_plan(PLAN, site, changes, {"new": "New"})
    result = qwsync("rollback", PLAN, "--wp", site.wp_command, "--yes")
    assert "was never applied" in result.out and "never applied      2 questions" in result.err
    assert "already done" not in (result.out + result.err).lower()
    assert len(api.log(api.Target(wp=site.wp_command)).plans) == 1
    assert run("apply", PLAN, site, force=True).findings == []


def test_the_log_lists_plans_from_any_source_and_their_ids_undo_them(site):
    route = ("--wp", site.wp_command)
    assert "records no applied plan" in qwsync("log", *route).out
    for numbers in ([1, 2], [3]):
        write_pack("pack.csv", numbers, subject="Sums")
        plan_pack(site, create_subjects=True)
        run("apply", PLAN, site)
    for path in Path().glob("plan*"):
        path.unlink()
    second, first = qwsync("log", *route, "--format", "json").json["plans"]
    assert first["counts"] == {"create subject": 1, "create question": 2}
    assert first["command"] == "plan pack.csv --publish --create-subjects"

    assert_refused(qwsync("rollback", "0123abcd", *route, "--yes"), "no plan's id", "qwsync log")
    assert qwsync("rollback", second["id"][:8], *route, "--yes").code == 0
    assert [post.status for post in read_site(site).posts] == ["publish", "publish", "trash"]
    api.snapshot(api.Target(wp=site.wp_command), "site.sqlite")
    for source in ("site.sqlite", site.dump("site.sql")):
        plans = api.log(str(source)).plans
        assert [(one.id, one.rolled_back) for one in plans] == [
            (second["id"], True),
            (first["id"], False),
        ]
    page = api.render(api.log("site.sqlite"), "md")
    assert "| create 1 subject, create 2 questions | applied |" in page
    assert "log.plans" in api.log(str(site.export_wxr("site.xml"))).not_evaluated
    assert run("apply", second["id"], site).metrics["apply.created"] == 1


@pytest.fixture
def old_site(site):
    """As version 1 left it. Posts 1 and 2 are editors'; 3 to 5, and 6 and 7, are two imports."""
    shutil.copytree(Path(__file__).with_name("version_1"), ".", dirs_exist_ok=True)
    site.load_dump("site.sql")
    return site


def plan_id(name):
    return read_plan(Path(f"{name}.json")).id


def test_plans_of_version_1_are_listed_applied_and_rolled_back(old_site):
    log = {one.id: one for one in api.log(api.Target(wp=old_site.wp_command)).plans}
    imported_at = log[plan_id("import")].applied_at
    assert imported_at and log[plan_id("drafts")].applied_at is None
    assert {name: one.counts for name, one in log.items()} == {
        plan_id("import"): {"create question": 3},
        plan_id("drafts"): {"create question": 2},
        plan_id("publish"): {"edit question": 2},
        plan_id("edit"): {"edit question": 2},
    }
    assert run("apply", "edit.json", old_site).metrics["apply.already_done"] == 2
    assert run("apply", "waiting.json", old_site).metrics["apply.verified"] == 2
    old_site.php("""
        wp_update_post(['ID' => 1, 'post_title' => 'A label']);
    """)
    old_site.wp("term", "update", "qw_subject", "space", "--by=slug", "--slug=sky")
    with pytest.raises(api.QwsyncError, match="Give its plan file"):
        run("rollback", plan_id("publish"), old_site)
    for name in ("waiting.json", plan_id("edit"), "publish.json"):
        assert run("rollback", name, old_site).findings == []
    for command in ("apply", "rollback"):
        assert run(command, "publish.json", old_site).findings == []
    assert run("rollback", plan_id("drafts"), old_site).findings == []
    assert [one.rule for one in run("rollback", "import.json", old_site).findings] == [
        "subject_kept"
    ]

    bench = read_site(old_site)
    assert [(post.explanation, post.title) for post in bench.published] == [
        ("In 1642.", "A label"),
        ("In 1499.", None),
    ]
    assert sorted(bench.slug_by_id.values()) == ["art", "sky"]
    log = {one.id: one for one in api.log(api.Target(wp=old_site.wp_command)).plans}
    assert all(one.rolled_back for one in log.values())
    assert log[plan_id("import")].applied_at == imported_at
    assert list(log)[:2] == [plan_id("publish"), plan_id("waiting")]


def test_what_editors_did_after_version_1_stays(old_site):
    old_site.use_myisam()
    old_site.php(f"""
        update_post_meta(1, 'qw_explanation', 'In 1642.');
        update_post_meta(4, 'qw_explanation', 'Theirs.');
        wp_trash_post(3); {EMPTY_TRASH}
    """)
    with pytest.raises(api.QwsyncError, match="post 1: it was changed back"):
        run("apply", "edit.json", old_site, force=True)
    report = run("rollback", plan_id("import"), old_site)
    assert (report.metrics["rollback.trashed"], report.findings[0].refs) == (1, ("4",))
    report = run("apply", "import.json", old_site)
    assert (report.metrics["apply.created"], report.metrics["apply.left_alone"]) == (1, 2)
    assert [post.id for post in read_site(old_site).posts] == [1, 2, 4, 5, 6, 7]
