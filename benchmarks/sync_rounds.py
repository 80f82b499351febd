"""Random rounds of edits in two git clones and on a real site. Target: 200, with no edit lost."""

import argparse
import os
import sys
import tempfile
import traceback
from contextlib import chdir
from pathlib import Path

from tests.support.site.host import Host
from tests.support.sync_rounds import Rounds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with Host() as host, tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["PHP_INI_SCAN_DIR"] = host.cache_compiled_php()
        rounds = Rounds(host.site(), Path(folder), options.seed)
        failed = 0
        for number in range(1, options.rounds + 1):
            try:
                rounds.play()
            except AssertionError:
                failed += 1
                traceback.print_exc()
            if number % 10 == 0 or number == options.rounds:
                counts = ", ".join(f"{n} {name}" for name, n in sorted(rounds.counts.items()))
                print(f"{number} rounds, {failed} failed: {counts}", flush=True)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
