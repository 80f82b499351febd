"""`subjects suggest`: how often it answers and is right, and its cost beside the quick audit.

Targets: 50% answered with 88% right, and 60% with 90% under --embed; at 100,000 questions, at
most 10 times the quick audit, in 1.5 GB.
"""

import argparse
import gzip
import json
import os
import tempfile

from benchmarks.audit_speed import QUICK
from benchmarks.measure import QWSYNC, SHARED_DATA, compare
from benchmarks.synthetic import SUBJECTS, fill
from qwsync import api
from tests.support.site.host import Host

DATA = SHARED_DATA / "subjects"


def quality(embed):
    """The share of the unfiled questions that get a subject, and of those that get their own."""
    expected = json.loads((DATA / "expected.json").read_text("utf-8"))["subjects"]
    files = [DATA / "filed.jsonl.gz", DATA / "unfiled.jsonl.gz"]
    with gzip.open(files[1], "rt", encoding="utf-8") as lines:
        own = [expected[json.loads(line)["id"]] for line in lines]
    rows = api.subjects_suggest(files, embed=embed).suggestions
    assert all("unfiled" in row.ref for row in rows)
    right = sum(row.subject == own[int(row.ref.rpartition(":")[2]) - 1] for row in rows)
    return len(rows) / len(own), right / len(rows)


def cost(questions, rounds):
    """A fifth of the questions have no subject, and the fullest subjects are broad."""
    with Host() as host, tempfile.TemporaryDirectory() as folder:
        os.environ["QWSYNC_DB_PASSWORD"] = host.reader_password
        site = fill(host.site(), questions)
        [(first,)] = site.sql("SELECT term_id FROM wp_terms WHERE slug = 'subject-0'")
        site.sql(
            f"UPDATE wp_term_taxonomy SET parent = {first} + term_id % 20"
            f" WHERE taxonomy = 'qw_subject' AND term_id >= {first + 20}"
        )
        site.sql(
            "DELETE FROM wp_term_relationships"
            f" WHERE object_id % 5 = 0 AND term_taxonomy_id < {first + SUBJECTS}"
        )
        site.sql("DELETE FROM wp_qwizz_question_subjects WHERE question_id % 5 = 0")
        # Each stem names a subject, so that there is something to learn and to suggest.
        site.sql(
            "UPDATE wp_posts JOIN wp_qwizz_question_subjects ON ID = question_id"
            f" SET post_content = CONCAT('Subject-', term_id - {first}, ': ', post_content)"
        )
        site.sql(
            f"UPDATE wp_posts SET post_content = CONCAT('Subject-', ID % {SUBJECTS}, ': ',"
            " post_content) WHERE ID % 5 = 0"
        )
        bench, suggest = ["--bench", site.mysql_url()], [*QWSYNC, "subjects", "suggest"]
        commands = {
            "audit --no-near --no-plugin-checks": [*QWSYNC, "audit", *QUICK, *bench],
            "subjects suggest": [*suggest, *bench],
            "subjects suggest --accept-all -o": [*suggest, *bench, "--accept-all", "-o", "p.json"],
        }
        compare(commands, rounds, cwd=folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000, help="0 measures only quality")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--embed", action="store_true")
    options = parser.parse_args()
    print("{:.1%} answered, {:.1%} of them right".format(*quality(options.embed)))
    if options.questions:
        cost(options.questions, options.rounds)


if __name__ == "__main__":
    main()
