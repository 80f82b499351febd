"""On the real site, no plan replaces a question by another, or undoes an editor's work."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from qwsync import api
from qwsync.core.fields import post_fields
from tests.plan.desk import actions, changes_of, record, write_pack
from tests.plan.tables import added, read_table, rewritten, save_table, save_workbook
from tests.plan.tables import through_libreoffice as through_calc
from tests.support.site.plans import read_site, run

_numbers = count(1000)


class Office:
    """A site that the tests share. Each works on questions of its own."""

    def __init__(self, site):
        self.site, self.bench = site, api.Target(wp=site.wp_command)
        self._names = (f"plan-{number}.json" for number in count())

    def plan(self, *paths, **options):
        return api.plan(paths, output=next(self._names), bench=self.bench, **options)

    def apply(self, report):
        assert not run("apply", report.output, self.site, force=True).findings
        return report

    def imported(self, records, name="pack.jsonl", publish=True):
        """The new posts' IDs."""
        before = self.fields()
        report = self.plan(write_pack(Path(name), records), publish=publish, create_subjects=True)
        assert actions(self.apply(report)) == ["create"] * len(records)
        return sorted(self.fields().keys() - before.keys())

    def fields(self):
        bench = read_site(self.site)
        return {post.id: post_fields(bench, post) for post in bench.posts}

    def rows(self, ids):
        api.export(bench=self.bench, output="export.csv")
        return [row for row in read_table("export.csv") if int(row["qwsync_post"]) in ids]

    def settle(self, report, verdict):
        api.export(report.output, output="review.csv")
        rows = [row | {"Verdict": verdict} for row in read_table("review.csv")]
        api.decide(save_table(rows, "review.csv"))


@pytest.fixture(scope="module")
def shared_site(site_host):
    site = site_host.site()
    yield site
    site.remove()


@pytest.fixture
def office(shared_site):
    return Office(shared_site)


def new(how_many, **changes):
    return [record(next(_numbers), id=str(at), **changes) for at in range(1, how_many + 1)]


def test_packs_with_the_same_ids_and_source_do_not_replace_each_other(office):
    first, second = new(3, source="Wikipedia"), new(3, source="Wikipedia")
    ids = office.imported(first) + office.imported(second)
    stored = office.fields()
    assert [stored[one].stem for one in ids] == [one["stem"] for one in first + second]
    first[1]["explanation"] = "Better."
    assert changes_of(office.plan(write_pack(Path("a.jsonl"), first))) == [
        (ids[1], ["explanation"])
    ]


def test_copied_rows_and_a_backup_sheet(office):
    ids = office.imported(new(2))
    rows, before = office.rows(ids), office.fields()
    copy = rewritten(rows[0], "Which metal is liquid?", "Mercury", "Tin", "Iron")
    variant = rows[0] | {"Option A": "Another answer"}
    edited = [copy, variant, rows[0], rows[1] | {"Explanation": "Better."}]
    report = office.apply(office.plan(save_workbook(Backup=rows, Bank=edited)))
    assert actions(report)[2:] == ["create", "review", "skip", "update"]
    after = office.fields()
    assert after.pop(max(after)).stem == copy["Question"]
    assert after == before | {ids[1]: replace(before[ids[1]], explanation="Better.")}


def test_a_question_that_was_deleted_for_good_comes_back_only_by_a_verdict(office):
    records = new(3)
    ids = office.imported(records)
    office.site.php(f"wp_trash_post({ids[0]}); wp_delete_post({ids[0]}, true);")
    assert actions(office.plan(Path("pack.jsonl"), publish=True)) == ["review", "skip", "skip"]
    records[0] |= {"stem": f"{records[0]['stem'][:-1]}, then?", "explanation": "Better."}
    held = office.plan(write_pack(Path("renamed.jsonl"), records), publish=True)
    assert actions(held) == ["review", "skip", "skip"] and "deleted" in held.actions[0].reason
    office.settle(held, "import")
    back = office.apply(office.plan(Path("renamed.jsonl"), publish=True))
    assert actions(back) == ["create", "skip", "skip"]
    assert actions(office.plan(Path("renamed.jsonl"))) == ["skip"] * 3


def test_what_a_rollback_removed_can_be_imported_again(office):
    (post_id,) = office.imported(new(1))
    assert not run("rollback", "plan-0.json", office.site).findings
    office.site.php(f"wp_delete_post({post_id}, true);")
    assert actions(office.apply(office.plan(Path("pack.jsonl")))) == ["create"]


def test_an_export_follows_its_site_to_a_new_address(site):
    office = Office(site)
    site.wp("option", "update", "home", "http://quiz.example")
    ids = office.imported(new(1))
    table = save_table([office.rows(ids)[0] | {"Explanation": "Better."}])
    site.wp("option", "update", "home", "https://www.quiz.example")
    assert actions(office.plan(table)) == ["update"]

    site.define("WP_HOME", "https://trivia.example")
    report = office.plan(table)
    assert (report.plan.home_url, report.plan.changes) == ("https://trivia.example", [])
    assert report.fails() and report.findings[0].rule == "table_from_another_site"
    moved = report.findings[0].message.partition("[moved]: ")[2]
    Path("qwsync.toml").write_text(f"[moved]\n{moved}\n")
    office.apply(office.plan(table))
    assert office.fields()[ids[0]].explanation == "Better."


def test_columns_that_were_added_or_removed_change_nothing_but_a_status_does(office):
    ids = office.imported(new(3, choices=["Ann", "Bo", "Cy", "Di"], subjects=["Founders"]))
    blanks = dict.fromkeys(("Explanation (new)", "Question (DE)", "Subject"), "")
    rows, before = [blanks | row for row in office.rows(ids)], office.fields()
    rows[0]["qwsync_status"] = "draft"
    table = save_table(rows, columns=[name for name in rows[0] if name != "Option D"])
    Path("some.csv").write_text(f"qwsync_post,Difficulty\n{ids[1]},hard\n")
    office.apply(office.plan(table, Path("some.csv")))
    assert office.fields() == before | {
        ids[0]: replace(before[ids[0]], status="draft"),
        ids[1]: replace(before[ids[1]], difficulty="hard"),
    }


CSV = "Text - txt - csv (StarCalc):44,34,"
UTF_8, WINDOWS_1252 = 76, 1
WITH_SPECIAL_NUMBERS = ",1,,1033,false,true"
AT_RISK = [
    ("What is π?", "3.140", "22/7", "1e3"),
    ("When was Łódź’s fair?", "May 5", "1/2", "2020-03-04"),
    ("Who is “Bond”?", "007", "+44", "12345678901234567890"),
    ("How much is ½ – 日本?", "50%", "$5", "1,000"),
    ("Is Émile right?", "True", "False", "1:30"),
    ("Voilà, which is a sum?", "=1+1", "-x", "(5)"),
]


def test_a_round_trip_through_libreoffice_changes_only_what_was_edited(office):
    texts = zip(new(len(AT_RISK)), AT_RISK, strict=True)
    ids = office.imported([one | {"stem": stem, "choices": rest} for one, (stem, *rest) in texts])
    rows = office.rows(ids)
    rows[0]["Explanation"] = "Better."
    table = save_table(rows)
    bare = save_table(
        [{k: v.removeprefix("'") for k, v in row.items()} for row in rows], "bare.csv"
    )
    for path, opened_as, saved_as in (
        (table, UTF_8, f"csv:{CSV}{WINDOWS_1252}"),
        (table, WINDOWS_1252, f"csv:{CSV}{UTF_8}"),
        (bare, UTF_8, f"csv:{CSV}{UTF_8}"),
        (bare, WINDOWS_1252, "xlsx"),
    ):
        saved = through_calc(path, saved_as, f"{CSV}{opened_as}{WITH_SPECIAL_NUMBERS}")
        report = office.plan(saved)
        assert actions(report) == ["update"] + ["skip"] * 5, (path, saved_as, report.actions)
        assert changes_of(report) == [(ids[0], ["explanation"])]
        assert "spreadsheet_damage" in {finding.rule for finding in report.findings}
    api.export(bench=office.bench, output="bank.xlsx")
    report = office.plan(through_calc("bank.xlsx", "xlsx"))
    assert set(actions(report)) == {"skip"} and not report.findings


def test_edits_of_a_sheet_and_of_the_site_are_both_kept(office):
    ids = office.imported(new(2))
    rows = [row | {"Explanation": "The sheet's."} for row in office.rows(ids)]
    rows.append(added(rows[0], "Which gas is lightest?", "Hydrogen", "Neon", "Argon"))
    office.site.php(
        f"update_post_meta({ids[0]}, 'qw_correct_idx', 1);"
        f"update_post_meta({ids[1]}, 'qw_explanation', 'The site.');"
    )
    assert actions(office.apply(office.plan(save_table(rows)))) == ["update", "review", "create"]
    rows[0]["Explanation"] = rows[2]["Explanation"] = "Again."
    assert actions(office.apply(office.plan(save_table(rows)))) == ["update", "review", "update"]
    stored = office.fields()
    assert [(stored[n].explanation, stored[n].correct_idx) for n in (*ids, max(stored))] == [
        ("Again.", 1),
        ("The site.", 0),
        ("Again.", 0),
    ]


def test_edits_of_a_pack_and_of_the_site_are_both_kept(office):
    (one,) = new(1)
    (post_id,) = office.imported([one])
    office.site.php(f"update_post_meta({post_id}, 'qw_correct_idx', 1);")
    office.apply(office.plan(write_pack(Path("pack.jsonl"), [one | {"explanation": "Better."}])))
    stored = office.fields()[post_id]
    assert (stored.explanation, stored.correct_idx) == ("Better.", 1)


def test_publish_leaves_a_draft_that_was_retitled_or_withdrawn(office):
    retitled, withdrawn, _ = office.imported(new(3), publish=False)
    office.site.php(
        f"wp_update_post(['ID' => {retitled}, 'post_title' => 'Do not use']);"
        f"wp_update_post(['ID' => {withdrawn}, 'post_status' => 'publish']);"
        f"wp_update_post(['ID' => {withdrawn}, 'post_status' => 'draft']);"
    )
    assert actions(office.plan(Path("pack.jsonl"), publish=True)) == ["skip", "skip", "publish"]


def live_copies(office, stem):
    return sum((one.stem, one.status) == (stem, "publish") for one in office.fields().values())


def try_to_apply(office, report):
    """A plan whose reason has stopped holding is refused, or leaves that question alone."""
    try:
        assert run("apply", report.output, office.site, force=True).fails()
    except api.QwsyncError as error:
        assert "plan" in str(error)


def test_a_repair_does_not_draft_the_last_live_copy(office):
    (one,) = new(1)
    kept, _ = (office.site.add_question(one["stem"], one["choices"]) for _ in range(2))
    report = api.fix(output="fix.json", bench=office.bench)
    office.site.php(f"wp_trash_post({kept});")
    try_to_apply(office, report)
    assert live_copies(office, one["stem"]) == 1


def test_a_draft_is_not_published_beside_a_copy_that_went_live_meanwhile(office):
    (one,) = new(1)
    office.imported([one], publish=False)
    report = office.plan(Path("pack.jsonl"), publish=True)
    office.site.add_question(one["stem"], one["choices"])
    try_to_apply(office, report)
    assert live_copies(office, one["stem"]) == 1


def test_half_a_name_is_no_subject_and_every_guess_is_shown(office):
    office.site.php(
        "wp_insert_term('Science Fiction', 'qw_subject', ['slug' => 'film-tv-science-fiction']);"
        "wp_insert_term('The royal game', 'qw_subject', ['slug' => 'games-chess']);"
    )
    records = new(1, subjects=["Fiction"]) + new(1, subjects=["chess"])
    report = office.apply(office.plan(write_pack(Path("p.jsonl"), records), create_subjects=True))
    assert [one.subjects for one in office.fields().values()][-2:] == [
        ("fiction",),
        ("games-chess",),
    ]
    assert ["chess", "games-chess"] in [
        line.split()[:2] for line in api.render(report, "text").splitlines()
    ]


def test_a_rollback_names_the_later_plan_that_stands_in_its_way(office):
    office.imported(new(2), publish=False)
    later = office.apply(office.plan(Path("pack.jsonl"), publish=True)).plan.id
    (finding,) = run("rollback", "plan-0.json", office.site).findings
    assert finding.message.endswith(f"`qwsync rollback {later}`.")
    assert not run("rollback", later, office.site).findings
    assert not run("rollback", "plan-0.json", office.site).findings
