"""Planning changes to the tree of subjects."""

import tomllib

import pytest

from qwsync import api
from qwsync.config import Config
from qwsync.core.bench import QuizContents, Subject
from qwsync.core.errors import QwsyncError
from qwsync.plan.subjects import SubjectResolver
from tests.plan.desk import actions, record
from tests.support.benches import post

TREE = [
    Subject(1, "science", "Science"),
    Subject(2, "science-maths", "Mathematics", 1),
    Subject(3, "math", "Sums"),
    Subject(4, "algebra", "Algebra", 3),
    Subject(5, "groups", "Groups", 4),
    Subject(6, "empty", "Empty"),
    Subject(7, "emptier", "Emptier", 6),
]


@pytest.fixture
def desk(desk):
    posts = [
        post(1, subject_ids=(3,)),
        post(2, subject_ids=(2, 3), status="draft"),
        post(3, subject_ids=(5,), status="trash"),
        post(4, subject_ids=(3, 4)),
        post(5, subject_ids=(7,), status="auto-draft"),
        post(6, subject_ids=(4,), status="pending"),
    ]
    desk.stock(posts, TREE)
    return desk


def filing(desk):
    return {one.id: set(desk.bench.question(one).subjects) for one in desk.bench.posts}


def parents(desk):
    return {one.slug: desk.bench.slug_by_id.get(one.parent) for one in desk.bench.subjects}


def test_a_merge_takes_questions_of_every_status_and_the_children(desk):
    desk.apply(desk.tidy().merge(["Sums", "groups"], "science-maths"))
    target = {"science-maths"}
    assert [filing(desk)[at] for at in (1, 2, 3, 4)] == [*[target] * 3, target | {"algebra"}]
    assert parents(desk)["algebra"] == "science-maths" and "math" not in parents(desk)
    assert actions(desk.tidy().merge(["Sums", "groups"], "science-maths")) == ["skip", "skip"]


@pytest.mark.parametrize(
    ("call", "aliases"),
    [
        (("merge", ["math"], "science"), {"math": "science", "Sums": "science", "1+1": "science"}),
        (("rename", "math", "Figures", None), {"Sums": "math"}),
        (("rename", "math", None, "числа"), {"math": "числа", "1+1": "числа"}),
        (("move", "math", "science"), {}),
        (("delete", ["emptier"]), {}),
    ],
)
def test_the_printed_aliases_keep_old_packs_importing(desk, call, aliases):
    desk.config = Config(subjects={"aliases": {"1+1": "math", "Lab": "science"}})
    report = desk.apply(getattr(desk.tidy(), call[0])(*call[1:]))
    assert report.aliases == aliases
    _, heading, lines = api.render(report, "text").partition("[subjects.aliases]")
    assert bool(heading) == bool(aliases) and tomllib.loads(lines.partition("Wrote")[0]) == aliases
    resolver = SubjectResolver(desk.bench.subjects, desk.config.subjects.aliases | aliases)
    assert {resolver.resolve(text) for text in ("math", "Sums", "1+1")} <= filing(desk)[1]


def test_a_question_in_two_merged_subjects_loses_neither_while_a_quiz_holds_one(desk):
    desk.bench.quizzes[50], desk.bench.quiz_contents[50] = "draft", QuizContents(set(), {2})
    report = desk.tidy().merge(["science-maths", "math"], "empty")
    assert set(actions(report)) == {"review"} and not report.plan.changes and not report.aliases
    desk.decide(report.steps("review")[0], "import")
    assert set(actions(desk.tidy().merge(["science-maths", "math"], "empty"))) == {"update"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("merge", ["math"], "sciense"), "no subject “sciense”. The nearest is science"),
        (("merge", ["mth"], "science"), "no subject “mth”"),
        (("merge", ["empty", "math"], "math"), "into itself"),
        (("merge", ["math"], "groups"), "its descendant groups"),
        (("move", "math", "math"), "under itself"),
        (("move", "math", "groups"), "its descendant groups"),
        (("move", "math", ""), "no subject"),
        (("delete", ["groups"]), "1 question.*merge groups"),
        (("delete", ["empty"]), "1 child.*merge empty"),
        (("rename", "math", None, "science"), "merge math --into science"),
        (("rename", "math", "SCIENCE", None), "merge math --into science"),
        (("rename", "math", " ", None), "can't be a subject's name"),
        (("rename", "math", "<b>x</b>", None), "can't be a subject's name"),
        (("rename", "math", "100%abc", None), "can't be a subject's name"),
        (("rename", "math", "a" + "&" * 40, None), "can't be a subject's name"),
        (("rename", "math", None, "?"), "gives no slug"),
        (("create", "Algebra", None, None), "under math. Give another with --slug"),
        (("create", "Sums", None, "sums"), "rename math --slug sums"),
    ],
)
def test_what_cannot_be_is_refused_with_the_way_out(desk, call, message):
    with pytest.raises(QwsyncError, match=message):
        getattr(desk.tidy(), call[0])(*call[1:])


def test_only_branches_with_no_question_at_all_are_empty(desk):
    for report in (desk.tidy().delete_empty(), desk.tidy().delete(["empty", "emptier"])):
        assert list(map(str, report.plan.changes)) == ["delete emptier", "delete empty"]


def test_a_roll_up_adds_every_ancestor_outside_the_trash(desk):
    desk.edit(1, subject_ids=(5,))
    report = desk.apply(desk.tidy().roll_up())
    assert {one.post_id: set(one.after.subjects) for one in report.plan.changes} == {
        1: {"groups", "algebra", "math"},
        2: {"science-maths", "science", "math"},
        6: {"algebra", "math"},
    }
    assert not any(one.takes_away for one in report.plan.changes)
    assert not desk.tidy().roll_up().actions


def test_with_nested_pools_a_roll_up_has_nothing_to_do(desk):
    desk.config = Config(plugin={"nested_pools": True})
    report = desk.tidy().roll_up()
    assert not report.actions and "nested_pools" in api.render(report, "text")


def test_a_ring_of_parents_is_rolled_up_and_can_be_broken(desk):
    desk.stock([post(1)], [Subject(1, "a", "A", 2), Subject(2, "b", "B", 1)])
    assert desk.tidy().roll_up().plan.changes[0].after.subjects == ("a", "b")
    desk.apply(desk.tidy().move("a", None))
    assert parents(desk) == {"a": None, "b": "a"}


def test_an_export_of_one_post_type_is_refused(desk):
    desk.bench.origin.has_all_types = False
    with pytest.raises(QwsyncError, match="All content"):
        desk.tidy()


@pytest.mark.parametrize(
    "call", [("roll_up",), ("rename", "algebra", None, "al"), ("merge", ["algebra"], "science")]
)
def test_planning_a_pack_again_keeps_what_was_tidied(desk, call):
    pack = desk.pack([record(1, id="a", subjects=["algebra"])])
    desk.apply(desk.plan(pack, publish=True))
    report = desk.apply(getattr(desk.tidy(), call[0])(*call[1:]))
    desk.config = Config(subjects={"aliases": report.aliases})
    assert actions(desk.plan(pack, publish=True)) == ["skip"]
    desk.pack([record(1, id="a", subjects=["algebra"], explanation="Newly found.")])
    assert [one.names for one in desk.plan(pack).plan.changes] == [["explanation"]]
