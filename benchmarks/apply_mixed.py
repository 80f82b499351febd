"""Mix plans, applies, kills, rollbacks and editors' edits on a real site. Target: no fault.

    python -m benchmarks.apply_mixed [SITES [MOVES [FIRST_SEED]]]

A fault is an editor's work lost, a question doubled, a failed read-back, or a killed run that can't
be resumed. Every second site has MyISAM tables. tests/apply runs the same moves on a model.
"""

import contextlib
import os
import sys
from collections import Counter

from tests.support.site.host import Host
from tests.support.site.mixed_work import RealSite


def main(sites=10, moves=100, first_seed=0):
    tally, faults = Counter(), 0
    with Host() as host:
        os.environ["PHP_INI_SCAN_DIR"] = host.cache_compiled_php()
        for seed in range(first_seed, first_seed + sites):
            site = host.site()
            if seed % 2:
                site.use_myisam()
            work = RealSite(site).work(seed)
            try:
                with contextlib.chdir(site.path):
                    work.play(moves)
            except AssertionError as error:
                faults += 1
                print(f"FAULT with seed {seed}:\n{error}", flush=True)
            tally += work.tally
            site.remove()
    print(", ".join(f"{kind}: {count}" for kind, count in sorted(tally.items())))
    print(f"{sites} sites of {moves} moves each: {faults} faults")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
