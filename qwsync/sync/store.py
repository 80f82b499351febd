"""The files of a pulled folder, and what it remembers of each site:

    .qwsync/folder.json                        the format's version
    .qwsync/sites/SITE/site.json               its address
    .qwsync/sites/SITE/questions/7f/TOKEN.json a question's post, and its base
    .qwsync/sites/SITE/subjects/TERM.json      a subject's base

A base has a file of its own, whose bytes depend on the site alone, so clones that pull never clash
over different questions. Where they pulled different states of one question, git keeps both lines,
and a field on which the lines disagree has no base.
"""

import json
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from qwsync.core.bench import same_address
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import Fields
from qwsync.core.versions import require_known_version
from qwsync.corpus.pulled import MARKER, blob_id, is_pulled, load_bytes
from qwsync.corpus.records import BadFileError
from qwsync.files import read_json_object
from qwsync.plan.changes import NO_UNKNOWN_KEYS, SubjectFields
from qwsync.plan.likeness import short_hash

FORMAT_VERSION = 1
_OWN = ".qwsync"
_PARTIAL = ".partial"
_SETTINGS = {".gitattributes": "sites/** merge=union\n", ".gitignore": f"*{_PARTIAL}\n"}
_NO_CONTENT = {".git", ".DS_Store"}
_GIT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_RESTORE = "Restore it from git."


@dataclass(frozen=True, slots=True)
class QuestionBase:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    post: int
    guid: str
    created: str
    fields: Fields  # with the status `trash` once the question is gone
    terms: tuple[int, ...]  # of the subjects, in their order; 0 for one that the site lacks
    plans: tuple[str, ...]  # the folder's applied plans that it takes in
    # The `blob_id` of the file that a pull writes for these fields, which then needs no parsing.
    blob: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class SubjectBase:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    term: int
    fields: SubjectFields | None  # None once the subject is gone
    plans: tuple[str, ...]


_Line = TypeVar("_Line", QuestionBase, SubjectBase)
_ADAPTERS: dict[type, TypeAdapter[Any]] = {
    one: TypeAdapter(one) for one in (QuestionBase, SubjectBase)
}


def require_pullable(folder: Path) -> None:
    """What a pull leaves when it is killed at its very start counts as empty."""
    if is_pulled(folder) or not os.path.lexists(folder):
        return
    if not folder.is_dir():
        raise QwsyncError(f"{folder} is not a folder. Name a new or empty one to pull into.")
    names = {one.name for one in folder.iterdir()} - _NO_CONTENT
    if _OWN in names and all(one.name.endswith(_PARTIAL) for one in (folder / _OWN).iterdir()):
        names.remove(_OWN)
    if names:
        raise QwsyncError(
            f"{folder} holds files, and is not a folder that `pull` made: it has no {MARKER}. "
            "Nothing was written. Name a new or empty folder."
        )


class FolderStore:
    def __init__(self, folder: Path, home_url: str, moved: Mapping[str, str]) -> None:
        self.folder, self._home_url = folder, home_url
        self._made: set[str] = set()
        if is_pulled(folder):
            marker = read_json_object(folder / MARKER, _RESTORE)
            require_known_version(
                marker.get("format_version"), FORMAT_VERSION, str(folder / MARKER)
            )
        homes = {
            path.parent.relative_to(folder).as_posix(): str(
                read_json_object(path, _RESTORE).get("home")
            )
            for path in sorted(folder.glob(f"{_OWN}/sites/*/site.json"))
        }
        known = [site for site, home in homes.items() if same_address(home, home_url, moved)]
        words = re.findall("[a-z0-9]+", home_url.lower().partition("//")[2])
        name = f"{'-'.join(words)[:40]}-{short_hash(home_url)[:6]}"
        self._site = known[0] if known else f"{_OWN}/sites/{name}"
        self._others = [site for site in homes if site != self._site]
        self.site_folder = folder / self._site

    def base_path(self, token: str) -> str:
        return f"{self._site}/questions/{token[:2]}/{token}.json"

    def subject_path(self, term: int) -> str:
        return f"{self._site}/subjects/{term}.json"

    def question_bases(self) -> dict[str, list[QuestionBase]]:
        """By token."""
        return dict(self._read(f"{self._site}/questions", QuestionBase))

    def bases_on_other_sites(self, but: Container[str]) -> dict[str, QuestionBase]:
        sites = (self._read(f"{site}/questions", QuestionBase, but) for site in self._others)
        return {token: lines[-1] for bases in sites for token, lines in bases}

    def subject_bases(self) -> list[list[SubjectBase]]:
        return [lines for _, lines in self._read(f"{self._site}/subjects", SubjectBase)]

    def _read(
        self, path: str, kind: type[_Line], but: Container[str] = ()
    ) -> Iterator[tuple[str, list[_Line]]]:
        parse = _ADAPTERS[kind].validate_json
        for parent, folders, names in os.walk(self.folder / path):
            folders.sort()
            for name, _, ending in sorted(name.partition(".") for name in names):
                if ending != "json" or name in but:
                    continue
                location = f"{parent}/{name}.json"
                try:
                    texts = load_bytes(location).strip().splitlines() or [b""]
                    yield name, [parse(one) for one in texts if not one.startswith(_GIT_MARKERS)]
                except (BadFileError, ValidationError):
                    raise QwsyncError(
                        f"{location} is damaged. {_RESTORE} Or delete it, and settle any "
                        "difference between the site and the files as a conflict."
                    ) from None

    def start(self) -> None:
        """Make the folder one that has been pulled from this site."""
        for partial in self.folder.glob(f"{_OWN}/*{_PARTIAL}"):
            partial.unlink(missing_ok=True)
        files = {MARKER: json.dumps({"format_version": FORMAT_VERSION}) + "\n"}
        files |= {f"{_OWN}/{name}": text for name, text in _SETTINGS.items()}
        files[f"{self._site}/site.json"] = json.dumps({"home": self._home_url}) + "\n"
        for path, text in files.items():
            if not (self.folder / path).exists():
                self.write(path, text.encode())

    def require_unchanged(self, path: str, blob: str) -> bytes:
        """The bytes of a file that is about to be replaced. `blob` is "" if it was absent."""
        try:
            data = load_bytes(self.folder / path)
        except BadFileError:
            data = b""
        if blob != (blob_id(data) if data else ""):
            raise QwsyncError(f"{self.folder / path} was saved during the pull. Pull again.")
        return data

    def write_base(self, path: str, lines: Iterable[_Line]) -> None:
        self.write(path, b"".join(_ADAPTERS[type(one)].dump_json(one) + b"\n" for one in lines))

    def write(self, path: str, data: bytes) -> None:
        """Whole or not at all. Like git, it doesn't wait for the disk, which would take minutes."""
        partial = f"{self.folder}/{_OWN}/{os.getpid()}{_PARTIAL}"
        try:
            self._make_folder(path.rpartition("/")[0])
            with open(partial, "wb") as file:  # noqa: PTH123 - a Path costs as much again
                file.write(data)
            os.replace(partial, f"{self.folder}/{path}")  # noqa: PTH105
        except OSError as error:
            raise QwsyncError(f"Cannot write {self.folder / path}: {error.strerror}.") from None

    def _make_folder(self, path: str) -> None:
        if path not in self._made:
            location = self.folder / path
            if location.resolve() != self.folder.resolve() / path:
                raise QwsyncError(f"{location} is behind a link. Put a real folder in its place.")
            location.mkdir(parents=True, exist_ok=True)
            self._made.add(path)

    def delete(self, path: str) -> None:
        try:
            (self.folder / path).unlink(missing_ok=True)
        except OSError as error:
            raise QwsyncError(f"Cannot delete {self.folder / path}: {error.strerror}.") from None
