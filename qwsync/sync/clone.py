"""Which applied changes this copy of a folder descends from.

A file that differs from what the site was last given is a second edit only if this copy once held
what was given. In a clone that has not merged it yet, the file is merely behind.
"""

import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from qwsync.corpus.pulled import MARKER, is_pulled
from qwsync.plan.likeness import short_hash

_VIA = "folder"
_GIT_LOG = (
    "log",
    "--format=%x00",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--relative",
    "--topo-order",
)


def is_from_folder(via: str) -> bool:
    return via.startswith(f"{_VIA} ")


def blob_in(via: str) -> str:
    return via.rpartition(" ")[2]


class Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # The marker is never rewritten, so it names this copy, and planning need write nothing.
        stat = (folder / MARKER).stat() if is_pulled(folder) else None
        self._name = short_hash(stat and (stat.st_ino, stat.st_mtime_ns))

    def via(self, blob: str) -> str:
        """For a change that is planned from a file with this `blob_id`, or "" for a deleted one."""
        return f"{_VIA} {self._name} {blob}"

    def has_held(self, via: str, base_path: str = "") -> bool:
        """Whether the change was planned here, or git has its file since the base last moved."""
        if via.startswith(self.via("")):
            return True
        age = self._ages.get(blob_in(via))
        return age is not None and age <= self._ages.get(base_path, age)

    @cached_property
    def _ages(self) -> dict[str, int]:
        """For each blob and each path, how many commits ago it was last written."""
        ages: dict[str, int] = {}
        if not shutil.which("git"):
            return ages
        command = ["git", "-C", str(self._folder), *_GIT_LOG, "--", "."]
        log = subprocess.run(command, capture_output=True, check=False).stdout
        for age, commit in enumerate(log.decode(errors="replace").split("\0")):
            for line in commit.split("\n:")[1:]:
                about, _, path = line.rstrip("\n").partition("\t")
                name = path if path.startswith(".qwsync/") else about.split()[3][:16]
                ages.setdefault(name, age)
        return ages
