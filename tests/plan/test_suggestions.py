"""`subjects suggest`: its report, its verdicts and its plan."""

import csv
from pathlib import Path

import pytest

from qwsync.config import Config
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Subject
from qwsync.core.capacity import Request
from qwsync.core.report import Results
from qwsync.decisions import Decisions, Verdict
from qwsync.plan.packs import Packs
from qwsync.plan.suggestions import SubjectAdvice
from tests.plan.desk import record, write_pack
from tests.support import benches
from tests.support.cli import assert_refused, qwsync

SUBJECTS = [
    Subject(1, "history", "History"),
    Subject(2, "kings", "Kings", 1),
    Subject(3, "ships", "Ships", 1),
]


def gap_fillers(posts, verdicts=None, **plugin):
    bench, config = benches.bench(posts, SUBJECTS), Config(plugin=Plugin(**plugin))
    advice = SubjectAdvice(bench, Packs(), config, Decisions(verdicts=verdicts or {}))
    return advice.rows(None, Request("en", 2), Results())


@pytest.mark.parametrize("nested_pools", [False, True])
def test_fill_gaps_keeps_the_fewest_that_make_a_subject_playable(nested_pools):
    posts = [
        benches.post(1, stem="Which king fled?", status="draft"),
        benches.post(2, stem="Which king fought?", lang="de"),
        benches.post(3, stem="Which king fell?"),
        benches.post(4, stem="Which king won?"),
        benches.post(5, stem="Which king hid?", difficulties=("hard",)),
        benches.post(6, stem="Which ship sank?"),
    ]
    rows = gap_fillers(posts, nested_pools=nested_pools)
    assert [(row.ref, row.subject) for row in rows] == [("3", "kings"), ("5", "kings")]
    skipped = {rows[0].key: Verdict(verdict="skip")}
    assert [row.ref for row in gap_fillers(posts, skipped)] == ["4", "5"]


def test_fill_gaps_says_when_no_suggestion_would_do():
    bench = benches.bench([benches.post(1, stem="Which king fell?")], SUBJECTS)
    advice = SubjectAdvice(bench, Packs(), Config(), Decisions())
    assert advice.rows(None, Request("en", 2), Results()) == []
    assert advice.notes[0].endswith("Leave out --fill-gaps to see the 1 other")


def test_files_alone_are_reported_and_a_plan_needs_a_bench():
    records = [record(1, subjects=["Chess"]), record(2, stem="How does a rook move in chess?")]
    write_pack(Path("pack.jsonl"), records)
    report = qwsync("subjects", "suggest", "pack.jsonl", "--format", "json").json
    reason = "its stem has “chess”"
    assert report["suggestions"] == [
        {"ref": "pack.jsonl:2", "subject": "Chess", "score": 0.6, "reason": reason}
    ]
    assert "1 suggestion for 2 questions" in qwsync("subjects", "suggest", "pack.jsonl").out
    assert_refused(qwsync("subjects", "suggest", "pack.jsonl", "-o", "plan.json"), "--bench")
    assert_refused(qwsync("subjects", "suggest", "pack.jsonl", "--accept-all"), "-o plan.json")


def test_verdicts_settle_suggestions_on_a_site(site):
    stems = ("Which king lost at Hastings?", "Which king signed the charter?", "Which king fled?")
    posts = [site.add_question(stem, [stem[-5:], "Bo"], subjects=["history"]) for stem in stems]
    site.php("wp_insert_term('Kings', 'qw_subject', ['parent' => term_exists('history')]);")
    bench = ("--wp", site.wp_command)

    def suggest(*flags):
        return qwsync(
            "subjects", "suggest", *bench, "-o", "plan.json", "--format", "json", *flags
        ).json

    def actions(report):
        return {int(row["ref"]): row["action"] for row in report["actions"]}

    def under_kings():
        return [
            int(ref)
            for ref in qwsync("find", "subject:kings", *bench, "--format", "ids").out.split()
        ]

    assert actions(suggest()) == dict.fromkeys(posts, "review")
    qwsync("export", "plan.json", "-o", "review.csv")
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[1][0], rows[2][0] = "file", "skip"
    with Path("review.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    assert qwsync("decide", "review.csv").code == 0
    assert actions(suggest()) == {posts[0]: "update", posts[2]: "review"}
    assert actions(suggest("--accept-all")) == {posts[0]: "update", posts[2]: "update"}

    assert qwsync("apply", "plan.json", *bench, "--yes").code == 0
    applied = Path("plan.json").rename("applied.json")
    assert under_kings() == [posts[0], posts[2]]
    assert suggest("--accept-all")["actions"] == []
    assert qwsync("rollback", applied, *bench, "--yes").code == 0
    assert under_kings() == []
