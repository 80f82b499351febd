"""Languages in a plan: found from the text, held where they are wrong, and repaired."""

from qwsync import api
from qwsync.pages.render import render
from tests.plan.desk import actions, record
from tests.support.needs import shared_data
from tests.support.translations import PAINTER, RIVER, saying

SUM = ("2 + 2?", "4|5")


def pack(desk, lang, *texts):
    return desk.pack(
        [record(0, stem=stem, choices=choices.split("|"), lang=lang) for stem, choices in texts]
    )


def languages_of(report):
    return [change.after.lang for change in report.plan.changes]


def test_a_file_without_labels_gets_the_language_of_its_text(desk):
    path = pack(desk, None, RIVER["de"], PAINTER["de"], SUM)
    report = desk.apply(desk.plan(path))
    assert (languages_of(report), report.files[0].languages_given) == (["de"] * 3, {"de": 3})
    assert "pack.jsonl: de (3)" in render(report, "text")
    assert actions(desk.plan(path)) == ["skip"] * 3


def test_in_a_mixed_file_a_record_in_doubt_is_rejected(desk):
    report = desk.plan(pack(desk, None, RIVER["de"], PAINTER["en"], SUM))
    assert (languages_of(report), actions(report)[2]) == (["de", "en"], "reject")
    assert "--assume-lang" in report.actions[2].reason


def test_a_german_pack_labelled_english_is_held_whole(desk):
    path = pack(desk, "en", RIVER["de"], PAINTER["de"], SUM)
    report = desk.plan(path)
    assert actions(report) == ["review"] * 3
    assert [len(one.refs) for one in report.findings if one.rule == "wrong_language"] == [3]
    desk.decide(report.plan.set_aside[0], "import")
    assert actions(desk.apply(desk.plan(path))) == ["create", "review", "review"]
    assert desk.fix().actions == []


def test_fix_plans_the_right_labels(desk):
    desk.stock(
        [
            saying(1, RIVER["de"]),
            saying(2, PAINTER["de"], lang="de"),
            saying(3, SUM, lang="de_DE"),
            saying(4, PAINTER["de"], lang="ger"),
            saying(5, SUM),
        ]
    )
    report = desk.apply(desk.fix())
    changes = {one.post_id: (one.after.lang, one.after.status) for one in report.plan.changes}
    assert changes == {1: ("de", "publish"), 3: ("de", "publish"), 4: ("de", "draft")}
    assert (report.findings, desk.fix().actions) == ([], [])


def test_the_reference_corpora_need_no_assumed_language(tmp_path):
    corpora, dump = shared_data("reference/corpora"), shared_data("reference/bench.sql.gz")
    report = api.plan(corpora, output=tmp_path / "plan.json", bench=dump)
    assert report.metrics["plan.reject"] == 0
    given = [file.languages_given for file in report.files if file.languages_given]
    assert ({lang for one in given for lang in one}, sum(one["en"] for one in given)) == (
        {"en"},
        3346,
    )
    assert "wrong_language" not in {one.rule for one in report.findings}
    assert api.languages(bench=dump).findings == []
