"""`show`, `find` and `edit` beside the quick audit, on a synthetic bench in the real test site.

Targets at 100,000 questions, as shares of the quick audit's wall time on the same route: `show`
under a third, `find` at most 1, and an `edit` of a tenth of the questions at most 1.5.
"""

import argparse
import json
import os
import subprocess
import tempfile

from benchmarks.audit_speed import QUICK
from benchmarks.measure import QWSYNC, compare
from benchmarks.synthetic import fill
from tests.support.site.host import Host


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with Host() as host, tempfile.TemporaryDirectory() as folder:
        os.environ["QWSYNC_DB_PASSWORD"] = host.reader_password
        site = fill(host.site(), options.questions)
        site.sql(
            "UPDATE wp_postmeta SET meta_value = 'pack'"
            " WHERE meta_key = 'qw_source' AND post_id % 10 = 0"
        )
        [(copied,)] = site.sql(
            "SELECT MIN(ID) FROM wp_posts GROUP BY post_content HAVING COUNT(*) > 1 LIMIT 1"
        )
        for route in (["--bench", site.mysql_url()], ["--wp", site.wp_command]):
            print(f"\n{options.questions:,} questions, {route[0]}")
            measure(route, copied, options.rounds, folder)


def measure(route, copied, rounds, folder):
    edit = ["edit", "source:pack", "-o", "plan.json"]
    commands = {
        "audit --no-near --no-plugin-checks": ["audit", *QUICK],
        "show 357": ["show", "357"],
        "show a question that has a duplicate": ["show", str(copied)],
        "find two words": ["find", "known ba"],
        "find finding:duplicate": ["find", "finding:duplicate"],
        "find all": ["find", "all"],
        "edit a tenth: --set difficulty=hard": [*edit, "--set", "difficulty=hard"],
        "edit a tenth: --set status=draft": [*edit, "--set", "status=draft"],
        "edit a tenth: --replace a e": [*edit, "--replace", "a", "e"],
    }
    shown = subprocess.run(
        [*QWSYNC, "show", str(copied), *route, "--format", "json"], capture_output=True
    )
    assert "duplicate" in [one["rule"] for one in json.loads(shown.stdout)["findings"]]
    compare(
        {name: [*QWSYNC, *words, *route] for name, words in commands.items()}, rounds, cwd=folder
    )


if __name__ == "__main__":
    main()
