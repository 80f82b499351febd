"""The status folder on disk, and the marks by which qwsync knows its own pages.

A killed run must leave every page whole. So a run writes all its files to a staging folder, and
then moves them into place, the history first. The next run discards the staged files if the history
had not moved yet, and otherwise finishes moving them.
"""

import itertools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from qwsync.audit.same_findings import digest
from qwsync.core.errors import QwsyncError
from qwsync.files import write_text

_SIGNATURE = re.compile(r"^\ufeff?(<!-- qwsync status(?:, checksum (\w+))? -->)", re.MULTILINE)
_BEGIN, _END = "<!-- notes:begin -->", "<!-- notes:end -->"
_NOTES = re.compile(f"{_BEGIN}((?:(?!{_BEGIN}).)*?){_END}", re.DOTALL)
_TIME = re.compile(r"Checked at [\d :-]+ UTC")
_BANNER = "> **Superseded** by "


def is_signed(page: str) -> bool:
    return _SIGNATURE.search(page) is not None


def signed(page: str) -> str:
    return f"<!-- qwsync status -->\n{page}"


def superseded(page: str, by: str) -> str:
    """The page under a banner. One that has a banner, or is not ours, stays as it is."""
    signature = _SIGNATURE.search(page)
    if signature is None or _BANNER in page[: signature.start()]:
        return page
    banner = f"{_BANNER}[{by.removesuffix('.md')}]({by}). This page is kept as it was observed.\n\n"
    return page[: signature.start(1)] + banner + page[signature.start(1) :]


def notes_of(page: str) -> str:
    return "".join(_NOTES.findall(page))


def with_notes(page: str, notes: str) -> str:
    """Sign a page that has empty note markers, and put the notes between them."""
    signature = f"<!-- qwsync status, checksum {_checksum(page)} -->\n"
    if notes:
        page = _NOTES.sub(lambda _: _BEGIN + notes + _END, page, count=1)
    return signature + page


def is_edited_outside_notes(page: str) -> bool:
    signature = _SIGNATURE.match(page)
    return signature is None or signature[2] != _checksum(page[signature.end() :])


def _checksum(page: str) -> str:
    """Ignores white space, which editors and git change, and the time, which each run changes."""
    return digest(_TIME.sub("", _NOTES.sub(_BEGIN + _END, page)))


LOCK_WAIT_SECONDS = 300
_HISTORY = "history.json"
# Beside the config: the status folders that are not, so that `audit` finds their ids too.
_FOLDERS_ELSEWHERE = ".qwsync-status-folders"


@dataclass
class FolderUpdate:
    """Texts by file name, in the order in which they are to appear."""

    history: str
    page: str | None  # a new dated page, which is unreported until the run ends
    added: dict[str, str] = field(default_factory=dict)
    replaced: dict[str, str] = field(default_factory=dict)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._private = path / ".qwsync"
        self.history_path = self._private / _HISTORY
        # The lock and unfinished files, which git must ignore.
        self._local = self._private / "local"
        self._staging = self._local / "staging"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One run at a time. Any failure of the disk becomes a message about the folder."""
        from filelock import FileLock, Timeout  # an audit, which only reads here, starts sooner

        try:
            self._local.mkdir(parents=True, exist_ok=True)
            with FileLock(self._local / "lock", timeout=LOCK_WAIT_SECONDS):
                if not _read(self._local / ".gitignore"):
                    _write(self._local / ".gitignore", "*\n")
                self._recover()
                yield
        except Timeout:
            raise QwsyncError(
                f"Another qwsync status has held {self.path} for {LOCK_WAIT_SECONDS} seconds. "
                "Run again when it has ended."
            ) from None
        except OSError as error:
            raise QwsyncError(
                f"Cannot write the status folder {self.path}: {error.strerror or error}. "
                "Its pages are whole; mend that and run again."
            ) from None

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path / name)

    def read(self, name: str) -> str | None:
        """None for anything but a plain file."""
        return _read(self.path / name)

    def free_stem(self, stem: str, *suffixes: str, taken: frozenset[str] = frozenset()) -> str:
        """`stem`, else `stem_2` and so on, which sort after it."""
        return next(
            candidate
            for candidate in numbered(stem)
            if not any(candidate + end in taken or self.has(candidate + end) for end in suffixes)
        )

    def commit(self, changes: FolderUpdate) -> None:
        try:
            self._stage(changes)
        except OSError:
            self._discard()
            raise
        if changes.history == _read(self.history_path):
            (self._staging / _HISTORY).unlink()
        else:
            (self._staging / _HISTORY).replace(self.history_path)
        for kind, names in (("added", changes.added), ("replaced", changes.replaced)):
            for name in names:
                (self._staging / kind / name).replace(self.path / name)
        self._discard()

    def _stage(self, changes: FolderUpdate) -> None:
        self._staging.mkdir()
        _write(self._staging / _HISTORY, changes.history)
        for kind, texts in (("added", changes.added), ("replaced", changes.replaced)):
            (self._staging / kind).mkdir()
            for name, text in texts.items():
                _write(self._staging / kind / name, text)
        for name in filter(self.has, changes.replaced):
            shutil.copymode(self.path / name, self._staging / "replaced" / name)
        if changes.page:
            (self._local / f"{changes.page}.unreported").touch()

    def _recover(self) -> None:
        """Finish a killed run's new pages. Drop its replacements, which could undo an edit."""
        if not (self._staging / _HISTORY).exists():
            for staged in sorted(self._staging.glob("added/*")):
                if not self.has(staged.name):
                    staged.replace(self.path / staged.name)
        self._discard()

    def _discard(self) -> None:
        # The staged history goes last: while it is there, the rest counts as uncommitted.
        for part in (self._staging / "added", self._staging):
            if part.exists():
                shutil.rmtree(part)

    def is_unreported(self, page: str) -> bool:
        return (self._local / f"{page}.unreported").exists()

    def mark_all_reported(self) -> None:
        for mark in self._local.glob("*.unreported"):
            mark.unlink()

    def queue_message(self, page: str, text: str) -> None:
        write_text(self._local / f"{page}.unsent", text)

    def unsent_messages(self) -> list[Path]:
        """Oldest first. Delete each once the webhook has taken it."""
        unsent = self._local.glob("*.unsent")
        return sorted(unsent, key=lambda path: [int(n) for n in re.findall(r"\d+", path.name)])


def status_folders(config_folder: Path) -> list[Folder]:
    nearby = (path.parent for depth in ("", "*/") for path in config_folder.glob(f"{depth}.qwsync"))
    elsewhere = (_read(config_folder / _FOLDERS_ELSEWHERE) or "").splitlines()
    return [Folder(path) for path in (*nearby, *(config_folder / line for line in elsewhere))]


def make_findable(folder: Path, config_folder: Path) -> None:
    """List the folder beside the config, unless `status_folders` finds it already."""
    if folder.resolve() not in (one.path.resolve() for one in status_folders(config_folder)):
        line = os.path.relpath(folder.resolve(), config_folder.resolve())
        listing = config_folder / _FOLDERS_ELSEWHERE
        write_text(listing, f"{_read(listing) or ''}{line}\n")


def numbered(stem: str) -> Iterator[str]:
    return itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))


# With surrogateescape, an operator's notes come back byte for byte in any encoding.
def _read(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    return path.read_bytes().decode(errors="surrogateescape")


def _write(path: Path, text: str) -> None:
    with path.open("wb") as file:
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        os.fsync(file.fileno())
