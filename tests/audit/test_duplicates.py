"""Duplicates, conflicts and near duplicates in the audit."""

import itertools
import re

import pytest

from qwsync.audit.duplicates import run_dupes
from qwsync.audit.sections import Scope, run_audit
from qwsync.config import Config
from qwsync.core.capacity import Request
from qwsync.corpus.model import Library
from qwsync.decisions import Decisions, Verdict
from qwsync.pages.render import render
from tests.support.benches import bench, post

HAMLET = {"stem": "Who wrote Hamlet?", "choices": ("Shakespeare", "Marlowe", "Kyd")}
VARIANTS = {
    "duplicate": HAMLET,
    "conflict": HAMLET | {"correct_idx": 1},
    "near": HAMLET | {"stem": "Hamlet was written by whom?"},
}


def audit(*posts, near=True, verdicts=None):
    settled = {key: Verdict(verdict=word) for key, word in (verdicts or {}).items()}
    decisions = Decisions(verdicts=settled)
    return run_audit(bench(posts), None, Request("en", 1), Config(), Scope(near), decisions, "")


def found(report):
    rules = (*VARIANTS, "same_fingerprint")
    return [(one.rule, one.severity, one.refs) for one in report.findings if one.rule in rules]


@pytest.mark.parametrize(
    ("relation", "status"),
    [*((relation, "publish") for relation in VARIANTS), ("conflict", "draft")],
)
def test_severity_recommendation_and_keep_both(relation, status):
    posts = post(1, **HAMLET), post(2, status=status, **VARIANTS[relation])
    report = audit(*posts)
    severity = "error" if status == "publish" and relation != "near" else "warning"
    assert found(report) == [(relation, severity, ("1", "2"))]
    assert report.metrics[f"match.{relation}"] == 1
    assert f"{relation}:1,2" in [one.key for one in report.recommendations]

    settled = audit(*posts, verdicts={report.pairs[0].key: "keep both"})
    assert (found(settled), settled.pairs) == ([], [])
    assert settled.metrics["match.kept_both"] == 1


def test_the_verdict_same_makes_a_near_pair_a_duplicate():
    posts = post(1, **HAMLET), post(2, **VARIANTS["near"]), post(3, **HAMLET)
    report = audit(*posts, verdicts={audit(*posts).pairs[0].key: "same"})
    assert found(report) == [("duplicate", "error", ("1", "2", "3"))]


@pytest.mark.parametrize("kept", [1, 2, 3])
@pytest.mark.parametrize("verdict", [None, "same"])
@pytest.mark.parametrize("relations", list(itertools.product(["duplicate", "near"], repeat=2)))
def test_drafting_all_copies_but_one_clears_the_finding_everywhere(relations, verdict, kept):
    wordings = dict(enumerate([HAMLET, *(VARIANTS[relation] for relation in relations)], start=1))
    before = audit(*(post(n, **wording) for n, wording in wordings.items()))
    assert found(before)
    verdicts = {pair.key: verdict for pair in before.pairs if verdict}
    posts = [
        post(n, status="publish" if n == kept else "draft", **wording)
        for n, wording in wordings.items()
    ]
    report = audit(*posts, verdicts=verdicts)
    assert (found(report), report.pairs, report.metrics["match.drafted"]) == ([], [], 2)
    assert not [one for one in report.recommendations if one.refs]
    assert "Hamlet" not in render(report, "html").partition('id="figures"')[0]
    settled = Decisions(verdicts={key: Verdict(verdict=word) for key, word in verdicts.items()})
    dupes = run_dupes(Library(), bench(posts), settled, "decisions.toml")
    assert (dupes.findings, dupes.pairs) == ([], [])


@pytest.mark.parametrize("drafted", [1, 2, 3])
def test_a_merge_that_is_half_done_names_the_posts_that_are_left(drafted):
    posts = [post(n, status="draft" if n == drafted else "publish", **HAMLET) for n in (1, 2, 3)]
    left = tuple(str(n) for n in (1, 2, 3) if n != drafted)
    assert found(audit(*posts)) == [("duplicate", "error", left)]


def test_copies_that_are_all_drafts_are_still_a_warning():
    posts = [post(n, status="draft", **HAMLET) for n in (1, 2)]
    assert found(audit(*posts)) == [("duplicate", "warning", ("1", "2"))]


def test_a_verdict_joins_two_groups_into_one_finding():
    posts = [post(n, **VARIANTS["near" if n % 2 else "duplicate"]) for n in (1, 3, 5, 6, 8)]
    (near,) = [pair for pair in audit(*posts).pairs if pair.relation == "near"]
    assert found(audit(*posts, verdicts={near.key: "same"})) == [
        ("duplicate", "error", ("1", "3", "5", "6", "8"))
    ]


def test_the_key_that_a_shared_fingerprint_gives_settles_it():
    posts = post(1, stem="What is 2+2?"), post(2, stem="What is 2-2?")
    (finding,) = [one for one in audit(*posts).findings if one.rule == "same_fingerprint"]
    key = re.search(r"verdict key (\w+)", finding.message)[1]
    assert found(audit(*posts, verdicts={key: "keep both"})) == []


def test_a_conflict_with_a_draft_is_an_error_if_the_draft_has_a_published_copy():
    posts = post(1, status="draft", **HAMLET), post(2, **HAMLET), post(3, **VARIANTS["conflict"])
    report = audit(*posts)
    assert found(report) == [("conflict", "error", ("2", "3"))]
    assert "1 pair with conflicting keys" in report.summary


def test_without_the_search_near_pairs_are_not_evaluated():
    posts = post(1, **HAMLET), post(2, **VARIANTS["near"]), post(3, **VARIANTS["conflict"])
    report = audit(*posts, near=False)
    assert [rule for rule, _, _ in found(report)] == ["conflict"]
    assert "match.near" in report.not_evaluated.keys() - report.metrics.keys()
    assert "Not evaluated: the search" in render(report, "md")


def test_a_shared_fingerprint_is_named_but_asks_for_nothing():
    report = audit(post(1, stem="What is 2+2?"), post(2, stem="What is 2-2?"))
    assert found(report) == [("same_fingerprint", "warning", ("1", "2"))]
    assert not [one for one in report.recommendations if one.refs]


def test_many_near_pairs_do_not_bury_other_advice():
    posts = [post(n, **HAMLET | {"stem": f"Who wrote Hamlet{' then' * n}?"}) for n in range(1, 6)]
    report = audit(*posts, post(9, explanation=""))
    rules = [one.key.partition(":")[0] for one in report.recommendations]
    assert rules.count("near") == 10
    assert rules[-7:] == ["near"] * 7
    assert rules.index("empty_explanation") <= 3
