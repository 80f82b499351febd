"""Records that qwsync imported or exported earlier."""

import pytest

from qwsync.config import Config
from tests.plan.desk import actions, changes_of, record
from tests.support.benches import post


def numbered(numbers, **changes):
    return [record(n, id=str(at), **changes) for at, n in enumerate(numbers, 1)]


@pytest.mark.parametrize("source", [None, "gold"])
@pytest.mark.parametrize("name", ["pack.jsonl", "pack-v2.jsonl"])
def test_a_changed_record_updates_its_post(desk, source, name):
    records = numbered(range(4), source=source)
    desk.apply(desk.plan(desk.pack(records), publish=True))
    records[0]["explanation"] = "Better."
    records[1]["stem"] = "Who was it that laid the first stone there?"
    records[2]["correct_idx"] = 1
    pack = desk.pack(records, name)
    report = desk.apply(desk.plan(pack))
    assert changes_of(report) == [(1, ["explanation"]), (2, ["stem"]), (3, ["choices"])]
    assert {step.after.status for step in report.plan.question_changes} == {"publish"}
    assert actions(desk.plan(pack)) == ["skip"] * 4


@pytest.mark.parametrize("name", ["pack.jsonl", "other/pack.jsonl", "other.jsonl"])
def test_packs_without_a_source_do_not_overwrite_each_other(desk, name):
    continents = {"choices": ["Asia", "Africa", "Europe"]}
    first = numbered(range(3), **continents)
    second = numbered(range(10, 13), **continents)
    desk.apply(desk.plan(desk.pack(first)))
    desk.apply(report := desk.plan(desk.pack(second, name)))
    assert actions(report) == ["create"] * 3
    both = [desk.pack(first, "a.jsonl"), desk.pack(second, "b.jsonl")]
    assert actions(desk.plan(*both)) == ["skip"] * 6


def test_a_source_and_an_id_replace_no_question_by_another(desk):
    desk.apply(desk.plan(desk.pack(numbered([1], source="gold"))))
    assert actions(desk.plan(desk.pack(numbered([2], source="gold")))) == ["create"]
    assert actions(desk.plan(desk.pack(numbered([2], source="silver")))) == ["create"]


def test_one_id_used_twice_gives_two_posts_that_stay_apart(desk):
    records = [record(1, id="7", source="gold"), record(2, id="7", source="gold")]
    report = desk.apply(desk.plan(desk.pack(records)))
    assert len({step.key for step in report.steps("create")}) == 2
    records[1]["explanation"] = "Better."
    assert changes_of(desk.plan(desk.pack(records[::-1]))) == [(2, ["explanation"])]


def test_renumbering_a_pack_overwrites_nothing(desk):
    desk.apply(desk.plan(desk.pack(numbered([1, 2, 3], source="gold"))))
    report = desk.plan(desk.pack(numbered([9, 1, 2, 3], source="gold")))
    assert actions(report) == ["create", "skip", "skip", "skip"]


def test_of_two_versions_the_earlier_argument_wins(desk):
    old = desk.pack(numbered([1], source="gold"), "v1.jsonl")
    new = desk.pack(numbered([1], source="gold", explanation="Better."), "v2.jsonl")
    desk.apply(desk.plan(old))
    assert actions(desk.plan(old, new)) == ["skip", "skip"]
    assert actions(desk.apply(desk.plan(new, old))) == ["update", "skip"]
    assert actions(desk.plan(new, old)) == ["skip", "skip"]


def test_a_post_is_not_overwritten_while_its_own_record_is_planned_too(desk):
    old = desk.pack(numbered([1], source="gold"), "v1.jsonl")
    new = desk.pack(numbered([1], source="gold", correct_idx=1), "v2.jsonl")
    desk.apply(desk.plan(old))
    assert actions(desk.plan(new, old)) == ["review", "skip"]
    assert actions(desk.apply(desk.plan(new))) == ["update"]
    assert actions(desk.plan(old, new)) == ["skip", "skip"]


@pytest.mark.parametrize("has_id", [True, False])
def test_an_editors_rewrite_is_neither_undone_nor_doubled(desk, has_id):
    pack = desk.pack(numbered([1]) if has_id else [record(1)])
    desk.apply(desk.plan(pack))
    desk.edit(1, stem="Something else entirely?", choices=("x", "y"))
    assert actions(desk.plan(pack, publish=True)) == ["skip"]


@pytest.mark.parametrize(("verdict", "action"), [("import", "update"), ("skip", "skip")])
def test_edits_on_both_sides_are_held(desk, verdict, action):
    desk.apply(desk.plan(desk.pack(numbered([1]))))
    desk.edit(1, explanation="The editor's.")
    pack = desk.pack(numbered([1], explanation="The writer's."))
    (step,) = desk.plan(pack).steps("review")
    assert step.counterpart.fields.explanation == "The editor's."
    desk.decide(step, verdict)
    assert actions(desk.plan(pack)) == [action]
    desk.edit(1, explanation="The editor's second.")
    assert actions(desk.plan(pack)) == ["review"]


def test_an_update_is_checked_like_a_new_record(desk):
    desk.apply(desk.plan(desk.pack(numbered(range(5), source="gold"))))
    records = numbered(range(5), source="gold")
    records[0]["difficulty"] = "fiendish"
    records[1]["subjects"] = ["nowhere"]
    records[2]["explanation"] = "<script>x</script>"
    records[3] |= {"stem": records[4]["stem"], "choices": records[4]["choices"]}
    report = desk.plan(desk.pack(records))
    assert actions(report) == ["reject", "reject", "review", "skip", "skip"]
    assert "already on the bench as post 5" in report.actions[3].reason


def test_an_update_that_would_make_a_duplicate_is_held(desk):
    desk.stock([post(1, stem="Who wrote Emma?"), post(2, stem="Who wrote Persuasion?")])
    rows = desk.exported()
    rows[0] |= {"stem": rows[1]["stem"], "choices": rows[1]["choices"]}
    report = desk.plan(desk.pack(rows))
    assert actions(report) == ["review", "skip"]
    assert "duplicate of post 2" in report.actions[0].reason


def test_publish_takes_only_unedited_drafts_of_our_own(desk):
    records = numbered(range(5))
    report = desk.apply(desk.plan(desk.pack(records)))
    assert report.metrics["forecast.count.qw_question.draft"] == 5
    desk.edit(2, explanation="Edited.")
    desk.edit(3, status="trash")
    desk.edit(4, guid="https://quiz.example/?p=4", written=None)
    records[4]["explanation"] = "Better."
    pack = desk.pack([records[0] | {"id": None}, *records])
    assert actions(desk.plan(pack)) == ["skip"] * 5 + ["update"]
    report = desk.plan(pack, publish=True)
    assert sorted(changes_of(report)) == [(1, ["status"]), (5, ["explanation", "status"])]
    assert report.metrics["forecast.index.rows"] == 2


def test_a_draft_whose_duplicate_is_published_stays_a_draft(desk):
    pack = desk.pack([record(1)])
    desk.apply(desk.plan(pack))
    twin = post(2, stem=record(1)["stem"], choices=record(1)["choices"])
    desk.stock([*desk.bench.posts, twin])
    assert actions(desk.plan(pack, publish=True)) == ["skip"]


def test_a_rolled_back_post_is_created_again_and_leaves_the_trash(desk):
    pack = desk.pack([record(1), record(2)])
    first = desk.apply(desk.plan(pack, publish=True))
    desk.edit(1, status="trash", rolled_back=first.plan.id)
    desk.edit(2, status="trash")
    report = desk.plan(pack, publish=True)
    assert actions(report) == ["create", "skip"]
    assert report.plan.question_changes[0].key == first.plan.question_changes[0].key
    assert report.metrics["forecast.count.qw_question.trash"] == 1


def test_a_half_made_post_is_named(desk):
    pack = desk.pack([record(1)])
    desk.apply(desk.plan(pack))
    desk.edit(1, written=None, lacks_meta=True, choices=None)
    (row,) = desk.plan(pack).actions
    assert row.action == "reject" and "apply that plan again" in row.reason


UNTIDY = [
    post(1, stem="  Two\r\nlines? ", explanation="Ends in a break.\r\n"),
    post(2, choices=(" 3", "none ", "many"), lang="EN"),
    post(3, choices=("", "4", "many"), correct_idx=1),
    post(4, difficulties=("medium",), type="choice"),
    post(5, status="draft", difficulties=("easy", "hard"), subject_ids=(1, 2)),
    post(6, status="draft", explanation=None),
]


def test_an_untouched_table_changes_nothing(desk):
    desk.stock(UNTIDY)
    desk.config = Config(subjects={"aliases": {"maths": "history"}})
    assert actions(desk.plan(desk.pack(desk.exported()), publish=True)) == ["skip"] * 6


def test_only_the_cells_that_an_editor_changed_are_updated(desk):
    desk.stock(UNTIDY)
    rows = desk.exported()
    rows[0]["difficulty"] = "hard"
    rows[1]["choices"] = (" 3", "none ", "lots")
    rows[5]["subjects"] = ["Chess", "maths"]
    for row in rows:
        del row["explanation"]
    pack = desk.pack(rows)
    report = desk.plan(pack)
    assert changes_of(report) == [(1, ["difficulty"]), (2, ["choices"]), (6, ["subjects"])]
    assert report.plan.question_changes[1].after.choices == (" 3", "none ", "lots")
    desk.apply(report)
    assert actions(desk.plan(pack)) == ["skip"] * 6


def test_a_row_is_held_only_where_the_site_changed_the_same_field(desk):
    desk.stock(UNTIDY[:3])
    rows = desk.exported()
    rows[1]["difficulty"] = rows[2]["difficulty"] = "hard"
    desk.edit(3, difficulties=("normal",))
    desk.edit(1, subject_ids=(3,))
    desk.edit(2, subject_ids=(3,))
    assert actions(desk.plan(desk.pack(rows))) == ["skip", "update", "review"]


def test_the_ids_of_another_site_mean_nothing(desk):
    desk.stock([post(1), post(2)])
    rows = [row | {"qwsync_site": "https://staging.example"} for row in desk.exported()]
    rows[0] |= record(1)
    rows[1]["explanation"] = "Changed."
    assert actions(desk.plan(desk.pack(rows))) == ["create", "skip"]


def test_a_row_copied_to_write_a_new_question_is_new(desk):
    desk.stock([post(1)])
    (row,) = desk.exported()
    pack = desk.pack([row | record(1), row])
    assert actions(desk.apply(desk.plan(pack))) == ["create", "skip"]
    assert actions(desk.plan(pack)) == ["skip", "skip"]


def test_a_row_whose_post_was_deleted_does_not_come_back_unasked(desk):
    desk.stock([post(8)])
    pack = desk.pack(desk.exported())
    desk.stock([])
    (step,) = desk.plan(pack).steps("review")
    desk.decide(step, "import")
    assert actions(desk.apply(desk.plan(pack))) == ["create"]
    assert actions(desk.plan(pack)) == ["skip"]
