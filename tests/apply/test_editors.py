"""What someone did on the site is never overwritten, rolled back, or passed off as ours."""

from dataclasses import replace
from pathlib import Path

import pytest

from qwsync import api
from qwsync.plan.links import KnownPosts
from tests.support.site.plans import create, fields, read_site, run, save_plan, seed, update

PLAN = Path("plan.json")
SET_META = "UPDATE wp_postmeta SET meta_value = %s WHERE post_id = %s AND meta_key = %s"


def left_alone(report):
    refs = (ref for one in report.findings if one.rule == "left_alone" for ref in one.refs)
    return sorted(int(ref) for ref in refs if ref.isdecimal())


def test_an_edit_while_the_operator_reads_the_prompt(site):
    bench = seed(site, 5, subjects=("old",))
    save_plan(PLAN, site, [update(bench, post, explanation="Ours.") for post in bench.posts])

    def edit(_preview):
        site.sql(SET_META, ["Theirs.", 1, "qw_explanation"])
        site.sql("UPDATE wp_posts SET post_content = 'Theirs?' WHERE ID = 2")
        site.sql("UPDATE wp_posts SET post_status = 'draft' WHERE ID = 3")
        site.sql("DELETE FROM wp_term_relationships WHERE object_id = 4 LIMIT 1")
        return True

    report = run("apply", PLAN, site, confirm=edit, force=True)
    assert report.fails() and left_alone(report) == [1, 2, 3, 4]
    assert [post.id for post in read_site(site).posts if post.explanation == "Ours."] == [5]


def test_a_duplicate_that_appears_while_the_operator_reads_the_prompt(site):
    save_plan(PLAN, site, [create(1), create(2)])

    def add(_preview):
        return site.add_question(fields(2).stem, fields(2).choices) > 0

    with pytest.raises(api.QwsyncError, match="appeared as post 1"):
        run("apply", PLAN, site, confirm=add)
    assert len(read_site(site).posts) == 1


def test_rollback_leaves_what_was_edited_and_the_subject_that_it_uses(site):
    bench = seed(site, 2)
    steps = [update(bench, post, explanation="Ours.") for post in bench.posts]
    steps += [create(1, subjects=("used",)), create(2, subjects=("unused",)), create(3), create(4)]
    save_plan(PLAN, site, steps, {"used": "Used", "unused": "Unused", "theirs": "Theirs"})
    site.wp("term", "create", "qw_subject", "theirs")
    run("apply", PLAN, site, force=True)
    site.sql(SET_META, ["Theirs.", 1, "qw_explanation"])
    site.sql(SET_META, ["Theirs.", 3, "qw_explanation"])
    site.php("wp_update_post(['ID' => 5, 'post_status' => 'draft']); wp_trash_post(6);")
    edited = read_site(site).posts

    report = run("rollback", PLAN, site, confirm=lambda preview: preview.subjects == ["unused"])
    assert left_alone(report) == [1, 3, 5] and report.metrics["rollback.verified"] == 3
    assert "1 subject (used) stays" in report.findings[-1].message
    after = read_site(site)
    assert [after.posts[at] for at in (0, 2, 4, 5)] == [edited[at] for at in (0, 2, 4, 5)]
    assert (after.posts[1], after.posts[3].status) == (bench.posts[1], "trash")
    assert sorted(after.slug_by_id.values()) == ["theirs", "used"]


def test_what_an_editor_trashed_unpublished_or_restored_stays_so(site):
    run("apply", save_plan(PLAN, site, [create(1), create(2), create(3), create(4, "draft")]), site)
    site.php("wp_trash_post(1); wp_update_post(['ID' => 2, 'post_status' => 'draft']);")
    run("rollback", PLAN, site)
    site.php("wp_untrash_post(3); wp_trash_post(3); wp_untrash_post(4);")
    assert left_alone(run("apply", PLAN, site)) == [1, 2, 3]
    assert left_alone(run("rollback", PLAN, site)) == [2, 4]
    assert [post.status for post in read_site(site).posts] == ["trash", "draft", "trash", "draft"]


def test_applying_a_plan_again_does_not_redo_what_an_editor_changed_back(site):
    bench = seed(site, 2, status="draft")
    first, second = bench.posts
    mending = update(bench, second, explanation="Ours.")
    run(
        "apply", save_plan(PLAN, site, [update(bench, first, "publish"), mending]), site, force=True
    )
    site.wp("post", "update", "1", "--post_status=draft")
    site.sql(SET_META, [second.explanation or "", 2, "qw_explanation"])
    checksums = site.checksums()
    with pytest.raises(api.QwsyncError, match="stale") as refusal:
        run("apply", PLAN, site, force=True)
    assert str(refusal.value).count("changed back") == 2
    assert site.checksums() == checksums


def test_rollback_does_not_undo_the_same_change_made_by_an_editor(site):
    bench = seed(site, 1, status="draft")
    save_plan(PLAN, site, [update(bench, bench.posts[0], "publish")])
    site.wp("post", "update", "1", "--post_status=publish")
    assert left_alone(run("rollback", PLAN, site)) == [1]
    assert read_site(site).posts[0].status == "publish"


def test_the_base_moves_only_where_a_post_is_brought_in_line_with_its_record(site):
    seed(site, 2)
    site.sql(SET_META, ["de", 2, "qw_lang"])
    bench = read_site(site)
    steps = [update(bench, post, explanation="Ours.") for post in bench.posts]
    steps[1] = replace(steps[1], via="pack")  # over an edit, as after `import`
    assert not run("apply", save_plan(PLAN, site, steps), site, force=True).findings
    known = KnownPosts(read_site(site, details=True))
    bases = [known.imported_base(post)["explanation"] for post in known.bench.posts]
    assert bases == [bench.posts[0].explanation, "Ours."]
    assert not run("rollback", PLAN, site).findings
    assert read_site(site).posts == bench.posts


def test_broken_fields_stay_as_they_are_and_a_rollback_restores_exactly(site):
    site.add_question("Broken?", ["a", 7], 9)
    site.php("""
        delete_post_meta(1, 'qw_explanation');
        wp_set_object_terms(1, ['easy', 'hard'], 'qw_difficulty');
        wp_update_post(['ID' => 1, 'post_title' => 'A label']);
    """)
    stored = "SELECT meta_key, meta_value FROM wp_postmeta ORDER BY 1"
    bench, meta = read_site(site), site.sql(stored)
    changes = {"stem": "Still broken?", "explanation": "Filled."}
    mended = replace(bench.posts[0], difficulties=("easy",), **changes)
    step = update(bench, bench.posts[0], difficulty="easy", **changes)
    save_plan(PLAN, site, [step])

    assert not run("apply", PLAN, site, force=True).findings
    assert read_site(site).posts == [mended]
    assert site.sql("SELECT post_title FROM wp_posts") == [("A label",)]
    assert not run("rollback", PLAN, site).findings
    assert (read_site(site).posts, site.sql(stored)) == (bench.posts, meta)
