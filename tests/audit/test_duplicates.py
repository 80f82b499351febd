"""Duplicates, conflicts and near duplicates in the audit."""

import pytest

from qwsync.audit.sections import Scope, run_audit
from qwsync.config import Config
from qwsync.core.capacity import Request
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


@pytest.mark.parametrize("status", ["publish", "draft"])
@pytest.mark.parametrize("relation", VARIANTS)
def test_severity_recommendation_and_keep_both(relation, status):
    posts = post(1, **HAMLET), post(2, status=status, **VARIANTS[relation])
    report = audit(*posts)
    severity = "error" if status == "publish" and relation != "near" else "warning"
    assert found(report) == [(relation, severity, ("1", "2"))]
    assert report.metrics[f"match.{relation}"] == 1
    # A copy that is already a draft leaves nothing to merge.
    is_advised = f"{relation}:1,2" in [one.key for one in report.recommendations]
    assert is_advised == ((relation, status) != ("duplicate", "draft"))

    settled = audit(*posts, verdicts={report.pairs[0].key: "keep both"})
    assert (found(settled), settled.pairs) == ([], [])
    assert settled.metrics["match.kept_both"] == 1


def test_the_verdict_same_makes_a_near_pair_a_duplicate():
    posts = post(1, **HAMLET), post(2, **VARIANTS["near"]), post(3, **HAMLET)
    report = audit(*posts, verdicts={audit(*posts).pairs[0].key: "same"})
    assert found(report) == [("duplicate", "error", ("1", "2", "3"))]


def test_a_conflict_with_a_draft_is_an_error_if_the_draft_has_a_published_copy():
    posts = post(1, status="draft", **HAMLET), post(2, **HAMLET), post(3, **VARIANTS["conflict"])
    report = audit(*posts)
    assert ("conflict", "error", ("1", "3")) in found(report)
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
