"""A pulled folder beside a site: the two sides and the base of each question and subject."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qwsync.config import Config
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import FIELDS, Fields
from qwsync.core.merge import Base, base_of
from qwsync.core.question import PostRef
from qwsync.core.report import Finding
from qwsync.core.rules import sync as rules
from qwsync.core.words import listed
from qwsync.corpus.model import Assume
from qwsync.corpus.pulled import QuestionFile, in_usual_words, read_question_files
from qwsync.plan.changes import QuestionChange
from qwsync.plan.checks import Storage
from qwsync.plan.links import KnownPosts
from qwsync.plan.subjects import SubjectResolver
from qwsync.sync.clone import Clone, blob_in
from qwsync.sync.folder_tree import FolderTree
from qwsync.sync.identity import key_of_token
from qwsync.sync.sides import Sides, base_after, is_live, with_slugs
from qwsync.sync.slots import Slot, Slots, as_typed
from qwsync.sync.store import FolderStore, QuestionBase
from qwsync.sync.subjects_file import readable_slug

_ENOUGH_TO_KNOW_A_SITE = 10  # questions


class PulledFolder:
    def __init__(
        self, folder: Path, known: KnownPosts, config: Config, create_subjects: bool = False
    ) -> None:
        bench, origin = known.bench, known.bench.origin
        if not origin.home_url or not origin.has_all_types:
            raise QwsyncError(
                f"{origin.label} does not tell the site's address and all of its subjects, which "
                "a folder needs. Use the live site, a whole dump, or an export of all content."
            )
        self.known, self._clone = known, Clone(folder)
        self.store = FolderStore(folder, origin.home_url, config.moved)
        bases = self.store.question_bases()
        as_pulled = {
            one.blob: (token, as_typed(one.fields)) for token in bases for one in bases[token]
        }
        self.files, self._unread = read_question_files(folder, as_pulled)
        self.slots = Slots(self.files, bases, known, self.store, self._clone)
        self.tree = FolderTree(self.store, known, self._clone)
        storage = Storage(bench) if create_subjects else None
        self.resolver = SubjectResolver(
            bench.subjects, config.subjects.aliases, storage, known.history.former_slugs
        )
        self._require_same_bank()

    def _require_same_bank(self) -> None:
        slots = self.slots.by_token.values()
        synced = [slot for slot in slots if slot.bases and is_live(slot.bases[-1].fields)]
        if len(synced) >= _ENOUGH_TO_KNOW_A_SITE and not any(slot.site for slot in synced):
            raise QwsyncError(
                f"{self.known.bench.origin.label} has none of the {len(synced):,} questions "
                f"that {self.store.folder} got from that address, so nothing was done. Check the "
                f"bench. If the site was rebuilt, delete {self.store.site_folder} to start afresh."
            )

    def findings(self) -> list[Finding]:
        slots = self.slots
        found = [
            rules.SYNC_FILE_UNREADABLE.finding(f"{file.name}: {file.problem}.", [file.ref])
            for file in slots.unreadable
        ]
        if self._unread:
            names = listed(self._unread, 3)
            message = f"Only files that end in .yaml are read, so these are left out: {names}."
            found.append(rules.SYNC_FILE_UNREADABLE.finding(message, self._unread, "warning"))
        for file in slots.in_doubt:
            message = f"{file.name} shares its id with another file, and either may be the copy."
            found.append(rules.ID_REPEATED.finding(message, [file.ref], "error"))
        for copy, original in slots.copies.items():
            message = f"{copy.name} has the id of {original.name}, so it is a question apart."
            found.append(rules.ID_REPEATED.finding(message, [copy.ref]))
        return [*found, *self.tree.findings]

    def sides(self, assume: Assume, publish: bool = False) -> Iterator[tuple[Slot, Sides]]:
        """Of each question whose file could be read, or is surely absent."""
        for slot in self.slots.by_token.values():
            file, site = slot.file, slot.site
            may_have_file = self.slots.may_lack_files and (slot.bases or slot.changes)
            if (file and not file.fields) or (not file and may_have_file):
                continue
            typed, problems = self._typed(file, slot.bases) if file else (None, [])
            theirs = site.fields if site else None
            is_untouched = not slot.changes and [one.fields for one in slot.bases] == [typed]
            # The base of most questions is never looked at, and takes long to make.
            base = {} if is_untouched and typed == theirs else self._base(slot, typed)
            ours = typed and _completed(typed, base or {}, theirs, publish, assume)
            post_id = site.post_id if site else None
            yield (
                slot,
                Sides(
                    ref=file.ref if file else PostRef(post_id or 0),
                    ours=ours,
                    theirs=theirs,
                    base=base,
                    post_id=post_id,
                    key="" if site else key_of_token(slot.token),
                    via=self._clone.via(file.blob if file else ""),
                    problems=tuple(problems),
                ),
            )

    def _typed(self, file: QuestionFile, bases: Sequence[QuestionBase]) -> tuple[Fields, list[str]]:
        """The file's fields with the site's slugs, and why any subject has none."""
        assert file.fields
        if self.tree.theirs.keys() >= set(file.fields.subjects):
            return file.fields, []
        former = {
            readable_slug(slug): today
            for base in bases
            for slug, today in self._today(base).items()
        }
        slugs, problems = set(), []
        for text in file.fields.subjects:
            slug = self.tree.keys.get(text) or former.get(text) or self.resolver.resolve(text)
            slugs.add(slug if isinstance(slug, str) else text)
            problems += [] if isinstance(slug, str) else [slug.reason]
        return replace(file.fields, subjects=tuple(sorted(slugs))), problems

    def _today(self, base: QuestionBase) -> dict[str, str]:
        """For each subject of a base that the site lacks: its new slug, or else its old one."""
        return {
            slug: self.known.bench.slug_by_id.get(term, slug)
            for slug, term in zip(base.fields.subjects, base.terms, strict=False)
            if slug not in self.tree.theirs
        }

    def _base(self, slot: Slot, ours: Fields | None) -> Base | None:
        """As of the last pull, and moved on by what this folder has applied since."""
        lines, file = slot.bases, slot.file
        if file and not file.id and slot.changes:
            is_as_applied = file.blob == blob_in(slot.changes[-1][1].via)
            if is_as_applied and lines and not is_live(lines[-1].fields):
                return {}  # either it never saw the deletion, or it was put back
            if is_as_applied or slot.spares:
                lines = ()  # another clone pulled them, before it had this file
        base: Base | None = {} if slot.is_on_another_site and slot.site else None
        for number, line in enumerate(lines):
            values = base_of(with_slugs(line.fields, self._today(line)))
            base = dict(values.items() & base.items()) if number and base is not None else values
        for plan_id, change in slot.changes:
            if not any(plan_id in line.plans for line in lines):
                base = self._after(change, base, slot, ours)
        return base

    def _after(
        self, change: QuestionChange, base: Base | None, slot: Slot, ours: Fields | None
    ) -> Base | None:
        moved = base_after(base, change)
        shared = {name: v for name, v in moved.items() if ours and FIELDS[name].value(ours) == v}
        if len(shared) == len(FIELDS) or (slot.file and slot.file.blob == blob_in(change.via)):
            return moved
        present = slot.file.blob if slot.file else ""
        if self._clone.has_held(change.via, self.store.base_path(slot.token), present):
            return moved
        return {**(base or {}), **shared} if shared else base


def _completed(
    typed: Fields, base: Base, theirs: Fields | None, publish: bool, assume: Assume
) -> Fields:
    """A question can't do without these three, so a file that lacks one leaves it as it is."""
    if typed == theirs:
        return typed
    on_site = base_of(theirs) if theirs else vars(assume)
    typed, known = in_usual_words(typed, base, on_site), {**on_site, **base}
    status = "publish" if publish else known.get("status", "draft")
    return replace(
        typed,
        status=typed.status or ("draft" if status == "trash" else status),
        lang=typed.lang or known.get("lang"),
        difficulty=typed.difficulty or known.get("difficulty"),
    )
