"""Records that have no post yet."""

import pytest

from qwsync.config import Config
from qwsync.core.errors import QwsyncError
from tests.plan.desk import actions, record
from tests.support.benches import post
from tests.support.needs import shared_data

PEPPERS = {"choices": ["Scoville", "Richter", "Kelvin"]}
HEAT = record(1, stem="Which scale measures the heat of chili peppers?", **PEPPERS)
PUNGENT = record(2, stem="Which scale measures the pungent heat of hot chili peppers?", **PEPPERS)


def as_post(post_id, fields, **changes):
    shared = {name: fields[name] for name in ("stem", "choices", "correct_idx")}
    return post(post_id, **(shared | changes))


def test_each_record_gets_one_action_in_the_files_order(desk):
    desk.stock([as_post(7, record(2))])
    pack = desk.pack(
        [
            record(1),
            record(2),
            record(1, stem=record(1)["stem"].upper()),
            record(3, choices=["a", "A"]),
            record(4, correct_idx=9),
            record(5, stem="", choices=[], correct_idx=None),
        ]
    )
    report = desk.plan(pack)
    assert actions(report) == ["create", "skip", "skip", "reject", "reject"]
    assert [row.ref for row in report.actions] == [f"{pack}:{n}" for n in range(1, 6)]
    reasons = [row.reason for row in report.actions]
    assert "post 7" in reasons[1] and f"{pack}:1" in reasons[2]
    assert "choices_not_distinct" in reasons[3] and "names no choice" in reasons[4]
    assert report.files[0].empty == 1
    assert report.plan.question_changes[0].after.status == "draft"
    assert report.fails()


@pytest.mark.parametrize(
    ("changes", "action"),
    [
        ({"status": "draft"}, "skip"),
        ({"status": "private"}, "skip"),
        ({"status": "trash"}, "skip"),
        ({"status": "auto-draft"}, "create"),
        ({"status": "trash", "rolled_back": "ab"}, "create"),
        ({"status": "draft", "rolled_back": "ab"}, "skip"),
    ],
)
def test_what_counts_as_being_on_the_bench(desk, changes, action):
    desk.stock([as_post(7, record(1), **changes)])
    assert actions(desk.plan(desk.pack([record(1)]), publish=True)) == [action]


def test_the_earlier_argument_wins_also_among_identical_files(desk):
    first, second = desk.pack([record(1)], "z.jsonl"), desk.pack([record(1)], "a.jsonl")
    report = desk.plan(first, second)
    assert [(row.ref, row.action) for row in report.actions] == [
        (f"{first}:1", "create"),
        (f"{second}:1", "skip"),
    ]


def test_rejections_and_excluded_files_are_planned_only_when_named(desk):
    desk.config = Config(corpora={"exclude": ["old/*"]})
    rejections = desk.pack([record(1)], "in/a-Rejected.jsonl")
    desk.pack([record(1)], "in/b.jsonl")
    desk.pack([record(2)], "in/old/c.jsonl")
    desk.pack([record(3)], "in/rejections/d.jsonl")
    report = desk.plan(desk.folder / "in")
    assert [(row.ref, row.action) for row in report.actions] == [("b.jsonl:1", "create")]
    left_out = {file.path: file.left_out for file in report.files[1:]}
    assert left_out == {"a-Rejected.jsonl": 1, "rejections/d.jsonl": 1}
    assert actions(desk.plan(rejections)) == ["create"]


def test_every_record_of_a_file_with_ambiguous_keys_is_rejected(desk):
    folder = desk.folder / "in"
    folder.mkdir()
    (folder / "p.json").write_bytes(
        shared_data("hazards/key-base-ambiguous/pack.json").read_bytes()
    )
    report = desk.plan(folder)
    assert len(report.actions) > 1 and report.files[0].empty == 0
    for number, row in enumerate(report.actions, 1):
        assert (row.ref, row.action) == (f"p.json:{number}", "reject")
        assert "ambiguous" in row.reason and "key_reading" in row.reason


def test_a_file_with_only_unreadable_records_has_them_rejected(desk):
    pack = desk.pack([record(1, correct_idx=None), record(2, correct_idx=None)])
    report = desk.plan(pack)
    assert actions(report) == ["reject", "reject"]
    assert "missing" in report.actions[0].reason


def test_a_missing_language_names_the_flag(desk):
    (row,) = desk.plan(desk.pack([record(1, lang=None)])).actions
    assert row.action == "reject" and "--assume-lang" in row.reason


@pytest.mark.parametrize(("verdict", "action"), [("keep both", "create"), ("same", "skip")])
@pytest.mark.parametrize("rival", [PUNGENT, HEAT | {"correct_idx": 1}], ids=["near", "conflict"])
def test_a_pair_is_held_until_a_verdict_settles_it(desk, rival, verdict, action):
    desk.stock([as_post(7, HEAT)])
    report = desk.plan(desk.pack([rival]))
    (step,) = report.steps("review")
    assert (step.counterpart.ref, step.counterpart.fields.stem) == ("7", HEAT["stem"])
    assert not report.fails() and report.fails("warning")

    desk.decide(step, verdict)
    desk.stock([as_post(99, HEAT)])
    assert actions(desk.plan(desk.pack([record(5), rival], "moved.jsonl"))) == ["create", action]


def test_a_shared_stem_goes_ahead_with_a_note(desk):
    stem = "Which of these is a mammal?"
    desk.stock([post(7, stem=stem, choices=["Whale", "Shark"])])
    (row,) = desk.plan(desk.pack([record(1, stem=stem, choices=["Bat", "Owl"])])).actions
    assert row.action == "create" and "post 7 has the same stem" in row.reason


def test_of_a_large_cluster_nothing_slips_past_the_question_on_the_bench(desk):
    words = ["", "hot", "red", "dried", "fresh", "raw", "ripe", "small", "wild", "green", "whole"]
    words += ["sliced", "smoked", "pickled", "yellow", "roasted", "crushed", "tiny", "large"]
    stems = [HEAT["stem"].replace("chili", f"{word} chili") for word in words]
    for on_bench in (stems[0], stems[8]):
        desk.stock([post(7, stem=on_bench, **PEPPERS)])
        others = [HEAT | {"stem": stem} for stem in stems if stem != on_bench]
        assert set(actions(desk.plan(desk.pack(others)))) == {"review"}


@pytest.mark.parametrize(("verdict", "action"), [("import", "create"), ("skip", "skip")])
def test_markup_is_held_and_never_rewritten(desk, verdict, action):
    text = "See <img/src=x onerror=alert(1)>"
    pack = desk.pack([record(1, explanation=text)])
    (step,) = desk.plan(pack).steps("review")
    desk.decide(step, verdict)
    report = desk.plan(pack)
    assert actions(report) == [action]
    assert all(step.after.explanation == text for step in report.plan.question_changes)
    changed = desk.pack([record(1, explanation=text.replace("1", "2"))])
    assert actions(desk.plan(changed)) == ["review"]


@pytest.mark.parametrize(
    ("charset", "rejected"),
    [
        ("utf8mb4", ""),
        ("utf8mb3", "😀𠮷"),
        ("utf8", "😀𠮷"),
        ("latin1", "😀𠮷ж"),
        ("cp1251", "😀𠮷é"),
    ],
)
def test_what_the_tables_cannot_store_is_rejected(desk, charset, rejected):
    desk.bench.charsets = {"posts": "utf8mb4", "postmeta": charset}
    characters = "😀𠮷жé€"
    pack = desk.pack([record(n, explanation=f"a {text}") for n, text in enumerate(characters)])
    assert actions(desk.plan(pack)) == ["reject" if c in rejected else "create" for c in characters]
    assert actions(desk.plan(desk.pack([record(1, stem="Why 😀?")]))) == ["create"]


def test_unknown_character_sets_are_a_warning(desk):
    desk.bench.charsets = {}
    assert "plan_charset_unknown" in {f.rule for f in desk.plan(desk.pack([record(1)])).findings}


def test_a_bench_without_a_home_url_is_refused(desk):
    desk.bench.origin.home_url = None
    with pytest.raises(QwsyncError, match="home URL"):
        desk.plan(desk.pack([record(1)]))


def test_a_leak_is_shown_but_fails_no_plan(desk):
    wordy = "a long and carefully qualified answer with many words in it"
    leaky = [
        record(n, choices=[f"{record(n)['choices'][0]} {wordy}", "no", "nay"]) for n in range(40)
    ]
    report = desk.plan(desk.pack(leaky))
    assert report.metrics["leak.verdict"] == "leak"
    assert not report.fails() and report.fails("warning")
