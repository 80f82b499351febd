"""Bring a site's changes to its folder.

Each file is written before its base. A pull that is killed between the two leaves sides that
agree, and the next one only has to note that.
"""

import os
from collections import Counter
from dataclasses import replace

from pydantic import Field

from qwsync.core.fields import Fields
from qwsync.core.report import Report, Results, Value
from qwsync.core.rules.sync import SYNC_CONFLICT
from qwsync.core.words import ref_in_words
from qwsync.corpus.formats.yaml_text import yaml_text
from qwsync.corpus.model import Assume
from qwsync.corpus.pulled import QuestionFile, blob_id, decoded, question_lines
from qwsync.plan.conflicts import FieldConflict, Referee, conflicts_in_words
from qwsync.sync.folder import PulledFolder
from qwsync.sync.identity import token_of_id
from qwsync.sync.sides import Sides, is_live, settle
from qwsync.sync.slots import Slot, as_typed, path_for
from qwsync.sync.store import QuestionBase
from qwsync.sync.trees import merge_trees


class Conflict(Value):
    ref: str
    post: int | None
    fields: list[FieldConflict]

    def __str__(self) -> str:
        post = f" (post {self.post})" if self.post and str(self.post) != self.ref else ""
        return f"{ref_in_words(self.ref)}{post}: {conflicts_in_words(self.fields)}"


class PullReport(Report):
    command: str = "pull"
    written: list[str]  # the question files, by their paths in the folder
    deleted: list[str]
    conflicts: list[Conflict]
    folder: str = Field(exclude=True)
    home_url: str = Field(exclude=True)


class Pull:
    def __init__(self, folder: PulledFolder, referee: Referee) -> None:
        self._folder, self._store, self._referee = folder, folder.store, referee
        self._term_ids = {one.slug: one.id for one in folder.known.bench.subjects}
        folders = (file.path.rpartition("/")[0] for file in folder.files)
        self._spellings = {path.lower(): path for path in folders}
        self._written: list[str] = []
        self._deleted: list[str] = []
        self._conflicts: list[Conflict] = []
        self._counts = Counter[str]()

    def run(self) -> PullReport:
        folder, tree = self._folder, self._folder.tree
        self._store.start()
        for slot, sides in folder.sides(Assume()):
            self._question(slot, sides)
        merged = merge_trees(tree.base, tree.ours, tree.theirs, self._referee)
        for key, fields in merged.conflicts.items():
            self._conflicts.append(Conflict(ref=f"subject:{key}", post=None, fields=fields))
        is_written = not (merged.conflicts or tree.findings) and tree.pull(merged.tree)
        results = Results(findings=[*folder.known.bench.origin.findings, *folder.findings()])
        results.findings += [SYNC_CONFLICT.finding(f"{one}.", [one.ref]) for one in self._conflicts]
        results.metrics = {
            "pull.written": len(self._written),
            "pull.deleted": len(self._deleted),
            "pull.conflicts": len(self._conflicts),
            "pull.files_ahead": self._counts["ahead"],
            "pull.subjects_written": is_written,
        }
        return PullReport.of(
            results,
            written=sorted(self._written),
            deleted=sorted(self._deleted),
            conflicts=self._conflicts,
            folder=str(self._store.folder),
            home_url=folder.known.bench.origin.home_url,
        )

    def _question(self, slot: Slot, sides: Sides) -> None:
        settled, file = settle(sides, self._referee), slot.file
        if settled.conflicts:
            self._conflicts.append(
                Conflict(ref=sides.ref, post=sides.post_id, fields=[*settled.conflicts])
            )
            if file and file.id and sides.ours and sides.theirs and not slot.bases:
                self._write_base(slot, sides.ours, sides.theirs)  # keeps the link, and what agrees
            return
        self._counts["ahead"] += settled.fields != (sides.theirs if is_live(sides.theirs) else None)
        if sides.base is None and not (is_live(sides.theirs) or (file and slot.site)):
            return  # a new file, or a post that the folder never had
        if settled.fields:
            self._write_file(slot, sides, settled.fields)
        for old in [*slot.spares, *([file] if file and not settled.fields else [])]:
            self._store.require_unchanged(old.path, old.blob)
            self._store.delete(old.path)
            self._deleted.append(old.path)
        last = slot.bases[-1].fields if slot.bases else slot.changes and slot.changes[-1][1].after
        if is_live(sides.theirs) or not last:
            assert sides.theirs
            self._write_base(slot, sides.theirs)
        else:
            self._write_base(slot, replace(sides.theirs or last, status="trash"))

    def _write_file(self, slot: Slot, sides: Sides, fields: Fields) -> None:
        file, typed = slot.file, as_typed(fields)
        if file is None:
            path, question_id, earlier = self._new_path(slot.token, fields), slot.token, ""
        else:
            assert file.fields
            assert sides.ours
            is_ahead = fields == sides.ours != sides.theirs
            if fields.subjects == sides.ours.subjects and self._names_subjects_well(file, is_ahead):
                keeps_all = fields == sides.ours and file.id  # then it stays in its writer's words
                typed = file.fields if keeps_all else replace(typed, subjects=file.fields.subjects)
            question_id = file.id if file.id and token_of_id(file.id) == slot.token else slot.token
            if (question_id, typed) == (file.id, file.fields):
                return
            path, earlier = file.path, decoded(self._store.require_unchanged(file.path, file.blob))
        self._store.write(path, _file_data(question_id, typed, earlier))
        self._written.append(path if file is None else file.name)

    def _names_subjects_well(self, file: QuestionFile, is_ahead: bool) -> bool:
        """By slugs that the site has, or that subjects.yaml is to give it. A subject's name would
        not survive a renaming, so it stays only until the file's edit is applied."""
        assert file.fields
        tree = self._folder.tree
        others = set(file.fields.subjects) - tree.current_slugs
        return not others or (is_ahead and others.isdisjoint(tree.keys))

    def _new_path(self, token: str, fields: Fields) -> str:
        folder, _, name = path_for(token, fields).rpartition("/")
        path = f"{self._spellings.get(folder, folder)}/{name}"
        while os.path.lexists(f"{self._store.folder}/{path}"):
            path = f"{path.removesuffix('.yaml')}-2.yaml"
        return path

    def _write_base(self, slot: Slot, *versions: Fields) -> None:
        site, old = slot.site, slot.bases[-1] if slot.bases else None
        plans = tuple(plan_id for plan_id, _ in slot.changes)
        if site:
            post = site.post_id, site.guid, site.created
        else:
            post = (old.post, old.guid, old.created) if old else (0, "", "")
        lines = [
            QuestionBase(*post, one, tuple(self._term_ids.get(s, 0) for s in one.subjects), plans)
            for one in versions
        ]
        if old and len(slot.bases) == 1 and not slot.former_token:
            stays_gone = not (is_live(old.fields) or is_live(versions[0])) and old.plans == plans
            if stays_gone or old == lines[0] or replace(old, created=post[2]) == lines[0]:
                return
        if slot.former_token:
            self._store.delete(self._store.base_path(slot.former_token))
        lines = [
            replace(one, blob=blob_id(_file_data(slot.token, as_typed(one.fields))))
            for one in lines
        ]
        self._store.write_base(self._store.base_path(slot.token), lines)


def _file_data(question_id: str, typed: Fields, earlier: str = "") -> bytes:
    return yaml_text(question_lines(question_id, typed), earlier).encode()
