"""A pulled folder's subjects beside a site's: the two trees and their base."""

import os
from collections import Counter, defaultdict
from dataclasses import replace

from qwsync.core.report import Finding
from qwsync.core.rules.sync import SYNC_FILE_UNREADABLE
from qwsync.corpus.formats.yaml_text import yaml_text
from qwsync.corpus.pulled import SUBJECTS, blob_id, decoded, load_bytes
from qwsync.corpus.records import BadFileError
from qwsync.plan.changes import DeleteSubject, SubjectChange
from qwsync.plan.links import KnownPosts
from qwsync.plan.subjects import make_slug
from qwsync.plan.wanted import subject_tree
from qwsync.sync.clone import Clone, is_from_folder
from qwsync.sync.store import FolderStore, SubjectBase
from qwsync.sync.subjects_file import parse_subjects, readable_slug, subject_lines
from qwsync.sync.trees import Tree, after_change, rekeyed


class FolderTree:
    def __init__(self, store: FolderStore, known: KnownPosts, clone: Clone) -> None:
        self._store, self._bench = store, known.bench
        self.theirs = subject_tree(known.bench)
        self.findings: list[Finding] = []
        self._bases = {lines[-1].term: lines for lines in store.subject_bases()}
        self._changes: dict[int, list[tuple[str, SubjectChange]]] = defaultdict(list)
        for plan_id, term_id, change in known.history.subject_changes():
            if is_from_folder(change.via):
                self._changes[term_id].append((plan_id, change))
        # For each way in which a file may name a subject: its key in the trees.
        self.keys = {text: slug for slug in self.theirs for text in (slug, readable_slug(slug))}
        self.base = self._base(clone)
        self._text, self._data = "", b""
        typed = self._read()
        self.ours = self.base if typed is None else self._with_keys(typed)
        slugs = {one.slug for tree in (self.ours, self.theirs) for one in tree.values()}
        renamed_on_site = {one.slug for key, one in self.base.items() if one.slug != key}
        # Those that the site has, or that the file is to give it.
        self.current_slugs = set(map(readable_slug, slugs - renamed_on_site))
        self.via = clone.via(blob_id(self._data))

    def _base(self, clone: Clone) -> Tree:
        today, recorded = self._bench.slug_by_id, {}
        pulled = {one.fields.slug for lines in self._bases.values() for one in lines if one.fields}
        for term_id, lines in self._bases.items():
            for fields in (line.fields for line in lines if line.fields):
                new_slug = today.get(term_id, fields.slug)
                key = fields.slug if new_slug in pulled and len(lines) == 1 else new_slug
                self._name(fields.slug, key)
                if all(line.fields == fields for line in lines):
                    recorded[fields.slug] = fields
        base = rekeyed(recorded, self.keys)
        for term_id, changes in self._changes.items():
            seen = {plan_id for line in self._bases.get(term_id, ()) for plan_id in line.plans}
            path = self._store.subject_path(term_id)
            for plan_id, change in changes:
                if plan_id not in seen and clone.has_held(change.via, path):
                    key = today.get(term_id, change.slug)
                    after_change(base, key, change)
                    if not isinstance(change, DeleteSubject):
                        self._name(change.after.slug, key)
        return base

    def _name(self, slug: str, key: str) -> None:
        self.keys.setdefault(slug, key)
        self.keys.setdefault(readable_slug(slug), key)

    def _read(self) -> Tree | None:
        """A file that is missing or can't be read changes no subject."""
        if not os.path.lexists(self._store.folder / SUBJECTS):
            return None
        try:
            self._data = load_bytes(self._store.folder / SUBJECTS)
            self._text = decoded(self._data)
            return parse_subjects(self._text)
        except BadFileError as error:
            self.findings.append(SYNC_FILE_UNREADABLE.finding(f"{SUBJECTS}: {error}.", [SUBJECTS]))
            return None

    def _with_keys(self, typed: Tree) -> Tree:
        """A new slug under the name of a subject that has left the file renames that subject."""
        stored = {readable_slug(slug): slug for slug in self.keys if "%" in slug}
        slugs = {t: stored.get(t, t) if t in self.keys else make_slug(t) for t in typed}
        keys = {text: self.keys.get(slug, slug) for text, slug in slugs.items()}
        new = [
            text for text, key in keys.items() if key not in self.base and key not in self.theirs
        ]
        left = self.base.keys() - keys.values()
        names = Counter(typed[text].name for text in new) + Counter(self.base[k].name for k in left)
        by_name = {self.base[key].name: key for key in left if names[self.base[key].name] == 2}
        keys |= {text: by_name[typed[text].name] for text in new if typed[text].name in by_name}
        self.keys |= keys
        for text, slug in slugs.items():  # a file may say modern-art for the slug Modern Art
            self.keys.setdefault(slug, keys[text])
        return rekeyed({text: replace(one, slug=slugs[text]) for text, one in typed.items()}, keys)

    def pull(self, merged: Tree) -> bool:
        """Write the merged tree, then the site's as its base. Whether the file was written."""
        is_new = not self._data or merged != self.ours
        if is_new:
            self._store.require_unchanged(SUBJECTS, blob_id(self._data) if self._data else "")
            self._store.write(SUBJECTS, yaml_text(subject_lines(merged), self._text).encode())
        today = self._bench.slug_by_id
        for term_id in today.keys() | self._bases.keys() | self._changes.keys():
            plans = tuple(plan_id for plan_id, _ in self._changes.get(term_id, ()))
            line = SubjectBase(term_id, self.theirs.get(today.get(term_id, "")), plans)
            if self._bases.get(term_id) != [line]:
                self._store.write_base(self._store.subject_path(term_id), [line])
        return is_new
