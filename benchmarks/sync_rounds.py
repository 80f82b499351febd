"""Random rounds of edits in two git clones and on a real site. Target: 200, with no edit lost."""

import argparse
import os
import tempfile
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
        for number in range(1, options.rounds + 1):
            rounds.play()
            if number % 10 == 0 or number == options.rounds:
                counts = ", ".join(f"{n} {name}" for name, n in sorted(rounds.counts.items()))
                print(f"{number} rounds ended equal, with no edit lost: {counts}", flush=True)


if __name__ == "__main__":
    main()
