"""What `replace` and `fine` do to later commands."""

import csv
import shlex
from pathlib import Path

import pytest

from qwsync import api
from qwsync.api._languages import surveyor_of
from qwsync.core.report import Results
from qwsync.decide.items import calls_for_fix, held_by, of_bench, still_open
from qwsync.decide.sheet import write_review
from qwsync.decide.turns import go_through
from qwsync.decisions import Decisions, load_decisions
from tests.plan.desk import Desk, actions, changes_of, record, write_pack
from tests.plan.tables import save_table
from tests.plan.test_translations import filled, reported_outdated, to_translate
from tests.support.benches import audit, post
from tests.support.cli import qwsync
from tests.support.needs import shared_data
from tests.support.translations import PAINTER, RIVER, saying

CHOICES = ["Copenhagen", "Oslo", "Bern"]
OLD = record(1, stem="What city is the capital of Denmark?", choices=CHOICES)
NEW = record(1, stem="What is the capital of Denmark?", choices=["Aarhus", "Copenhagen", "Odense"])
NEW |= {"correct_idx": 1, "explanation": None, "difficulty": "hard"}


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.stock([post(1, stem=OLD["stem"], choices=tuple(CHOICES)), *map(post, range(2, 30))])
    return desk


def decide(desk, report, *answers):
    answers = iter(answers)
    go_through(
        still_open(held_by(report.plan), Decisions()), lambda turn: next(answers), desk.folder
    )
    assert next(answers, None) is None
    desk.verdicts = load_decisions(desk.folder).verdicts


def test_replace_rewords_the_post_once_and_for_all(desk):
    pack = desk.pack([NEW])
    decide(desk, desk.plan(pack), "replace")
    assert changes_of(desk.apply(desk.plan(pack))) == [(1, ["stem", "choices"])]
    assert actions(desk.plan(pack)) == ["skip"]
    assert actions(desk.plan(desk.pack([OLD], "old.jsonl"))) == ["skip"]
    desk.edit(1, stem=OLD["stem"])
    assert "edited since" in desk.plan(pack).actions[0].reason


@pytest.mark.parametrize(("answer", "action"), [("same", "skip"), ("next", "review")])
def test_replace_releases_no_record_that_waits_on_the_old_wording(desk, answer, action):
    rival = OLD | {"correct_idx": 1}  # in conflict with the old wording alone
    pack = desk.pack([NEW, rival])
    decide(desk, desk.plan(pack), "replace", answer)
    assert actions(desk.apply(desk.plan(pack))) == ["update", action]
    report = desk.plan(pack)
    assert actions(report) == ["skip", action]
    assert "the former wording of post 1" in report.actions[1].reason
    if action == "review":
        decide(desk, report, "keep both")
        assert actions(desk.plan(pack)) == ["skip", "create"]


def test_a_record_like_both_wordings_takes_one_verdict(desk):
    pack = desk.pack([NEW])
    decide(desk, desk.plan(pack), "replace")
    desk.apply(desk.plan(pack))
    third = desk.pack([OLD | {"stem": "Name the capital city of Denmark."}], "third.jsonl")
    decide(desk, desk.plan(third), "keep both")
    assert actions(desk.plan(third)) == ["create"]


@pytest.mark.parametrize(("explanation", "left"), [("Oslo is it.", ""), ("By law.", "By law.")])
def test_a_new_key_does_not_keep_the_old_keys_explanation(desk, explanation, left):
    desk.edit(1, correct_idx=1, explanation=explanation)
    pack = desk.pack([OLD | {"explanation": None}])
    decide(desk, desk.plan(pack), "replace")
    (change,) = desk.plan(pack).plan.changes
    assert (change.after.answer, change.after.explanation) == ("Copenhagen", left)


def test_replace_lets_no_markup_through(desk):
    pack = desk.pack([NEW | {"explanation": "<script>x</script>"}])
    decide(desk, desk.plan(pack), "replace")
    assert "markup" in desk.plan(pack).steps("review")[0].reason


def test_a_draft_is_reworded_and_published_in_one_change(desk):
    desk.stock(list(map(post, range(2, 30))))
    desk.apply(desk.plan(desk.pack([OLD], "old.jsonl")))
    packs = desk.folder / "old.jsonl", desk.pack([NEW])
    decide(desk, desk.plan(*packs), "replace")
    ((_, names),) = changes_of(desk.plan(*packs, publish=True))
    assert names == ["stem", "choices", "status"]


def test_a_trashed_post_is_not_offered_for_replacing(desk):
    desk.edit(1, status="trash")
    (item,) = held_by(desk.plan(desk.pack([NEW])).plan)
    assert list(item.verdicts) == ["keep both", "same"]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["keep both"] * 3, ["create", "create"]),
        (["same", "keep both"], ["skip", "create"]),
        (["keep both", "same", "keep both"], ["create", "skip"]),
    ],
)
def test_one_sitting_settles_records_that_would_hold_each_other(desk, answers, expected):
    pack = desk.pack([OLD | {"correct_idx": 1}, OLD | {"correct_idx": 2}])
    decide(desk, desk.plan(pack), *answers)
    assert actions(desk.plan(pack)) == expected


def test_only_a_new_verdict_raises_the_files_version(desk):
    Path("decisions.toml").write_text("# Ours\n")
    decide(desk, desk.plan(desk.pack([OLD | {"correct_idx": 1}])), "same")
    assert load_decisions(Path()).format_version == 1
    decide(desk, desk.plan(desk.pack([NEW])), "replace")
    assert Path("decisions.toml").read_text().startswith("format_version = 2\n# Ours\n")


def marked_sheet(verdict, **what):
    api.decide(to_sheet="review.csv", **what)
    return marked(verdict)


def marked(verdict):
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with Path("review.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([verdict, *row[1:]] for row in rows)])
    return "review.csv"


def test_on_a_site_fine_holds_everywhere_and_replace_is_undone_by_rollback(site):
    rule, bench = "all_of_the_above", api.Target(wp=site.wp_command)
    flawed = record(2, choices=["Ann", "Bo", "All of the above"])
    pack = write_pack(Path("pack.jsonl"), [OLD, flawed, *map(record, range(3, 9))])

    def plan(path=pack):
        return api.plan(path, bench=bench, output="plan.json", publish=True)

    def flagged():
        reports = (
            api.screen_flaws(pack),
            api.screen_flaws(bench=bench),
            api.audit(bench=bench, screens=True),
            api.status(bench=bench, dir="status", screens=True),
        )
        found = api.find(f"finding:{rule}", bench=bench).questions
        return [report.metrics[f"flaw.{rule}"] for report in reports] + [len(found)]

    assert plan().metrics["flaw.faulty"] == 1
    assert api.decide(marked_sheet("fine", plan="plan.json", flags=True)).metrics["decide.added"]
    assert (plan().metrics["flaw.faulty"], plan().metrics["flaw.dismissed"]) == (0, 2)
    api.apply("plan.json", bench=bench, confirm=True)
    assert flagged() == [0] * 5
    api.edit("Ann all above", bench=bench, replace=("Who founded", "Who began"), output="e.json")
    api.apply("e.json", bench=bench, confirm=True)
    assert flagged() == [0, 1, 1, 1, 1]
    assert api.decide(marked_sheet("fine", bench=bench)).metrics["decide.added"] == 2
    assert api.screen_flaws(bench=bench).metrics["flaw.faulty"] == 0

    better = write_pack(Path("better.jsonl"), [NEW])
    plan(better)
    api.decide(marked_sheet("replace", plan="plan.json"))
    assert actions(plan(better)) == ["update"]
    for write, expected in ((api.apply, NEW), (api.rollback, OLD)):
        assert not write("plan.json", bench=bench, confirm=True).fails()
        (found,) = api.find("Denmark", bench=bench).questions
        assert (found.stem, list(found.choices)) == (expected["stem"], expected["choices"])


def test_style_comes_up_only_when_it_is_named():
    bench = shared_data("reference/bench.sql.gz")

    def kinds(**what):
        seen = set()
        api.decide(ask=lambda turn: seen.add(turn.item.kind) or "next", bench=bench, **what)
        return seen

    assert {"near", "duplicate"} <= kinds() and "unordered_numbers" not in kinds()
    assert kinds(where="finding:unordered_numbers") == {"unordered_numbers"}
    assert "near" not in kinds(flags=True)
    with pytest.raises(api.QwsyncError, match="'yes' is none of"):
        api.decide(ask=lambda turn: "yes", bench=bench)


def test_a_label_that_is_fine_is_not_repaired(desk):
    german = "Welcher Fluss fließt durch die Hauptstadt von Österreich und mündet ins Meer?"
    desk.edit(1, stem=german, choices=("Die Donau", "Der Rhein"), explanation="Sie ist sehr lang.")
    assert changes_of(desk.fix()) == [(1, ["lang"])]
    found = of_bench(desk.bench, desk.bench.posts[:1], (), desk.config, Decisions(), None)
    go_through(found, lambda turn: "fine", desk.folder)
    desk.verdicts = load_decisions(desk.folder).verdicts
    assert changes_of(desk.fix()) == []


def site_items(desk):
    decisions, bench = load_decisions(desk.folder), desk.bench
    surveyor = surveyor_of(bench, desk.config, None)
    return still_open(
        of_bench(bench, bench.scanned, (), desk.config, decisions, surveyor), decisions
    )


def settle_in_a_sheet(desk, found, verdict):
    write_review(found, [], "csv", Path("review.csv"))
    report = api.decide(marked(verdict))
    desk.verdicts = load_decisions(desk.folder).verdicts
    return report


def test_posts_that_share_a_fingerprint_are_items(desk):
    stems = ("What is 2+2?", "What is 2*2?", "Which is a fruit?", "Which is a fruit?")
    choices = (("4", "5"), ("4", "6"), ("Apple", "Oak"), ("Pear", "Elm"))
    desk.stock([post(n + 1, stem=stems[n], choices=choices[n]) for n in range(4)])

    def reported():
        findings = audit(desk.bench, verdicts=desk.verdicts).findings
        return [one.refs for one in findings if one.rule == "same_fingerprint"]

    assert reported() == [("1", "2"), ("3", "4")]
    symbols, answers = (one for one in site_items(desk) if one.kind == "same_fingerprint")
    settle_in_a_sheet(desk, [symbols], "keep both")
    assert (list(symbols.verdicts), reported()) == (["keep both"], [("3", "4")])
    assert settle_in_a_sheet(desk, [answers], "same").next_command == "qwsync fix -o fix.json"
    assert changes_of(desk.fix()) == [(4, ["status"])]


def test_translations_that_disagree_or_are_outdated_are_items(desk):
    desk.stock([saying(1, PAINTER["en"]), saying(2, RIVER["en"])])
    desk.apply(desk.plan(save_table(list(map(filled, to_translate(desk)[0])))))
    desk.edit(1, correct_idx=1, difficulties=("hard",))
    desk.edit(2, stem="Which long river flows through Vienna and Budapest?")
    found = [one for one in site_items(desk) if one.other]
    assert [one.kind for one in found] == ["translation_key_differs", "translation_outdated"]
    assert "verdict key" not in found[0].reason and not calls_for_fix(found[1].kind, "same")
    assert reported_outdated(desk)
    assert settle_in_a_sheet(desk, found[1:], "same").next_command is None
    assert not reported_outdated(desk)
    settle_in_a_sheet(desk, found[:1], "keep both")
    assert (
        not surveyor_of(desk.bench, desk.config, None)
        .survey(
            [desk.bench.question(one) for one in desk.bench.scanned if "Guernica" in one.stem],
            None,
            Results(),
        )
        .found.groups
    )


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        (["--bench", "my site.sql"], " --bench 'my site.sql'"),
        (["--wp", "wp", "--ssh", "host"], " --wp wp --ssh host"),
        (["--wp", "echo edited", "--format", "md"], " --wp COMMAND"),
        ([], ""),
    ],
)
def test_a_sheet_names_its_bench_but_no_program(desk, source, ending):
    desk.edit(2, stem=OLD["stem"], choices=tuple(CHOICES))
    write_review([one for one in site_items(desk) if one.other], source, "csv", Path("review.csv"))
    command = api.decide(marked("same")).next_command
    assert command == f"qwsync fix -o fix.json{ending}"


@pytest.mark.parametrize("write", [["decide", "p.json", "--to-sheet"], ["export", "p.json", "-o"]])
def test_a_plans_sheet_ends_in_the_command_that_plans_again(write):
    bench = shared_data("reference/bench.sql.gz")
    known = api.find("type:multiple status:publish lang:en", bench=bench).questions[0]
    other_key = record(1, stem=known.stem, choices=list(known.choices))
    write_pack(Path("a pack.jsonl"), [other_key | {"correct_idx": (known.correct_idx + 1) % 2}])
    qwsync("plan", "a pack.jsonl", "--bench", bench, "-o", "p.json")
    qwsync(*write, "review.csv")
    _, *words = shlex.split(qwsync("decide", marked("same")).out.splitlines()[-1])
    metrics = qwsync(*words, "--format", "json").json["metrics"]
    assert (metrics["plan.review"], metrics["plan.skip"]) == (0, 1)
    Path("p.json").unlink()
    assert "Make the plan again" in qwsync("decide", marked("keep both")).out
