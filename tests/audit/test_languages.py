"""The audit's counts by language, and its findings about labels."""

from qwsync.audit.baseline import Baseline, with_deltas
from qwsync.audit.sections import Scope, run_audit
from qwsync.config import Config
from qwsync.core.bench import Subject
from qwsync.core.capacity import Request
from qwsync.decisions import Decisions
from qwsync.pages.render import render
from tests.support.benches import audit, bench, post
from tests.support.translations import PAINTER, RIVER, saying

SUBJECTS = [Subject(1, "maths", "Maths"), Subject(2, "sums", "Sums"), Subject(3, "art", "Art")]


def found(report, rule):
    return [(one.severity, one.refs) for one in report.findings if one.rule == rule]


def audit_with(site, near=True, **verdicts):
    decisions = Decisions(verdicts={key: {"verdict": word} for key, word in verdicts.items()})
    return run_audit(site, None, Request("en", 2), Config(), Scope(near), decisions, "")


def test_each_language_has_its_pools_and_what_translating_gains():
    posts = [
        post(1, subject_ids=(1,)),
        post(2, subject_ids=(1, 2)),
        post(3, subject_ids=(1, 2), difficulties=("hard",)),
        post(4, subject_ids=(3,)),
        post(5, lang="de", subject_ids=(3,)),
        post(6, lang="de", status="draft"),
    ]
    report = audit(bench(posts, SUBJECTS), count=2)
    english, german = report.languages
    assert (english.lang, english.questions, english.playable) == ("en", 4, ["maths", "sums"])
    assert (german.questions, german.drafts, german.playable) == (1, 1, [])
    assert [(one.slug, one.needs_easy, one.needs_harder) for one in german.subjects] == [
        ("art", 0, 1)
    ]
    assert (german.gain.questions, german.gain.subjects) == (2, ["maths", "sums"])
    assert english.gain is None
    assert report.metrics["lang.questions.de"] == 1
    assert "about 2 questions from en into de makes 2 subjects playable" in render(report, "md")


def test_the_quizs_own_language_can_gain_from_another():
    posts = [
        post(1, lang="de"),
        post(2, lang="de", difficulties=("hard",)),
        post(3, subject_ids=(2,)),
    ]
    _, english = audit(bench(posts, SUBJECTS), count=2).languages
    assert (english.gain.from_lang, english.gain.subjects) == ("de", ["maths"])


def test_a_wrong_label_is_an_error_only_if_published():
    site = bench([saying(1, RIVER["de"]), saying(2, PAINTER["fr"], status="draft")])
    report = audit(site)
    assert found(report, "wrong_language") == [("error", ("1",)), ("warning", ("2",))]
    assert "1 question with a wrong language" in report.summary


def test_a_verdict_lets_a_label_stand():
    site = bench([saying(1, RIVER["de"])])
    key = audit(site).findings[0].message.removesuffix(")").split()[-1]
    assert audit_with(site, **{key: "import"}).metrics["lang.wrong"] == 0


def test_without_the_near_search_labels_are_not_evaluated_and_not_gone():
    site = bench([saying(1, RIVER["de"]), post(2, lang="de"), post(3, lang="ger")])
    whole, quick = audit_with(site), audit_with(site, near=False)
    assert "--no-near" in quick.not_evaluated["lang.wrong"]
    assert "labels not evaluated" in render(quick, "text")
    assert found(quick, "language_spelling") == [("warning", ("3",))]
    compared = with_deltas(quick, Baseline.model_validate(whole.model_dump()))
    assert compared.deltas.gone_findings == []


def test_an_unknown_language_is_not_evaluated():
    klingon = saying(1, RIVER["de"], lang="tlh")
    assert "lang.wrong" in audit(bench([klingon])).not_evaluated
    report = audit(bench([klingon, post(2)]))
    assert report.metrics["lang.wrong"] == 0
    assert "1 question" in report.not_evaluated["lang.wrong.tlh"]
