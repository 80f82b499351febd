"""Subjects are created, renamed, moved and deleted, and a rollback brings back every row."""

import random
from pathlib import Path

import pytest

from qwsync import api
from qwsync.plan.changes import SubjectFields
from tests.support.site import kills
from tests.support.site.plans import plan_wanted, read_site, run

PLAN = Path("plan.json")


@pytest.fixture(scope="module")
def course(site_host):
    return kills.SubjectCourse(site_host)


@pytest.fixture
def site(site, course):
    course.set_up(site, holds_slugs=False)
    return site


def tree(site):
    bench = read_site(site)
    return {one.slug: (one.name, bench.slug_by_id.get(one.parent)) for one in bench.subjects}


def edit_term(site, slug, changes):
    term = f"get_term_by('slug', '{slug}', 'qw_subject')->term_id"
    site.php(f"wp_update_term({term}, 'qw_subject', {changes});")


@pytest.mark.parametrize("holds_slugs", [False, True])
def test_every_kind_of_change_is_applied_and_undone_exactly(site, course, holds_slugs):
    plan = course.set_up(site, holds_slugs=holds_slugs)
    before, shown = kills.term_rows(site), []
    report = run("apply", plan, site, force=True, confirm=lambda one: not shown.append(str(one)))
    assert report.findings == []
    assert "delete math" in shown[0] and "move optics under physics" in shown[0]
    counts = [report.metrics[f"apply.subjects_{key}"] for key in ("created", "updated", "deleted")]
    assert counts == [1, 3, 2]
    course.assert_applied(site)
    description = site.sql(
        "SELECT description FROM wp_term_taxonomy WHERE description LIKE '%ist%'"
    )
    assert description == [("<em>Artists</em> & their \\ works",)]

    checksums = site.checksums()
    assert run("apply", plan, site).findings == []
    assert site.checksums() | {"wp_options": 0} == checksums | {"wp_options": 0}

    assert run("rollback", report.plan_id, site).findings == []
    assert kills.term_rows(site) == before
    math = "get_term_by('slug', 'math', 'qw_subject')->term_id"
    assert site.php(f"echo count(get_term_children({math}, 'qw_subject'));") == "1"
    assert run("apply", plan, site, force=True).findings == []
    course.assert_applied(site)


@pytest.mark.parametrize(("victim", "engine"), [("php", "MyISAM"), ("connection", "InnoDB")])
def test_killed_subject_changes_are_finished_by_the_next_run(site, course, victim, engine):
    chance = random.Random(victim)
    course.set_up(site, engine)
    for command, queries in course.queries.items():
        moment = int(queries * chance.uniform(0.4, 0.9))
        course.kill_and_resume(victim, moment, command, site, engine, loses_journal=True)


def test_a_subject_that_has_come_into_use_is_not_deleted(site):
    plan_wanted(PLAN, site, subjects={"empty": None})
    post = site.add_question("Is it still empty?", ["Yes", "No"], subjects=["empty"])
    with pytest.raises(
        api.QwsyncError, match=f"subject empty: post {post} has been filed under it"
    ):
        run("apply", PLAN, site)
    site.php(f"wp_delete_post({post}, true);")

    def add_child(_preview):
        parent = "get_term_by('slug', 'empty', 'qw_subject')->term_id"
        site.php(f"wp_insert_term('Late', 'qw_subject', ['parent' => {parent}]);")
        return True

    (finding,) = run("apply", PLAN, site, confirm=add_child).findings
    assert (finding.rule, finding.refs) == ("left_alone", ("subject:empty",))
    assert tree(site)["late"] == ("Late", "empty")


def test_a_move_makes_no_loop_with_an_editors_move(site):
    plan_wanted(PLAN, site, subjects={"art": SubjectFields("art", "Art's", "empty")})
    edit_term(site, "empty", "['parent' => get_term_by('slug', 'art', 'qw_subject')->term_id]")
    before = tree(site)
    assert [one.rule for one in run("apply", PLAN, site).findings] == ["left_alone"]
    assert tree(site) == before


def test_a_rename_is_neither_redone_nor_undone_over_an_editors_work(site):
    plan_wanted(PLAN, site, subjects={"art": SubjectFields("arts", "The arts")})
    assert run("apply", PLAN, site).findings == []
    edit_term(site, "arts", "['slug' => 'art']")
    with pytest.raises(api.QwsyncError, match="changed back"):
        run("apply", PLAN, site)

    edit_term(site, "art", "['slug' => 'arts', 'name' => 'Fine arts']")
    (finding,) = run("rollback", PLAN, site).findings
    assert finding.rule == "left_alone" and "name changed on the site" in finding.message
    assert tree(site)["art"] == ("Fine arts", None)


def test_a_deleted_subject_whose_slug_is_taken_keeps_its_questions_where_they_are(site):
    merged = {"subjects": ("art",)}
    run("apply", plan_wanted(PLAN, site, {2: merged}, {"algebra": None}), site)
    site.wp("term", "create", "qw_subject", "Another algebra", "--slug=algebra")
    posts = read_site(site).posts
    report = run("rollback", PLAN, site)
    assert sorted(one.refs for one in report.findings) == [("2",), ("subject:algebra",)]
    assert read_site(site).posts == posts

    site.wp("term", "delete", "qw_subject", "algebra", "--by=slug")
    assert run("rollback", PLAN, site).findings == []
    assert tree(site)["algebra"] == ("Algebra", "math")
