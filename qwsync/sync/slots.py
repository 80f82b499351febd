"""Which file, which base and which post of a pulled folder belong together."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace

from qwsync.core.fields import Fields, changed_fields
from qwsync.core.marks import import_mark
from qwsync.corpus.pulled import QUESTIONS, QuestionFile
from qwsync.plan.changes import CreateQuestion, QuestionChange
from qwsync.plan.likeness import Kinship, kinship
from qwsync.plan.links import KnownPosts
from qwsync.sync.clone import Clone, is_from_folder
from qwsync.sync.identity import (
    Pairing,
    Version,
    make_token,
    token_of_id,
    token_of_key,
    versions_of,
)
from qwsync.sync.store import FolderStore, QuestionBase
from qwsync.sync.subjects_file import readable_slug

_LONGEST_NAME = 48
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")


@dataclass(slots=True, eq=False)
class Slot:
    """One question. Any of its parts can be missing."""

    token: str
    site: Version | None = None
    bases: Sequence[QuestionBase] = ()
    changes: Sequence[tuple[str, QuestionChange]] = ()  # applied from a folder, by plan id
    file: QuestionFile | None = None
    spares: Sequence[QuestionFile] = ()  # untouched files that other clones' pulls wrote for it
    former_token: str = ""  # of its base, where the file has come with another id
    is_on_another_site: bool = False


def path_for(token: str, fields: Fields) -> str:
    """Only a to z, digits and hyphens come from the question, so no text can steer it."""
    folder = _name(fields.subjects[0]) if fields.subjects else "unfiled"
    if not folder or _RESERVED_ON_WINDOWS.fullmatch(folder):
        folder = f"subject-{folder}".rstrip("-")
    return f"{QUESTIONS}/{folder}/{f'{_name(fields.stem)}-{token}'.lstrip('-')}.yaml"


def _name(text: str) -> str:
    letters = unicodedata.normalize("NFKD", readable_slug(text[:200])).encode("ascii", "ignore")
    name = "-".join(re.findall("[a-z0-9]+", letters.decode().lower()))
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME + 1].rpartition("-")[0]


def as_typed(fields: Fields) -> Fields:
    if not any("%" in slug for slug in fields.subjects):
        return fields
    return replace(fields, subjects=tuple(sorted(map(readable_slug, fields.subjects))))


class Slots:
    def __init__(
        self,
        files: Iterable[QuestionFile],
        bases: dict[str, list[QuestionBase]],
        known: KnownPosts,
        store: FolderStore,
        clone: Clone,
    ) -> None:
        self._known, self._store, self._clone = known, store, clone
        self.by_token: dict[str, Slot] = {}
        self.copies: dict[QuestionFile, QuestionFile] = {}  # the original, by file with its id
        self.in_doubt: list[QuestionFile] = []  # they share an id, and none is clearly the original
        self.unreadable: list[QuestionFile] = []
        with_id, loose = defaultdict(list), []
        for file in files:
            if file.fields is None:
                self.unreadable.append(file)
            if file.id:
                with_id[token_of_id(file.id)].append(file)
            elif file.fields:
                loose.append(file)
        self._take_site(bases, with_id)
        # Whether a question's file may be among those that can't be read.
        self.may_lack_files = any(
            not file.id or token_of_id(file.id) not in self.by_token for file in self.unreadable
        )
        for token, sharing in with_id.items():
            self._take_files(self.by_token.setdefault(token, Slot(token)), sharing)
        for file in self._not_applied([*loose, *self.copies]):
            self._take_by_content(file)
        self._pair_the_rest()

    def _take_site(self, bases: dict[str, list[QuestionBase]], with_id: Container[str]) -> None:
        history = self._known.history
        # Should two bases name one post, that with a file keeps it.
        tokens = sorted(bases, key=lambda token: token not in with_id)
        recorded = [_recorded(token, bases[token][-1]) for token in tokens]
        pairing = Pairing(recorded, versions_of(self._known.bench)).by_origin(trust_guids=True)
        slots = self.by_token
        for token, version in zip(tokens, recorded, strict=True):
            slots[token] = Slot(token, pairing.pairs.get(version), bases[token])
        for site in pairing.theirs:
            taken = slots.get(site.token)
            is_anothers = taken and (taken.site or not site.is_marked)
            token = make_token(site.token, site.post_id) if is_anothers else site.token
            slots.setdefault(token, Slot(token)).site = site
        deleted = {token_of_key(key): one.post_id for key, one in history.deleted.items()}
        for token in [*slots, *deleted.keys() - slots.keys()]:
            slot = slots.get(token) or Slot(token)
            former_post = deleted.get(token) or (slot.bases[-1].post if slot.bases else 0)
            changes = history.changes_to(slot.site.post_id if slot.site else former_post)
            if changes := [one for one in changes if is_from_folder(one[1].via)]:
                slots[token], slot.changes = slot, changes

    def _take_files(self, slot: Slot, files: list[QuestionFile]) -> None:
        """Of several files with one id, only the original speaks for the question."""
        if len(files) > 1 and all(file.fields for file in files):
            spares = [file for file in files if _is_spare(file, slot)]
            rest = [file for file in files if file not in spares] or [spares.pop()]
            if len(rest) == 1 and (
                rest[0].path in _applied_paths(slot) or _is_spare(rest[0], slot)
            ):
                slot.spares, files = spares, rest
        first, *others = files if len(files) == 1 else sorted(files, key=lambda f: _rank(f, slot))
        slot.file = first
        rival = others[0] if others else None
        if rival and rival.fields != first.fields and _rank(rival, slot) == _rank(first, slot):
            slot.file = replace(first, fields=None)
        if slot.file.fields:
            self.copies |= dict.fromkeys(others, first)
        else:
            self.in_doubt += [file for file in files if file.fields]

    def _not_applied(self, files: list[QuestionFile]) -> list[QuestionFile]:
        """Give its post to each file that a plan created, and that has no id of its own yet."""
        applied = [slot for slot in self.by_token.values() if slot.changes] if files else []
        by_path = {path: slot for slot in applied for path in _applied_paths(slot)}
        left = [file for file in files if not self._claims(file, by_path.get(file.path))]
        moved = defaultdict(list)
        for slot in applied if left else ():
            last = slot.changes[-1][1]
            if not (slot.file or slot.bases) and self._clone.has_held(last.via):
                moved[last.after.stem].append(slot)
                moved[repr(last.after.choices)].append(slot)

        def claims_moved(file: QuestionFile) -> bool:
            assert file.fields
            slots = moved.get(file.fields.stem) or moved.get(repr(file.fields.choices), [])
            return len(slots) == 1 and self._claims(file, slots[0])

        return [file for file in left if not claims_moved(file)]

    def _claims(self, file: QuestionFile, slot: Slot | None) -> bool:
        if slot is None or (slot.file and (file.id or not _is_spare(slot.file, slot))):
            return False
        last = slot.changes[-1][1]
        if slot.file:
            least = Kinship.REWORDED
        elif slot.bases:
            least = Kinship.SAME
        else:
            is_in_place = file.path in _applied_paths(slot) and self._clone.has_held(last.via)
            least = Kinship.DOUBTFUL if is_in_place else Kinship.REWORDED
        if not file.fields or kinship(file.fields, last.after) < least:
            return False
        slot.spares = [*slot.spares, slot.file] if slot.file else ()
        slot.file = file
        return True

    def _take_by_content(self, file: QuestionFile) -> None:
        """The token of a new question is the same in every clone, and for every site."""
        assert file.fields
        token = make_token(file.fields.stem, file.fields.choices, file.fields.answer)
        while token in self.by_token and self.by_token[token].file:
            token = make_token(token, file.path)
        self.by_token.setdefault(token, Slot(token)).file = file

    def _pair_the_rest(self) -> None:
        """A question that is new to this site may be on it already, as after cloning."""
        slots = self.by_token
        without_file = {slot.site: slot for slot in slots.values() if slot.site and not slot.file}
        if not without_file:
            return
        elsewhere = self._store.bases_on_other_sites(
            {one.token for one in slots.values() if one.bases}
        )
        new: dict[Version, Slot] = {}
        for token, slot in slots.items():
            base = elsewhere.pop(token, None)
            slot.is_on_another_site = base is not None
            if slot.file and slot.file.fields and not (slot.site or slot.bases or slot.changes):
                version = _recorded(token, base) if base else Version(slot.file.fields, token, True)
                new[replace(version, fields=version.fields if base else slot.file.fields)] = slot
        for token, base in elsewhere.items():
            new[_recorded(token, base)] = Slot(token, is_on_another_site=True)
        # An unmarked post's token comes from its guid, so it is the same only if that is.
        shared = (one.site for one in slots.values() if one.is_on_another_site and one.site)
        kept = any(not site.is_marked for site in shared)
        pairing = Pairing(new, without_file).by_origin(trust_guids=True, guids_were_kept=kept)
        for version, site in pairing.by_text().pairs.items():
            self._join(new[version], without_file[site])

    def _join(self, new: Slot, on_site: Slot) -> None:
        """A file's own id is kept, since other sites may know the question by it."""
        if not new.file and on_site.bases:
            return
        self.by_token.pop(new.token, None)
        on_site.file, on_site.is_on_another_site = new.file, new.is_on_another_site
        if not new.file or (new.file.id and new.file not in self.copies):
            del self.by_token[on_site.token]
            on_site.former_token = on_site.token if on_site.bases else ""
            on_site.token = new.token
            self.by_token[new.token] = on_site


def _recorded(token: str, base: QuestionBase) -> Version:
    mark = import_mark(base.guid)
    token = token_of_key(mark.key) if mark else token
    return Version(base.fields, token, bool(mark), base.post, base.guid, base.created)


def _applied_paths(slot: Slot) -> set[str]:
    """Where the file was, of a question that began as one."""
    if not any(isinstance(change, CreateQuestion) for _, change in slot.changes):
        return set()
    return {change.ref.rpartition(":")[0] for _, change in slot.changes}


def _is_spare(file: QuestionFile, slot: Slot) -> bool:
    """Whether it is just as a pull wrote it, so that deleting it loses nothing."""
    return any(
        (file.path, file.blob) == (path_for(slot.token, base.fields), base.blob)
        for base in slot.bases
    )


def _rank(file: QuestionFile, slot: Slot) -> tuple[object, ...]:
    """The likeliest original comes first. One that can't be read might be it."""
    known = slot.bases[-1].fields if slot.bases else slot.site.fields if slot.site else None
    if not (file.fields and known):
        return (bool(file.fields),)
    return (
        True,
        file.path != path_for(slot.token, known),
        not file.path.endswith(f"{slot.token}.yaml"),
        -kinship(file.fields, known),
        file.path not in _applied_paths(slot),
        bool(changed_fields(file.fields, as_typed(known))),
    )
