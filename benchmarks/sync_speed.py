"""A pull with no news, and a plan with one edit, beside the quick audit.

Target: each at most 3 times the audit at 9,069 questions, and linear to 100,000 in under 1 GB.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, compare, run
from benchmarks.synthetic import fill
from tests.support.site.host import Host


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[9_069, 100_000])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with Host() as host:
        os.environ["QWSYNC_DB_PASSWORD"] = host.reader_password
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as folder:
                print(f"{size:,} questions")
                _measure(fill(host.site(), size), Path(folder), options.rounds)


def _measure(site, folder, rounds):
    bench, bank = ["--bench", site.mysql_url()], folder / "bank"
    pull = [*QWSYNC, "pull", bank, *bench]
    print(f"{'the first pull':<44}{run(pull, allowed=(0,))}")
    # An edit of the stem costs most, since the forecast then looks for near duplicates.
    edited = min(bank.glob("questions/subject-0/wh*.yaml"))
    edited.write_text(edited.read_text().replace("\nstem: ", "\nstem: Now say, "))
    commands = {
        "quick audit": [*QWSYNC, "audit", "--no-near", "--no-plugin-checks", *bench],
        "pull with no news": pull,
        "plan with one edit": [*QWSYNC, "plan", bank, *bench, "-o", folder / "plan.json"],
    }
    compare(commands, rounds)
    assert (folder / "plan.json").read_text().count('"edit question"') == 1


if __name__ == "__main__":
    main()
