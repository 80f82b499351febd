"""Which post a row of an exported table stands for, and what its cells change."""

import json
import random
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from qwsync import api
from qwsync.config import Config
from qwsync.core.bench import PostDates, Subject
from qwsync.core.fields import post_digest
from tests.plan.desk import SUBJECTS, actions, changes_of, record
from tests.plan.tables import added, rewritten, save_table, save_workbook
from tests.support.benches import post

CITIES = ("Paris", "Madrid", "Rome", "Oslo")
BANK = [
    post(1, stem="What is the capital of France?", choices=CITIES),
    post(2, stem="Who wrote Emma?", choices=("Austen", "Eliot", "Woolf", "Brontë")),
    post(3, stem="The Sun is a star.", choices=("True", "False"), type="boolean"),
]
METAL = ("Which metal is liquid?", "Mercury", "Tin", "Iron", "Zinc")


@pytest.fixture
def rows(desk):
    desk.stock(BANK)
    return desk.table()


def rules_of(report):
    return {(one.rule, one.severity) for one in report.findings}


@pytest.mark.parametrize("place", ["above", "below", "another sheet"])
@pytest.mark.parametrize(
    ("at", "question"),
    [
        (0, METAL),
        (0, ("What is the capital of Peru?", "Lima", "Quito", "Bogotá", "La Paz")),
        (2, ("Whales breathe air.", "True", "False")),
    ],
)
def test_a_copy_made_into_another_question_leaves_its_post_alone(desk, rows, place, at, question):
    copy = rewritten(rows[at], *question)
    sheets = {
        "above": {"Bank": [copy, *rows]},
        "below": {"Bank": [*rows, copy]},
        "another sheet": {"New": [copy], "Bank": rows},
    }
    book = save_workbook(**sheets[place])
    assert sorted(actions(desk.apply(desk.plan(book)))) == ["create", "skip", "skip", "skip"]
    assert actions(desk.plan(book)) == ["skip"] * 4


@pytest.mark.parametrize("place", ["above", "another sheet"])
@pytest.mark.parametrize(
    "variant",
    [
        {"Question": "Where was the 2024 World Cup final played?"},
        {"Question": "Where was the 1998 Davis Cup final played?"},
        {"Option A": "Saint-Denis"},
    ],
)
def test_a_copy_with_another_year_name_or_answer_is_held(desk, variant, place):
    desk.stock(
        [post(1, stem="Where was the 1998 World Cup final played?", choices=CITIES), post(2)]
    )
    rows = desk.table()
    copy = rows[0] | variant
    sheets = {"Bank": [copy, *rows]} if place == "above" else {"New": [copy], "Bank": rows}
    assert actions(desk.plan(save_workbook(**sheets))) == ["review", "skip", "skip"]
    beside_a_backup = save_workbook(Bank=[copy, rows[1]], Backup=rows)
    assert actions(desk.plan(beside_a_backup)) == ["update", "skip", "skip", "skip"]


def test_of_two_edited_rows_the_most_alike_keeps_the_post(desk, rows):
    sheet = [rewritten(rows[0], *METAL), rows[0] | {"Question": "What's the capital of France?"}]
    report = desk.plan(save_table(sheet))
    assert actions(report) == ["create", "update"] and report.plan.changes[1].post_id == 1


@pytest.mark.parametrize(
    "edit",
    [
        {"Explanation": "Better."},
        {"Correct letter": "B"},
        {"Question": "What is the capitol of France?"},
    ],
)
@pytest.mark.parametrize("backup", ["rows", "sheet", "file"])
def test_an_unedited_copy_hides_no_edit(desk, rows, edit, backup):
    edited = [rows[0] | edit, *rows[1:]]
    if backup == "file":
        paths = [save_table(rows, "backup.csv"), save_table(edited)]
    else:
        sheets = {"Bank": rows + edited} if backup == "rows" else {"Backup": rows, "Bank": edited}
        paths = [save_workbook(**sheets)]
    assert actions(desk.apply(desk.plan(*paths))) == ["skip"] * 3 + ["update", "skip", "skip"]
    assert actions(desk.plan(*paths)) == ["skip"] * 6


@pytest.mark.parametrize(("verdict", "action"), [("same", "update"), ("keep both", "create")])
@pytest.mark.parametrize("doubt", ["same answer", "alike, in another sheet", "replaced"])
def test_real_doubt_is_held(desk, rows, doubt, verdict, action):
    spain = rows[0] | {"Question": "Which city is the capital of Spain?", "Correct letter": "B"}
    sheets = {
        "same answer": {"Bank": [rows[0] | {"Question": "Where is the Louvre?"}, rows[0]]},
        "alike, in another sheet": {"New": [spain], "Bank": rows},
        "replaced": {"Bank": [rewritten(rows[0], *METAL)]},
    }
    book = save_workbook(**sheets[doubt])
    (held,) = desk.plan(book).steps("review")
    desk.decide(held, verdict)
    assert actions(desk.apply(desk.plan(book)))[0] == action
    assert set(actions(desk.plan(book))) == {"skip"}


def test_rows_that_edit_one_post_in_two_ways_are_held(desk, rows):
    table = save_table([rows[0] | {"Explanation": "One."}, rows[0] | {"Explanation": "Two."}])
    first, second = desk.plan(table).steps("review")
    desk.decide(first, "skip")
    desk.decide(second, "import")
    assert [one.after.explanation for one in desk.plan(table).plan.changes] == ["Two."]


@pytest.mark.parametrize(
    "heading",
    ["Explanation (new)", "Question (DE)", "Subject", "Answer", "Level", "Stem", "Option E (old)"],
)
@pytest.mark.parametrize("cell", ["", "history"])
def test_an_added_column_takes_no_place(desk, rows, heading, cell):
    report = desk.plan(save_table([{heading: cell} | row for row in rows]))
    assert actions(report) == ["skip"] * 3
    assert rules_of(report) == {("column_ignored", "warning")}


def test_a_heading_that_is_there_twice_is_no_guess(desk, rows):
    path = save_table([{"Twin": row["Explanation"]} | row for row in rows[:2]])
    path.write_text(path.read_text().replace("Twin", "Explanation").replace("Count", "Go", 1))
    report = desk.plan(path)
    assert actions(report) == ["reject", "skip"] and "two columns" in report.actions[0].reason


def test_headings_may_be_restyled(desk):
    desk.stock([post(1, choices=("007", "8"))])
    row = desk.table()[0] | {"Difficulty": "hard"}
    table = save_table([{name.replace("_", " ").title(): cell for name, cell in row.items()}])
    assert changes_of(desk.plan(table)) == [(1, ["difficulty"])]


def test_a_pinned_column_counts(desk, rows):
    desk.config = Config(corpora={"mapping": {"*": {"explanation": "Better"}}})
    table = save_table([rows[0] | {"Better": "It is."}])
    assert changes_of(desk.plan(table)) == [(1, ["explanation"])]


def test_no_missing_column_changes_anything(desk, rows):
    for missing in rows[0].keys() - {"qwsync_post"}:
        columns = [name for name in rows[0] if name != missing]
        assert actions(desk.plan(save_table(rows, columns=columns))) == ["skip"] * 3, missing


def test_an_edit_beside_a_missing_option_keeps_that_choice(desk, rows):
    columns = [name for name in rows[0] if name != "Option B"]
    table = save_table([rows[0] | {"Option D": "Bern", "Correct letter": "B"}], columns=columns)
    (change,) = desk.plan(table).plan.changes
    assert (change.after.choices, change.after.answer) == ((*CITIES[:3], "Bern"), "Madrid")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("some.csv", "qwsync_post,Difficulty\n1,hard\n2,easy\n"),
        ("some.csv", "\ufeffdifficulty;QWSYNC_POST\r\nHard;1.0\r\nEasy;2\r\n"),
        ("some.tsv", "Round 2\n\nqwsync_post\tDifficulty\n1\thard\n2\teasy\n"),
        ("some.jsonl", '{"qwsync_post": 1, "difficulty": "hard"}\n{"qwsync_post": 2}\n'),
        ("some.json", json.dumps([{"qwsync_post": 1, "difficulty": "hard"}, {"qwsync_post": 2}])),
    ],
)
def test_a_table_with_only_some_columns_updates_those_fields(desk, rows, name, text):
    Path(name).write_text(text, newline="")
    report = desk.plan(Path(name))
    assert changes_of(report) == [(1, ["difficulty"])] and not report.findings


def test_a_row_that_names_no_post_of_the_site_is_rejected(desk, rows):
    Path("some.csv").write_text("qwsync_post,Difficulty\n99,hard\nx,hard\n,hard\n1,tough\n")
    report = desk.plan(Path("some.csv"))
    assert actions(report) == ["reject"] * 4
    for row, words in zip(report.actions, ("post 99", '"x"', "no post", "tough"), strict=True):
        assert words in row.reason


def test_a_table_without_its_post_column_says_that_it_edits_nothing(desk, rows):
    columns = [name for name in rows[0] if name != "qwsync_post"]
    report = desk.plan(save_table([rows[0] | {"Explanation": "Better."}], columns=columns))
    assert "edit none" in report.findings[0].message


@pytest.mark.parametrize("cell", ["#N/A", "#REF!", "Err:502"])
def test_a_failed_formula_is_no_edit(desk, rows, cell):
    (row,) = desk.plan(save_table([rows[0] | {"Explanation": cell}])).actions
    assert row.action == "reject" and cell in row.reason


@pytest.mark.parametrize(
    ("typed", "status"),
    [("draft", "draft"), ("Draft ", "draft"), ("pending", "pending"), ("trash", "trash")],
)
def test_a_typed_status_is_an_edit(desk, rows, typed, status):
    (change,) = desk.plan(save_table([rows[0] | {"qwsync_status": typed}])).plan.changes
    assert (change.names, change.after.status) == (["status"], status)


def test_other_statuses(desk):
    desk.stock([*BANK[:2], replace(BANK[2], status="draft"), post(4)])
    typed = zip(desk.table(), ("", "gone", "publish", "publish"), strict=True)
    desk.edit(4, status="draft")
    table = save_table([row | {"qwsync_status": status} for row, status in typed])
    assert actions(desk.plan(table)) == ["skip", "reject", "publish", "skip"]


def test_a_verdict_settles_only_the_field_in_conflict(desk, rows):
    table = save_table([rows[0] | {"Explanation": "Ours.", "Difficulty": "hard"}])
    desk.edit(1, explanation="Theirs.", correct_idx=1)
    (held,) = desk.plan(table).steps("review")
    assert held.reason.endswith("post 1: explanation: base unknown, file “Ours.”, site “Theirs.”")
    desk.decide(held, "import")
    assert changes_of(desk.plan(table)) == [(1, ["explanation", "difficulty"])]


def test_subjects_merge_as_a_set_and_follow_their_term(desk, rows):
    table = save_table([rows[0] | {"Subjects": "history"}, rows[1]])
    desk.edit(1, subject_ids=(1, 2))
    desk.stock(desk.bench.posts, [Subject(1, "sums", "Sums"), *SUBJECTS[1:]])
    (change,) = desk.plan(table).plan.changes
    assert change.after.subjects == ("games-chess", "history")


@pytest.mark.parametrize("name", ["bank.csv", "bank-2.csv"])
def test_a_sheet_can_be_edited_again_after_its_own_apply(desk, rows, name):
    rows[0]["Explanation"] = "First."
    rows.append(added(rows[0], *METAL))
    desk.apply(desk.plan(save_table(rows), publish=True))
    rows[0]["Explanation"] = "Second."
    rows[3] |= {"Question": "Which metal is a liquid?", "Explanation": "Second."}
    report = desk.apply(desk.plan(save_table(rows, name)))
    assert changes_of(report) == [(1, ["explanation"]), (4, ["stem", "explanation"])]
    rows[0]["Explanation"] = BANK[0].explanation
    rows[3] |= {"Correct letter": "B", "qwsync_status": "draft"}
    report = desk.apply(desk.plan(save_table(rows, name)))
    assert changes_of(report) == [(1, ["explanation"]), (4, ["choices", "status"])]
    assert actions(desk.plan(Path(name))) == ["skip"] * 4


def test_an_old_value_in_a_sheet_saved_under_a_new_name_is_held_and_not_dropped(desk, rows):
    edited = [row | {"Explanation": "Better."} for row in rows]
    desk.apply(desk.plan(save_table(edited)))
    assert actions(desk.plan(save_table([rows[0], *edited[1:]], "new.csv"))) == [
        "review",
        "skip",
        "skip",
    ]


def test_a_sheet_does_not_redo_what_an_editor_reverted(desk, rows):
    table = save_table([rows[0] | {"Explanation": "Ours."}])
    desk.apply(desk.plan(table))
    desk.edit(1, explanation=BANK[0].explanation)
    assert actions(desk.plan(table)) == ["skip"]


def test_another_copy_of_the_export_undoes_nothing(desk, rows):
    desk.apply(desk.plan(save_table([rows[0] | {"Explanation": "Ann's."}, *rows[1:]], "ann.csv")))
    bo = save_table([rows[0] | {"Difficulty": "hard"}, *rows[1:]], "bo.csv")
    assert changes_of(desk.plan(bo)) == [(1, ["difficulty"])]
    cy = save_table([rows[0] | {"Explanation": "Cy's."}, *rows[1:]], "cy.csv")
    assert actions(desk.plan(cy)) == ["review", "skip", "skip"]


def test_a_line_added_to_json_lines_can_have_any_shape(desk):
    desk.stock(BANK)
    other = {"question": METAL[0], "options": METAL[1:], "answer": "Mercury"}
    lines = [other | {"lang": "en", "difficulty": "easy"}, *desk.exported(), record(1)]
    assert sorted(actions(desk.plan(desk.pack(lines)))) == ["create"] * 2 + ["skip"] * 3


@pytest.mark.parametrize("address", ["http://quiz.example", "https://www.quiz.example/"])
def test_a_table_follows_its_site_to_www_or_https(desk, rows, address):
    table = save_table([rows[0] | {"Explanation": "Better.", "qwsync_site": address}])
    assert actions(desk.plan(table)) == ["update"]


def test_a_table_of_another_address_gets_a_finding_and_a_way_on(desk, rows):
    old = [row | {"qwsync_site": "https://old.example"} for row in rows]
    assert rules_of(desk.plan(save_table(old))) == {("table_from_another_site", "warning")}
    old[0]["Explanation"] = "Better."
    report = desk.plan(save_table(old))
    assert report.fails() and not report.plan.changes
    assert '"https://old.example" = "https://quiz.example"' in api.render(report, "text")
    desk.config = Config(moved={"https://old.example": "https://quiz.example"})
    assert changes_of(desk.plan(save_table(old))) == [(1, ["explanation"])]


def test_a_table_of_the_first_version_merges_by_field(desk, rows):
    for row, one in zip(rows, BANK, strict=True):
        row |= {"qwsync_digest": post_digest(desk.bench, one), "Explanation": "Ours."}
    rows[2] |= {"Explanation": BANK[2].explanation, "qwsync_status": "draft"}
    desk.edit(1, correct_idx=1)
    desk.edit(2, explanation="Theirs.")
    report = desk.plan(save_table(rows))
    assert actions(report) == ["update", "review", "review"]
    assert changes_of(report) == [(1, ["explanation"])]


def test_a_table_of_the_first_version_undoes_no_change_of_status(desk):
    pack = desk.pack([record(1), record(2)])
    desk.apply(desk.plan(pack))
    drafts = desk.table()
    desk.apply(desk.plan(pack, publish=True))
    published = desk.table()
    for row, one in zip(drafts + published, desk.bench.posts * 2, strict=True):
        row["qwsync_digest"] = post_digest(desk.bench, one)
    assert actions(desk.plan(save_table(drafts))) == ["skip", "skip"]
    desk.details.dates[1] = PostDates(*["2026-05-01 12:00:00"] * 4)
    desk.edit(1, status="draft")
    desk.edit(2, status="trash")
    assert actions(desk.plan(save_table(published))) == ["skip", "skip"]


@pytest.mark.parametrize("seed", range(12))
def test_rounds_of_edits_in_a_sheet_and_on_the_site_lose_nothing(desk, seed):
    """Explanations and sources are edited on either side, and rows are added and sorted."""
    rng, numbers = random.Random(seed), count(100)
    desk.apply(desk.plan(desk.pack(map(record, range(4))), publish=True))
    rows, on_site = desk.table(), set()  # the stems and fields that editors changed on the site
    expected = {}
    for _ in range(6):
        if rng.random() < 0.5:
            new = record(next(numbers))
            make = rng.choice([added, rewritten])
            rows.append(make(rng.choice(rows[:4]), new["stem"], *new["choices"]))
        ids = {one.stem: one.id for one in desk.bench.posts}
        for row in rng.sample(rows, 3):
            name, text = rng.choice(["explanation", "source"]), f"Text {next(numbers)}."
            place = row["Question"], name
            if row["Question"] in ids and rng.random() < 0.3:
                desk.edit(ids[row["Question"]], **{name: text})
                on_site.add(place)
                expected[place] = text
            elif place not in on_site:
                row[name.title()] = expected[place] = text
        table = save_table(rng.sample(rows, len(rows)))
        assert set(actions(desk.apply(desk.plan(table)))) <= {"create", "update", "skip"}
        assert desk.plan(table).plan.changes == []
        posts = {one.stem: one for one in desk.bench.posts}
        assert len(desk.bench.posts) == len(posts) == len(rows)
        assert {place: getattr(posts[place[0]], place[1]) for place in expected} == expected
