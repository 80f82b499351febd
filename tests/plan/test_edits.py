"""Planning bulk edits, and what every planner holds for saved quizzes."""

from dataclasses import replace

import pytest

from qwsync.core.bench import QuizContents, Subject
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_fields
from qwsync.core.question import PostRef
from qwsync.pages.render import render
from qwsync.plan.changes import SubjectFields
from qwsync.plan.edits import BulkEdit, assignments
from qwsync.plan.wanted import Wanted, WantedQuestion, WantedSubject
from tests.plan.desk import actions
from tests.support.benches import audit, post


def rules(report):
    return [finding.rule for finding in report.findings]


def test_each_question_is_updated_skipped_or_rejected(desk):
    desk.stock(
        [
            post(1, choices=("grey", "red")),
            post(2),
            post(3, choices=("grey", "gray")),
            post(4, choices=("grey", 7)),
            post(5, explanation="A grey one.", lang=""),
        ]
    )
    report = desk.bulk_edit("all", replacement=("grey", "gray"))
    assert actions(report) == ["update", "skip", "reject", "reject", "update"]
    assert "choices_not_distinct" in report.actions[2].reason
    assert report.fails() and "“✓ grey / red” → “✓ gray / red”" in render(report, "text")
    desk.apply(report)
    assert not desk.bulk_edit("all", replacement=("grey", "gray")).plan.changes


def test_a_broken_question_can_be_withdrawn_but_not_published(desk):
    desk.stock([post(1, correct_idx=9, status="draft"), post(2, choices=None)])
    assert actions(desk.bulk_edit("all", status="trash")) == ["update", "update"]
    assert actions(desk.bulk_edit("all", status="publish")) == ["reject", "skip"]


def twin(post_id, **changes):
    return post(post_id, **{"stem": "Who is grey?", "choices": ("Al", "Bo"), **changes})


@pytest.mark.parametrize(
    ("posts", "change", "expected"),
    [
        ([twin(1), twin(2, status="draft")], {"status": "publish"}, "skip review"),
        (
            [twin(1, status="draft"), twin(2, status="draft")],
            {"status": "publish"},
            "publish review",
        ),
        ([twin(1, status="draft"), twin(2, status="trash")], {"status": "draft"}, "skip review"),
        ([twin(1, lang="de"), twin(2)], {"lang": "en"}, "review skip"),
        ([twin(1), twin(2, stem="Who is gray?")], {"replacement": ("grey", "gray")}, "review skip"),
        ([twin(1), twin(2)], {"replacement": ("grey", "gray")}, "update update"),
        ([twin(1), twin(2)], {"difficulty": "hard"}, "update update"),
        ([twin(1), twin(2, status="trash", lang="de")], {"lang": "de"}, "update skip"),
        (
            [
                twin(1, stem="Is it x?"),
                twin(2, stem="Is it xx?"),
                twin(3, stem="Is it xxxx?", choices=("Al", "x", "xx" * 400)),
            ],
            {"replacement": ("x", "xx")},
            "review review reject",
        ),
    ],
)
def test_an_edit_that_makes_a_duplicate_is_held(desk, posts, change, expected):
    desk.stock(posts)
    assert actions(desk.bulk_edit("status:*", **change)) == expected.split()


@pytest.mark.parametrize(("verdict", "action"), [("keep both", "publish"), ("same", "skip")])
def test_a_verdict_settles_a_duplicate(desk, verdict, action):
    desk.stock([twin(1), twin(2, status="draft")])
    desk.decide(*desk.bulk_edit("id:2", status="publish").steps("review"), verdict)
    assert actions(desk.bulk_edit("id:2", status="publish")) == [action]


def test_markup_that_could_run_is_held(desk):
    desk.stock([post(1)])
    assert actions(desk.bulk_edit("all", explanation="<script>x</script>")) == ["review"]


def test_subjects_are_named_by_slug_or_name(desk):
    desk.stock([post(1)])
    (change,) = desk.bulk_edit(
        "all", add_subjects=["chess"], remove_subjects=["MATHS"]
    ).plan.changes
    assert change.after.subjects == ("games-chess",)
    with pytest.raises(QwsyncError, match="nearest is history"):
        desk.bulk_edit("all", add_subjects=["histroy"])
    with pytest.raises(QwsyncError, match="both added and removed"):
        desk.bulk_edit("all", add_subjects=["Chess"], remove_subjects=["games-chess"])


def test_every_subject_that_stops_being_playable_is_named(desk):
    subjects = [Subject(number, f"topic-{number}x", "T") for number in range(1, 13)]
    filed = {"subject_ids": tuple(range(1, 13))}
    levels = ["easy", "hard"] * 5
    desk.stock(
        [post(at, difficulties=(one,), **filed) for at, one in enumerate(levels, 1)], subjects
    )
    page = render(desk.bulk_edit("id:1", status="draft"), "text").partition("No longer playable")[2]
    assert all(subject.slug in page for subject in subjects)


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        ([], "Say what to change"),
        (["status"], "FIELD=VALUE"),
        (["stauts=draft"], "nearest is status"),
        (["status=published"], "nearest is publish"),
        (["difficulty=harder"], "nearest is hard"),
        (["lang=de", "Lang=fr"], "two values"),
    ],
)
def test_a_bad_assignment_is_refused(texts, advice):
    with pytest.raises(QwsyncError, match=advice):
        BulkEdit(assignments(texts))


def save_quiz(desk, quiz_id=50, questions=(), subjects=(), status="publish"):
    desk.bench.quizzes[quiz_id] = status
    desk.bench.quiz_contents[quiz_id] = QuizContents(set(questions), set(subjects))


def test_a_question_of_a_quiz_is_taken_away_only_by_a_verdict(desk):
    desk.stock([post(1), post(2), post(3, status="draft")])
    save_quiz(desk, questions=[1, 3], status="draft")
    assert actions(desk.bulk_edit("all", difficulty="hard")) == ["update"] * 3
    assert actions(desk.bulk_edit("all", status="draft")) == ["review", "update", "skip"]
    report = desk.bulk_edit("all", status="trash")
    assert actions(report) == ["review", "update", "review"]
    assert "quiz 50" in report.actions[0].reason and "held_for_quiz" in rules(report)
    for step, verdict in zip(report.steps("review"), ("import", "skip"), strict=True):
        desk.decide(step, verdict)
    assert actions(desk.bulk_edit("all", status="trash")) == ["update", "update", "skip"]
    save_quiz(desk, 51, questions=[1])
    assert actions(desk.bulk_edit("id:1", status="trash")) == ["review"]


def test_a_sheet_cannot_withdraw_a_question_of_a_quiz(desk):
    desk.stock([post(1), post(2)])
    save_quiz(desk, questions=[1])
    rows = [row | {"qwsync_status": "draft"} for row in desk.exported()]
    assert actions(desk.plan(desk.pack(rows))) == ["review", "update"]


def test_fix_keeps_the_copy_that_a_quiz_uses(desk):
    desk.stock([twin(1), twin(2), twin(3), twin(4)])
    save_quiz(desk, questions=[3, 4])
    outcomes = {row.ref: row.action for row in desk.fix().actions}
    assert outcomes == {"1": "update", "2": "update", "4": "review"}


TREE = [
    Subject(1, "old", "Old"),
    Subject(2, "listed", "L", 1),
    Subject(3, "child", "C", 2),
    Subject(4, "new", "N"),
]


def test_a_merge_leaves_a_subject_of_a_quiz_whole_until_its_verdict(desk):
    desk.stock([post(1, subject_ids=(2,))], TREE)
    save_quiz(desk, subjects=[2])
    refiled = replace(post_fields(desk.bench, desk.bench.posts[0]), subjects=("new",))
    wanted = Wanted(
        [WantedQuestion(PostRef(1), "re-file", refiled, 1)],
        {
            "old": WantedSubject(None, "merge"),
            "listed": WantedSubject(None, "merge"),
            "child": WantedSubject(SubjectFields("child", "C", "new"), "move"),
        },
    )
    report = desk.want(wanted)
    assert actions(report) == ["review"] * 4 and not report.plan.changes
    desk.decide(report.steps("review")[0], "import")
    assert actions(desk.want(wanted)) == ["update"] * 4


@pytest.mark.parametrize(("slug", "action"), [("listed", "update"), ("other", "review")])
def test_a_subject_of_a_quiz_takes_a_new_name_but_no_new_slug(desk, slug, action):
    desk.stock([post(1, subject_ids=(2,))], TREE)
    save_quiz(desk, subjects=[2])
    renamed = WantedSubject(SubjectFields(slug, "Other", "old"), "rename")
    assert actions(desk.want(Wanted(subjects={"listed": renamed}))) == [action]


def test_the_audit_names_what_a_published_quiz_lacks(desk):
    desk.stock([post(1), post(2, status="draft"), post(3, status="draft")])
    save_quiz(desk, 50, [1, 2, 9])
    save_quiz(desk, 51, [3], status="draft")
    report = audit(desk.bench)
    (finding,) = [one for one in report.findings if one.rule == "quiz_question_missing"]
    assert finding.refs == ("2", "9") and report.metrics["quiz.questions_missing"] == 2
    assert "quiz 50 lacks 2 questions: 2 (draft) and 9 (deleted)" in finding.message
