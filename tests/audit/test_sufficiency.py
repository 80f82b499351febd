"""Playable subjects: the language asked for, and the words about the others."""

from pathlib import Path

import pytest

from qwsync import api
from qwsync.core.bench import Subject
from qwsync.pages.render import render
from tests.support.benches import audit, bench, post
from tests.support.needs import shared_data


def message(report, rule):
    (finding,) = [one for one in report.findings if one.rule == rule]
    return finding.message


@pytest.fixture
def dump():
    return shared_data("damaged/bench.sql.gz")


@pytest.mark.parametrize("lang", ["en,de", "en de", "en+de", "all", "ALL", "*"])
def test_several_languages_are_refused(dump, lang):
    with pytest.raises(api.QwsyncError, match="--lang takes one code"):
        api.audit(bench=dump, lang=lang)
    with pytest.raises(api.QwsyncError, match="--lang takes one code"):
        api.status(bench=dump, dir="status", lang=lang)


@pytest.mark.parametrize("lang", ["xx", "German", "de-AT"])
def test_a_language_that_the_bench_lacks_is_refused_with_those_it_has(dump, lang):
    with pytest.raises(api.QwsyncError, match=r"--lang one of: en \(\d+\), de"):
        api.audit(bench=dump, lang=lang, near=False)


def test_case_does_not_matter_and_other_languages_are_listed(dump):
    german = api.audit(bench=dump, lang=" DE", count=4, near=False)
    assert german.method.request.lang == "de"
    assert german.metrics["suff.can_satisfy_slugs"] == ["maths-wagons"]
    english = api.audit(bench=dump, count=4, near=False)
    assert english.metrics["suff.playable_in.de"] == ["maths-wagons"]
    assert "in en (1 in de" in english.summary


def test_a_language_that_has_vanished_is_an_alarm_and_no_typing_mistake(monkeypatch):
    sites = iter([bench([post(1, lang="de"), post(2)]), bench([post(2)])])
    monkeypatch.setattr("qwsync.bench.load.load_bench", lambda *_, **__: next(sites))
    Path("site.sql").touch()
    _, later = (api.status(bench="site.sql", dir="status", lang="de", count=1) for _ in range(2))
    assert "playable_lost" in [one.rule for one in later.deltas.new_findings]


def test_a_bench_without_the_default_language_says_what_it_has():
    report = audit(bench([post(1, lang="de")]), count=1)
    assert "No question is in en; the bench has de (1)." in message(report, "no_quiz_possible")
    assert "in en (1 in de)" in report.summary


def test_the_thin_pools_are_all_that_have_a_question():
    report = api.audit(bench=shared_data("reference/bench.sql.gz"), near=False)
    assert report.metrics["suff.nonempty_but_insufficient"] == 197
    assert message(report, "thin_pool").startswith("436 subjects have questions")


def test_a_disabled_subject_is_never_nearest_to_playable():
    subjects = [Subject(1, "hidden", "Hidden"), Subject(2, "shown", "Shown")]
    site = bench([post(1), post(2), post(3, subject_ids=(2,))], subjects)
    report = audit(site, plugin={"disabled_subjects": ["hidden"]})
    assert message(report, "thin_pool").startswith("1 subject has")
    assert "hidden" not in render(report, "text") + report.recommendations[0].text
    assert "Hidden" not in render(report, "html").partition('id="subjects"')[0]
    assert "<td>Disabled</td>" in render(report, "html")


def test_roll_up_counts_each_question_once_for_every_ancestor():
    tree = [Subject(1, "top", "Top"), Subject(2, "mid", "Mid", 1), Subject(3, "low", "Low", 2)]
    posts = [post(1, subject_ids=(2, 3)), post(2, subject_ids=(3,), difficulties=("hard",))]
    rows = [
        (one.parent, one.playable, one.easy_rolled_up, one.harder_rolled_up, one.playable_rolled_up)
        for one in audit(bench(posts, tree), count=2).subjects
    ]
    assert rows == [
        (None, False, 1, 1, True),
        ("top", False, 1, 1, True),
        ("mid", True, 1, 1, True),
    ]


def test_roll_up_makes_twenty_subjects_of_the_reference_playable():
    report = api.audit(bench=shared_data("reference/bench.sql.gz"), near=False)
    assert sum(one.playable for one in report.subjects) == 2
    assert sum(one.playable_rolled_up for one in report.subjects) == 20
