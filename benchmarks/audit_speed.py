"""The audit beside a hand-written PHP one, on synthetic benches in the real test site.

Targets, in wall time. Without the near search and the plugin's checks: at 100,000 questions, 0.45
of the baseline in 300 MB, and at 9,069 no slower than it. The whole audit of 100,000: 0.9.
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

from benchmarks.measure import QWSYNC, compare
from benchmarks.synthetic import fill
from tests.support.site.host import Host

BASELINE = Path(__file__).with_name("audit_baseline.php")
QUICK = ["--no-near", "--no-plugin-checks"]
# The baseline's figures, and ours that must equal them.
SAME_FIGURES = {
    "scanned": "conformance.scanned",
    "invalid": "conformance.invalid_questions",
    "empty_explanation": "conformance.empty_explanation",
    "duplicate_groups": "dup.groups_total",
    "not_indexed": "drift.published_not_indexed",
    "playable": "suff.subjects_can_satisfy",
}


def main():
    with Host() as host:
        os.environ["QWSYNC_DB_PASSWORD"] = host.reader_password
        for count in (9_069, 100_000):
            site = fill(host.site(), count)
            baseline = [*shlex.split(site.wp_command), "eval-file", BASELINE]
            over_mysql = [*QWSYNC, "audit", "--bench", site.mysql_url()]
            over_wp = [*QWSYNC, "audit", "--wp", site.wp_command]
            _require_same_figures(baseline, [*over_mysql, *QUICK, "--format", "json"])
            print(f"\n{count:,} questions")
            compare(
                {
                    "PHP baseline": baseline,
                    "MySQL, quick": [*over_mysql, *QUICK],
                    "WP-CLI, quick": [*over_wp, *QUICK],
                    "MySQL, whole": over_mysql,
                    "WP-CLI, whole": over_wp,
                }
            )


def _require_same_figures(baseline, audit):
    theirs = json.loads(subprocess.run(baseline, capture_output=True, check=True).stdout)
    ours = json.loads(subprocess.run(audit, capture_output=True).stdout)["metrics"]
    for name, key in SAME_FIGURES.items():
        assert theirs[name] == ours[key], (key, theirs[name], ours[key])


if __name__ == "__main__":
    main()
