import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.audit.baseline import Baseline, with_deltas
from qwsync.audit.same_findings import Findings, gone_from, new_in
from qwsync.core.bench import Subject
from qwsync.core.report import Finding
from qwsync.pages.render import render
from tests.support import needs
from tests.support.benches import audit, bench, post
from tests.support.cli import assert_refused, qwsync

HEADER = "question,choice_a,choice_b,answer\n"


def compared(then, now):
    return with_deltas(now, Baseline.model_validate_json(render(then, "json")))


def news(report):
    return [(one.rule, one.refs) for one in report.deltas.new_findings]


def found(rule, *refs, severity="error"):
    return Finding(rule=rule, severity=severity, message="", refs=tuple(map(str, refs)))


def new_refs(then, now):
    return [one.refs for one in new_in(Findings(now, {}), Findings(then, {}))]


def test_a_finding_that_gains_a_post_is_new_for_that_post_alone():
    old = [post(1, correct_idx=9), post(2)]
    report = compared(audit(bench(old)), audit(bench([*old, post(3, correct_idx=9)])))
    assert [refs for _, refs in news(report)] == [("3",)]
    assert report.fails()
    assert not report.fails("never")


def test_a_finding_that_loses_a_post_or_changes_a_count_is_not_new():
    then = audit(bench([post(1, correct_idx=9), post(2, correct_idx=9)]))
    report = compared(then, audit(bench([post(1, correct_idx=9), post(2), post(3)])))
    assert news(report) == []
    assert [one.refs for one in report.deltas.gone_findings] == [("2",)]
    assert not report.fails("warning")


def test_publishing_a_broken_draft_is_new_and_withdrawing_it_is_not():
    draft, live = (
        audit(bench([post(1), post(2, correct_idx=9, status=status)]))
        for status in ("draft", "publish")
    )
    assert compared(draft, live).fails()
    assert news(compared(live, draft)) == []


@pytest.mark.parametrize(
    ("then", "now", "expected"),
    [
        ([(1, 2)], [(1, 2, 3)], [("3",)]),
        ([(1, 2, 3)], [(2, 3)], []),
        ([(1, 2), (3, 4)], [(1, 3)], [("1", "3")]),
        ([(1, 2), (3, 4)], [(1, 2, 3, 4)], [("3", "4")]),
        ([(1, 2, 3, 4)], [(1, 2), (3, 4)], []),
    ],
)
def test_a_duplicate_is_new_when_its_posts_were_not_together(then, now, expected):
    then, now = ([found("duplicate", *refs) for refs in groups] for groups in (then, now))
    assert new_refs(then, now) == expected


def test_other_examples_of_a_leak_are_not_a_new_leak():
    assert new_refs([found("leak_chars", 1, 2)], [found("leak_chars", 2, 3)]) == []
    assert new_refs([], [found("leak_chars", 2, 3)]) == [("2", "3")]


@given(st.sets(st.integers(1, 20), min_size=1), st.sets(st.integers(1, 20), min_size=1))
def test_new_and_gone_are_the_differences_of_the_posts(before, after):
    then, now = (Findings([found("missing_meta", *ids)], {}) for ids in (before, after))
    assert {int(ref) for one in new_in(now, then) for ref in one.refs} == after - before
    assert {int(ref) for one in gone_from(then, now) for ref in one.refs} == before - after


def test_a_count_that_is_absent_is_zero_and_not_lost():
    then, now = audit(bench([post(1), post(2, status="trash")])), audit(bench([post(1)]))
    for report, figures in ((compared(then, now), (1, 0)), (compared(now, then), (0, 1))):
        changes = {one.key: (one.then, one.now) for one in report.deltas.changes}
        assert changes == {"count.qw_question.trash": figures}
        assert news(report) == []


def test_a_figure_that_is_no_longer_measured_is_new_and_its_findings_are_not_gone():
    site = bench([post(1), post(2)])
    site.tables.index.pop()
    export = replace(site, tables=None, origin=replace(site.origin, has_auto_drafts=False))
    report = compared(audit(site), audit(export))
    assert {rule for rule, _ in news(report)} == {"metric_lost"}
    assert report.deltas.gone_findings == []
    assert report.fails()
    assert "| `index.rows` | 1 | not evaluated |" in render(report, "md")
    assert compared(report, audit(export)).deltas.anything is False


def test_another_request_is_said_and_capacities_are_not_compared():
    site = bench([post(1), post(2, difficulties=("hard",))])
    report = compared(audit(site), audit(site, count=2))
    assert [one.key for one in report.deltas.changes] == ["suff.criteria"]
    assert report.deltas.gone_findings == []
    assert "capacities are not compared" in render(report, "text")


def quizzes(*places, slugs=("art", "maths"), count=2, **config):
    """An audit of a bench with a quiz of two for each (term ID, language)."""
    posts = [
        post(10 * at + n, subject_ids=(term_id,), lang=lang, difficulties=(level,))
        for at, (term_id, lang) in enumerate(places)
        for n, level in enumerate(("easy", "hard"))
    ]
    subjects = [Subject(term_id, slug, slug) for term_id, slug in enumerate(slugs, start=1)]
    return audit(bench(posts, subjects), count=count, **config)


ART, MATHS, GERMAN_ART = (1, "en"), (2, "en"), (1, "de")


@pytest.mark.parametrize(
    ("now", "lost"),
    [
        (lambda: quizzes(ART, GERMAN_ART), ["maths can no longer fill a quiz of 2 in en"]),
        (lambda: quizzes(ART, GERMAN_ART, (2, "fr")), ["maths can no longer"]),
        (lambda: quizzes(ART, MATHS), ["art can no longer fill a quiz of 2 in de"]),
        (lambda: quizzes(ART, GERMAN_ART, slugs=["art"]), ["in en: it is gone"]),
        (lambda: quizzes(ART, GERMAN_ART, count=1), ["maths can no longer fill a quiz of 2"]),
        (lambda: quizzes(GERMAN_ART), ["art can", "maths can", "“any” can"]),
        (lambda: quizzes(ART, MATHS, GERMAN_ART, count=50), []),
        (lambda: quizzes(ART, MATHS, GERMAN_ART, slugs=["art", "sums"]), []),
        (lambda: quizzes(ART, GERMAN_ART, plugin={"disabled_subjects": ["maths"]}), []),
    ],
)
def test_losing_a_playable_subject_is_an_error(now, lost):
    report = compared(quizzes(ART, MATHS, GERMAN_ART), now())
    messages = [one.message for one in report.deltas.new_findings if one.rule == "playable_lost"]
    assert all(words in message for words, message in zip(lost, messages, strict=True))
    assert report.fails() == bool(lost) == ("no longer playable" in report.summary)
    assert not compared(report, now()).fails()


def test_a_baselines_time_is_shown_in_utc():
    now = audit(bench([post(1)]))
    stored = json.loads(render(now, "json")) | {"generated_at": "2026-03-01T12:00:00+05:30"}
    report = with_deltas(now, Baseline.model_validate(stored))
    assert "2026-03-01 06:30 UTC" in render(report, "md")


@pytest.fixture
def gate(tmp_path):
    """Audit a folder with one pack, against the baseline once there is one."""
    (tmp_path / "packs").mkdir()
    dump, baseline = needs.shared_data("damaged/bench.sql.gz"), tmp_path / "baseline.json"

    def run(*rows):
        from qwsync import api

        sound = "".join(f"Is {n} odd or even?,odd,even,A\n" for n in (1, 3, 5, 7))
        pack = HEADER + "".join(f"{row}\n" for row in rows) + sound
        (tmp_path / "packs" / "pack.csv").write_text(pack)
        known = baseline if baseline.exists() else None
        report = api.audit("packs", bench=dump, near=False, baseline=known)
        if known is None:
            baseline.write_text(render(report, "json"), encoding="utf-16")
        return report

    return run


def test_a_row_that_moves_is_not_new_but_another_broken_row_is(gate):
    broken, mended = "Which is red?,ruby,jade,", "Which is red?,ruby,jade,A"
    assert ("pack.csv:2",) in [one.refs for one in gate(broken).findings]
    assert news(gate("Which is green?,ruby,jade,B", broken)) == []
    other = "Which is blue?,sky,jade,"
    assert news(gate(other, broken)) == [("record_unreadable", ("pack.csv:2",))]
    assert news(gate(other, mended)) == [("record_unreadable", ("pack.csv:2",))]


def test_the_command_refuses_a_baseline_that_it_cannot_use(tmp_path):
    dump = needs.shared_data("damaged/bench.sql.gz")
    report = json.loads(render(audit(bench([post(1)])), "json"))
    elsewhere = report["method"] | {"home_url": "https://other.example"}
    for text, words in (
        ("", "not valid JSON"),
        (json.dumps(report | {"command": "read"}), "not the JSON report of an audit"),
        (json.dumps(report | {"schema": 2}), "newer qwsync"),
        (json.dumps(report | {"findings": 3}), "damaged"),
        (json.dumps(report | {"method": elsewhere}), "other.example"),
    ):
        (tmp_path / "b.json").write_text(text)
        assert_refused(qwsync("audit", "--bench", dump, "--baseline", "b.json"), "b.json", words)


def test_deltas_name_the_post_and_set_first_figures_apart():
    site = bench([post(7, stem="Which is currently 7?")])
    report = compared(audit(site), audit(site, screens=True))
    assert report.deltas.moves == []
    page = render(report, "md")
    assert "Measured now and not then: " in page
    assert "| Then |" not in page
    assert "“Which is currently 7?” The answer depends on when it is asked. (7)" in page
