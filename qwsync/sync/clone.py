"""Which applied changes this copy of a folder descends from.

A file that differs from what the site was last given is a second edit only if this copy once held
what was given. In a clone or on a branch that has not merged it yet, the file is merely behind.
"""

import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from qwsync.corpus.pulled import MARKER, is_pulled
from qwsync.plan.likeness import short_hash

_VIA = "folder"
_GIT_LOG = "log --format=%x00 --raw -c --no-abbrev --no-renames --relative --topo-order"
_DELETED = "deleted "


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

    def has_held(self, via: str, base_path: str = "", present: str = "") -> bool:
        """Whether git has the change's file since the base last moved, or else it was planned
        here and is on no other branch. `present` is the `blob_id` of the file as it is now."""
        version = blob_in(via) or _DELETED + present
        age = self._on_this_branch.get(version)
        if age is not None and age <= self._on_this_branch.get(base_path, age):
            return True
        return via.startswith(self.via("")) and version not in self._on_other_branches

    @cached_property
    def _on_this_branch(self) -> dict[str, int]:
        return self._ages("HEAD")

    @cached_property
    def _on_other_branches(self) -> dict[str, int]:
        return self._ages("--all", "^HEAD")

    def _ages(self, *commits: str) -> dict[str, int]:
        """How many commits ago each blob was last written or deleted, and each base written."""
        ages: dict[str, int] = {}
        if not shutil.which("git"):
            return ages
        command = ["git", "-C", str(self._folder), *_GIT_LOG.split(), *commits, "--", "."]
        log = subprocess.run(command, capture_output=True, check=False).stdout
        for age, commit in enumerate(log.decode(errors="replace").split("\0")):
            written, deleted = set(), set()
            for line in commit.split("\n:")[1:]:
                about, _, path = line.rstrip("\n").partition("\t")
                *_, old, new, status = about.split()
                if path.startswith(".qwsync/"):
                    written.add(path)
                elif status == "D":
                    deleted.add(old[:16])
                else:
                    written.add(new[:16])
            # A file that is deleted and written in one commit has only moved.
            for version in (*written, *(_DELETED + blob for blob in deleted - written)):
                ages.setdefault(version, age)
        return ages
