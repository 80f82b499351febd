from dataclasses import replace

import pytest

from qwsync.core.bench import IndexRow
from qwsync.decisions import Verdict
from qwsync.match.pairs import pair_key
from qwsync.screens.flaws.screen import find_flags, only
from tests.plan.desk import record
from tests.support.benches import audit, post


def outcome(report):
    return {int(row.ref): row.action for row in report.actions}


def twin(post_id, of, **changes):
    return replace(post(of), id=post_id, **changes)


def test_a_sound_bench_needs_nothing(desk):
    desk.stock([post(1), post(2)])
    report = desk.fix()
    assert (report.actions, report.findings) == ([], [])


def test_missing_and_stale_rows_are_mended_by_a_save(desk):
    desk.stock([*map(post, range(1, 6)), post(6, status="draft"), post(7, status="future")])
    index, subject_rows = desk.bench.tables.index, desk.bench.tables.subject_rows
    index[1] = index[1]._replace(lang="de")
    index[2] = index[2]._replace(valid=False)
    subject_rows.append((4, 2))
    del index[0]
    index += [IndexRow(post_id, "en", "easy", "multiple", True) for post_id in (6, 7, 8)]
    report = desk.fix()
    assert outcome(report) == dict.fromkeys((1, 2, 3, 4, 6), "update") | {7: "review", 8: "review"}
    assert all(step.before == step.after for step in report.plan.question_changes)
    drift = {key: n for key, n in report.metrics.items() if key.startswith("forecast.drift") and n}
    assert drift == {"forecast.drift.indexed_not_published": 2}
    assert [(found.rule, found.refs) for found in report.findings] == [
        ("indexed_not_published", ("7", "8"))
    ]


def test_the_later_copy_of_a_duplicate_becomes_a_draft(desk):
    desk.stock(
        [
            post(1),
            twin(2, of=1, stem="what is 1 + 1", subject_ids=(3,)),
            twin(3, of=1, stem="What is 1 - 1?"),
            twin(4, of=1, lang="de"),
            post(5, status="draft"),
            twin(6, of=5),
        ]
    )
    (step,) = desk.fix().plan.question_changes
    assert (step.post_id, step.after.status, step.after.digest) == (2, "draft", step.before.digest)
    assert "duplicate of post 1, which is not in history" in step.reason


def test_the_only_valid_copy_is_not_unpublished(desk):
    desk.stock([post(1, difficulties=("odd",)), twin(2, of=1)])
    assert [
        step.post_id for step in desk.fix().plan.question_changes if step.before != step.after
    ] == []


def test_a_conflict_is_listed(desk):
    desk.stock([post(1), twin(2, of=1, correct_idx=1)])
    report = desk.fix()
    assert outcome(report) == {2: "review"} and report.fails()


def test_an_empty_explanation_is_filled_where_the_files_agree(desk):
    def empty(number, explanation=" "):
        shared = {name: record(number)[name] for name in ("stem", "choices")}
        return post(number, explanation=explanation, **shared)

    desk.stock([*map(empty, range(1, 6)), empty(6, "Ours.")])
    records = [
        record(1),
        record(1),
        record(2),
        record(2, explanation="Another."),
        record(3, correct_idx=1),
        record(4, explanation="<script>x</script>"),
        record(5, explanation="x" * 4001),
        record(6),
    ]
    report = desk.fix(desk.pack(records))
    assert outcome(report) == {1: "update"} | dict.fromkeys(range(2, 6), "review")
    (step,) = report.plan.question_changes
    assert step.after == replace(step.before, explanation="The charter says so.")


@pytest.mark.parametrize(
    "other",
    [{"stem": "Which scale measures the pungent heat of hot chili peppers?"}, {"correct_idx": 1}],
    ids=["near", "conflict"],
)
def test_the_verdict_same_is_carried_out_and_clears_the_finding(desk, other):
    def errors_and_pairs():
        report = audit(desk.bench, verdicts=desk.verdicts)
        return [one.rule for one in report.findings if one.refs and one.rule != "thin_pool"]

    stem, choices = "Which scale measures the heat of chili peppers?", ("Scoville", "Mohs", "pH")
    first = post(1, stem=stem, choices=choices)
    desk.stock([first, replace(first, id=2, **other)])
    assert desk.fix().plan.changes == []
    desk.verdicts[pair_key(*map(desk.bench.question, desk.bench.posts))] = Verdict(verdict="same")
    assert errors_and_pairs() != []
    (change,) = desk.apply(desk.fix()).plan.changes
    assert (change.post_id, change.after.status, change.needs[0].post_id) == (2, "draft", 1)
    assert errors_and_pairs() == [] and desk.fix().actions == []


@pytest.mark.parametrize(
    ("explanation", "is_filled"),
    [
        ("The correct answer is Paris.", False),
        ("<p>Answer: A) paris</p>", False),
        ("The answer is (A).", False),
        ("Paris is the correct answer", False),
        ("Paris.", False),
        ("La bonne réponse est : Paris.", False),
        ("The statement is true.", False),
        ("The correct answer is Paris, the seat of the Capetians.", True),
        ("A king chose Paris.", True),
    ],
)
def test_an_explanation_must_say_more_than_the_answer(desk, explanation, is_filled):
    asked = {"stem": "What is the capital of France?", "choices": ["Paris", "Lyon"]}
    desk.stock([post(1, explanation="", **asked)])
    report = desk.fix(desk.pack([record(1, explanation=explanation, **asked)]))
    assert outcome(report) == {1: "update" if is_filled else "review"}


def test_numbers_are_sorted_on_request_and_the_key_follows(desk):
    mixed = ("12", "3", "40")
    posts = [
        post(1, choices=mixed),
        post(2, choices=("40", "12", "3")),
        post(3, choices=mixed, explanation="Option A is a dozen."),
        post(4, choices=mixed, stem="Which of these is the largest?", correct_idx=2),
        post(5, choices=mixed),
    ]
    desk.stock(posts)
    assert desk.fix().actions == []
    (flag,) = find_flags([desk.bench.question(posts[4])], only("unordered_numbers"))
    desk.verdicts[flag.key] = Verdict(verdict="fine")
    report = desk.fix(sort_numbers=True)
    assert outcome(report) == {1: "update", 3: "review", 4: "review"}
    (change,) = report.plan.changes
    assert change.after == replace(change.before, choices=("3", "12", "40"), correct_idx=1)
    desk.apply(report)
    assert desk.fix(sort_numbers=True).plan.changes == []
