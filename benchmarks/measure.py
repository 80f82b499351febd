"""Time whole commands, each in a process of its own."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
SHARED_DATA = PROJECT.parent / "shared" / "data"
RELEASE = "b2f5c0c"  # the commit of the last release
QWSYNC = [sys.executable, "-m", "qwsync"]
# A child starts with its parent's peak memory on its account, so a small process stands between.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # peak resident memory of the largest process

    def __str__(self):
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.megabytes:6.0f} MB"


def check_out_release(folder):
    """Put the released code and its tests into a folder, and return the command that runs it."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "qwsync", "tests"], cwd=PROJECT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(Path(folder, "qwsync"), quiet=1)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "qwsync"]


def run(command, *, allowed=(0, 1), **options):
    """Run an argument list or a shell command once. A failure stops the benchmark."""
    words = ["sh", "-c", command] if isinstance(command, str) else command
    with tempfile.NamedTemporaryFile() as report:
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, *words],
            stdout=options.pop("stdout", subprocess.DEVNULL),
            stderr=subprocess.PIPE,
            **options,
        )
        wall = time.perf_counter() - started
        complaint = done.stderr.decode(errors="replace")
        if done.returncode not in allowed or "Traceback" in complaint:
            sys.exit(f"{command} exited {done.returncode}:\n{complaint}")
        return Cost(wall, *map(float, report.read().split()))


def compare(commands, rounds=3, before=lambda: None, **options):
    """Run the named commands in turn, so that load falls on all alike, and print the medians."""
    costs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            before()
            costs[name].append(run(command, **options))
    medians = {name: _median(runs) for name, runs in costs.items()}
    baseline = next(iter(medians.values()))
    for name, cost in medians.items():
        print(f"{name:<44}{cost}  x{cost.wall / baseline.wall:.2f}", flush=True)
    return medians


def _median(costs):
    return Cost(
        statistics.median(cost.wall for cost in costs),
        statistics.median(cost.cpu for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )
