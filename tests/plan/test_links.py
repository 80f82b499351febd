"""Which post a record of a pack is, and which questions an editor has deleted."""

import csv
import gzip
import random

import pytest

from tests.plan.desk import Desk, actions, changes_of, record
from tests.support.needs import shared_data

PLANETS = ["Jupiter", "Venus", "Mars", "Saturn"]
TRUTH = ["True", "False"]
LOOKALIKES = {
    "capitals": [
        (f"What is the capital of {land}?", [city, "Rome", "Oslo", "Bern"])
        for land, city in (("France", "Paris"), ("Spain", "Madrid"))
    ],
    "one answer": [
        ("Which planet is the largest?", PLANETS),
        ("Which god ruled the sky of the Romans?", PLANETS),
    ],
    "true or false": [("The Sun is a star.", TRUTH), ("The Sun is a ball of gas.", TRUTH)],
    "one stem": [
        ("Which of these is a mammal?", ["Whale", "Shark", "Cod"]),
        ("Which of these is a mammal?", ["Bat", "Owl", "Wren"]),
    ],
    "sums": [("What is 2 + 2?", ["4", "5", "6"]), ("What is 2 × 2?", ["4", "5", "6"])],
}


def numbered(records):
    return [one | {"id": str(at), "source": "Wikipedia"} for at, one in enumerate(records, 1)]


@pytest.mark.parametrize("others", [0, 2])
@pytest.mark.parametrize("pair", LOOKALIKES)
def test_a_lookalike_from_another_pack_replaces_nothing(desk, pair, others):
    for start, (stem, choices) in zip((10, 20), LOOKALIKES[pair], strict=True):
        records = [
            record(0, stem=stem, choices=choices),
            *map(record, range(start, start + others)),
        ]
        report = desk.apply(desk.plan(desk.pack(numbered(records))))
    assert actions(report)[0] in ("create", "review") and actions(report)[1:] == ["create"] * others


@pytest.mark.parametrize(("others", "action"), [((10, 11), "update"), ((20, 21), "review")])
def test_a_new_answer_under_a_common_stem_needs_the_rest_of_its_pack(desk, others, action):
    def pack(mammal, others):
        first = record(0, stem="Which of these is a mammal?", choices=[mammal, "Shark", "Cod"])
        return desk.pack(numbered([first, *map(record, others)]))

    desk.apply(desk.plan(pack("Whale", (10, 11))))
    assert actions(desk.plan(pack("Bat", others)))[0] == action


def test_no_pack_of_real_questions_replaces_another(tmp_path):
    rng, questions = random.Random(1), exam_questions()
    for _ in range(20):
        desk, start = Desk(tmp_path), rng.randrange(len(questions) - 40)
        for chosen in (questions[start : start + 20], questions[start + 20 : start + 40]):
            report = desk.apply(desk.plan(desk.pack(numbered(chosen))))
        assert report.metrics["plan.update"] == 0 < report.metrics["plan.create"]


def exam_questions():
    with gzip.open(shared_data("exams/mmlu-test.csv.gz"), "rt", encoding="utf-8") as file:
        return [
            record(0, stem=row["stem"], correct_idx="abcd".index(row["answer"]))
            | {"choices": [row[letter] for letter in "abcd"]}
            for row in csv.DictReader(file)
        ]


def test_a_pack_of_one_record_can_mend_its_typo(desk):
    one = record(1, stem="Who fonded the city of Carthage?")
    desk.apply(desk.plan(desk.pack(numbered([one]))))
    mended = numbered([one | {"stem": "Who founded the city of Carthage?"}])
    assert changes_of(desk.plan(desk.pack(mended))) == [(1, ["stem"])]


def test_a_pack_keeps_an_editors_change_of_another_field(desk):
    records = numbered([record(1, subjects=["maths"])])
    desk.apply(desk.plan(desk.pack(records)))
    desk.edit(1, correct_idx=1, subject_ids=(1, 3))
    for explanation in ("Second.", "Third."):
        records[0] |= {"explanation": explanation, "subjects": ["chess"]}
        (change,) = desk.apply(desk.plan(desk.pack(records))).plan.changes
        assert (change.after.correct_idx, change.after.subjects) == (1, ("games-chess", "history"))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"id": None, "source": None},
        {"id": "99", "explanation": "Better."},
        {"stem": record(1)["stem"].upper()},
        {"stem": record(1)["stem"].replace("Who", "Who once")},
        {"choices": record(1)["choices"][::-1], "correct_idx": 2},
    ],
)
def test_a_deleted_question_is_known_in_another_form(desk, changes):
    (one,) = numbered([record(1)])
    desk.apply(desk.plan(desk.pack([one])))
    desk.stock([])
    (row,) = desk.plan(desk.pack([one | changes], "other.jsonl")).actions
    assert row.action == "review" and "deleted" in row.reason


def test_a_deleted_question_keeps_no_other_out(desk):
    desk.apply(desk.plan(desk.pack(numbered([record(1)]))))
    desk.stock([])
    assert actions(desk.plan(desk.pack(numbered([record(2)])))) == ["create"]


def test_a_verdict_brings_a_question_back_only_once(desk):
    pack = desk.pack([record(1), record(2)])
    desk.apply(desk.plan(pack))
    desk.stock(desk.bench.posts[1:])
    desk.decide(*desk.plan(pack).steps("review"), "import")
    assert actions(desk.apply(desk.plan(pack))) == ["create", "skip"]
    desk.stock(desk.bench.posts[:1])
    assert actions(desk.plan(pack)) == ["review", "skip"]
