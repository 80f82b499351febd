"""Time whole commands, each in a process of its own."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
QWSYNC = [sys.executable, "-m", "qwsync"]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # peak resident memory of the largest process

    def __str__(self):
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.megabytes:6.0f} MB"


def run(command, *, allowed=(0, 1), **options):
    """Run an argument list or a shell command once. A failure stops the benchmark."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            stdout=options.pop("stdout", subprocess.DEVNULL),
            stderr=errors,
            **options,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    if process.returncode not in allowed or "Traceback" in complaint:
        sys.exit(f"{command} exited {process.returncode}:\n{complaint}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(commands, rounds=3, **options):
    """Run the named commands in turn, so that load falls on all alike, and print the medians."""
    costs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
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
