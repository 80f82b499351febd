"""A change holds only while its reason does, and a rollback takes back only its own fields."""

from dataclasses import replace
from pathlib import Path

import pytest

from qwsync import api
from qwsync.core.fields import post_fields
from qwsync.plan.changes import NoLiveCopy, StaysPublished
from tests.support.site import kills
from tests.support.site.plans import (
    fields,
    plan_wanted,
    read_site,
    run,
    save_plan,
    seed,
    set_meta,
    update,
    write_pack,
)

PLAN = Path("plan.json")


def statuses(site):
    return [post.status for post in read_site(site).posts]


def questions(site):
    bench = read_site(site)
    return [post_fields(bench, post) for post in bench.posts]


def plan_pack(site, **options):
    return api.plan("pack.csv", bench=api.Target(wp=site.wp_command), output=PLAN, **options)


@pytest.mark.parametrize("engine", ["InnoDB", "MyISAM"])
def test_what_an_editor_reverted_is_not_redone_even_after_a_kill(site, engine):
    bench = seed(site, 3)
    if engine == "MyISAM":
        site.use_myisam()
    save_plan(PLAN, site, [update(bench, post, explanation="Ours.") for post in bench.posts])
    # PHP dies after the plan's first save, before anything can say that the change is done.
    killer = "add_action('post_updated', fn () => posix_kill(getmypid(), 9));"
    site.sql("UPDATE wp_posts SET post_modified_gmt = '2025-01-01 00:00:00'")
    plugin = site.add_mu_plugin("killer", killer)
    with pytest.raises(api.QwsyncError, match="safe to run the same command again"):
        run("apply", PLAN, site, force=True)
    plugin.unlink()
    if engine == "InnoDB":
        assert run("apply", PLAN, site, force=True).metrics["apply.updated"] == 3
    assert questions(site)[0].explanation == "Ours."
    set_meta(site, 1, "qw_explanation", bench.posts[0].explanation)
    Path("plan.json.journal").unlink()
    with pytest.raises(api.QwsyncError, match="post 1: it was changed back"):
        run("apply", PLAN, site, force=True)
    assert questions(site)[0].explanation == bench.posts[0].explanation


def test_a_change_that_an_editor_made_first_and_then_reverted_is_not_made(site):
    seed(site, 1)
    plan_wanted(PLAN, site, {1: {"lang": "de"}})
    site.php("update_post_meta(1, 'qw_lang', 'de'); wp_update_post(['ID' => 1]);")
    assert run("apply", PLAN, site).metrics["apply.already_done"] == 1
    set_meta(site, 1, "qw_lang", "en")
    with pytest.raises(api.QwsyncError, match="changed back"):
        run("apply", PLAN, site, force=True)


def test_a_rollback_undoes_its_own_fields_and_keeps_the_editors(site):
    seed(site, 4, subjects=("old",))
    site.wp("term", "create", "qw_subject", "new")
    before = questions(site)
    edits = {
        number: {"stem": f"Reworded {number}?", "lang": "de", "subjects": ("new",)}
        for number in (1, 2, 3, 4)
    }
    edits[4]["choices"] = ("x", "y")
    assert run("apply", plan_wanted(PLAN, site, edits), site, force=True).findings == []
    site.php("""
        wp_update_post(['ID' => 1, 'post_title' => 'A label']);
        update_post_meta(2, 'qw_explanation', 'Theirs.');
        wp_set_object_terms(2, 'extra', 'qw_subject', true);
        update_post_meta(3, 'qw_lang', 'fr');
        update_post_meta(4, 'qw_choices', ['x', 'z']);
    """)
    site.wp("term", "update", "qw_subject", "old", "--by=slug", "--slug=older")
    report = run("rollback", PLAN, site)
    assert [(one.rule, one.refs) for one in report.findings] == [
        ("left_alone", ("4",)),
        ("left_alone", ("3",)),
    ]
    old = [replace(one, subjects=("older",)) for one in before]
    expected = [
        replace(old[0], title="A label"),
        replace(old[1], explanation="Theirs.", subjects=("extra", "older")),
        replace(old[2], lang="fr"),
        replace(old[3], stem="Reworded 4?", choices=("x", "z")),  # stem and choices go together
    ]
    assert questions(site) == expected
    (entry, _) = api.log(api.Target(wp=site.wp_command)).plans
    assert (entry.rolled_back, entry.partly_rolled_back) == (False, True)

    # What is undone is the editor's from then on, and what was left can still be undone.
    site.php("""
        update_post_meta(3, 'qw_lang', 'de');
        wp_set_object_terms(3, 'new', 'qw_subject');
    """)
    run("rollback", PLAN, site)
    assert questions(site)[2] == replace(old[2], subjects=("new",))


def test_a_subjects_new_slug_does_not_stop_a_rollback(site):
    site.sql("ALTER TABLE wp_qwizz_question_subjects CHANGE term_id slug VARCHAR(191)")
    site.wp("term", "create", "qw_subject", "maths")
    write_pack("pack.csv", range(12), subject="maths")
    plan_pack(site, publish=True)
    assert run("apply", PLAN, site).metrics["apply.created"] == 12
    site.wp("term", "update", "qw_subject", "maths", "--by=slug", "--slug=sums")
    site.wp("term", "create", "qw_subject", "Other", "--slug=maths")
    site.wp("post", "update", "1", "--post_title=A label")
    report = run("rollback", PLAN, site)
    assert [one.refs[-1] for one in report.findings] == ["1"]
    assert statuses(site) == ["publish"] + ["trash"] * 11


def test_a_rollback_brings_back_no_question_that_has_been_published_anew(site):
    seed(site, 2)
    run(
        "apply",
        plan_wanted(PLAN, site, {1: {"status": "trash"}, 2: {"status": "trash"}}),
        site,
        force=True,
    )
    site.add_question(fields(9001).stem, fields(9001).choices)
    (finding,) = run("rollback", PLAN, site).findings
    assert "has since been published as post 3" in finding.message
    assert statuses(site) == ["trash", "publish", "publish"]


def test_a_duplicate_is_drafted_only_while_the_other_copy_is_live(site):
    for _ in range(2):
        site.add_question("Which is a prime?", ["7", "8"], explanation="It has two divisors.")
    api.fix(bench=api.Target(wp=site.wp_command), output=PLAN)
    reworded = "UPDATE wp_posts SET post_content = %s WHERE ID = 1"
    site.sql(reworded, ["Which is odd?"])
    with pytest.raises(api.QwsyncError, match="post 1, the copy to keep, now asks another"):
        run("apply", PLAN, site, force=True)
    site.sql(reworded, ["Which is a prime?"])
    for key, other, usual in (("qw_correct_idx", "1", "0"), ("qw_lang", "de", "en")):
        set_meta(site, 1, key, other)
        with pytest.raises(api.QwsyncError, match="post 1, the copy to keep, now asks another"):
            run("apply", PLAN, site, force=True)
        set_meta(site, 1, key, usual)

    def trash(_preview):
        return site.php("wp_trash_post(1);") == ""

    report = run("apply", PLAN, site, force=True, confirm=trash)
    assert [one.rule for one in report.findings] == ["left_alone"]
    with pytest.raises(api.QwsyncError, match="post 1, the copy to keep, is no longer published"):
        run("apply", PLAN, site, force=True)
    assert statuses(site) == ["trash", "publish"]

    site.php("wp_untrash_post(1); wp_publish_post(1);")
    for command, expected in (("apply", "draft"), ("rollback", "publish")):
        assert run(command, PLAN, site, **kills.forced(command)).findings == []
        assert statuses(site) == ["publish", expected]


def test_drafts_are_published_only_while_no_copy_is_live_and_nobody_withdrew_them(site):
    write_pack("pack.csv", range(4))
    plan_pack(site)
    run("apply", PLAN, site)
    assert plan_pack(site, publish=True).metrics["plan.publish"] == 4

    def publish_a_copy(_preview):
        return site.add_question(fields(0).stem, fields(0).choices) == 5

    site.php("""
        wp_update_post(['ID' => 2, 'post_title' => 'Check this']);
        wp_update_post(['ID' => 3, 'post_status' => 'publish']);
        wp_update_post(['ID' => 3, 'post_status' => 'draft']);
    """)
    with pytest.raises(api.QwsyncError, match=r"(?s)in 2 questions.*retitled.*withdrawn"):
        run("apply", PLAN, site)
    assert plan_pack(site, publish=True).metrics["plan.publish"] == 2
    (finding,) = run("apply", PLAN, site, confirm=publish_a_copy).findings
    assert "has been published as post 5" in finding.message
    assert statuses(site) == ["draft", "draft", "draft", "publish", "publish"]
    with pytest.raises(api.QwsyncError, match="has been published as post 5"):
        run("apply", PLAN, site)


def test_a_reason_that_lapses_in_the_middle_of_a_batch(site):
    for stem, status in (("A?", "publish"), ("A?", "publish"), ("B?", "draft"), ("B?", "draft")):
        site.add_question(stem, ["yes", "no"], status=status)
    site.add_question("First?", ["yes", "no"])
    bench = read_site(site)
    changes = [
        update(bench, bench.posts[4], explanation="Ours."),
        replace(update(bench, bench.posts[1], "draft"), needs=(StaysPublished(1, "A?"),)),
        replace(update(bench, bench.posts[2], "publish"), needs=(NoLiveCopy(),)),
    ]
    editor = """
        add_action('save_post', function () {
            $other = new wpdb(DB_USER, DB_PASSWORD, DB_NAME, DB_HOST);
            $other->query("UPDATE wp_posts SET post_status = 'trash' WHERE ID = 1");
            $other->query("UPDATE wp_posts SET post_status = 'publish' WHERE ID = 4");
        });
    """
    site.add_mu_plugin("editor", editor)
    report = run("apply", save_plan(PLAN, site, changes), site, force=True)
    assert [(one.rule, one.refs) for one in report.findings] == [
        ("left_alone", ("2",)),
        ("left_alone", ("3",)),
    ]
    assert statuses(site) == ["trash", "publish", "draft", "publish", "publish"]
