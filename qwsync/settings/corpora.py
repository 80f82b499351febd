"""`[corpora]` in qwsync.toml."""

from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Literal

from qwsync.core.assumptions import Settings

KeyReading = Literal["label", "text", "from_0", "from_1"]


class Pinned(Settings):
    """Where some files keep each field, by heading or JSON path. The rest is detected."""

    stem: str | None = None
    choices: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    key: str | None = None
    key_reading: KeyReading | None = None
    type: str | None = None
    explanation: str | None = None
    lang: str | None = None
    difficulty: str | None = None
    subjects: str | None = None
    source: str | None = None
    id: str | None = None
    passage: str | None = None
    grade: str | None = None
    standard: str | None = None
    choice_explanations: tuple[str, ...] = ()


class CorporaSettings(Settings):
    exclude: tuple[str, ...] = ()
    mapping: dict[str, Pinned] = {}  # noqa: RUF012 - pydantic copies defaults

    def excludes(self, path: str) -> bool:
        return any(_matches(path, glob) for glob in self.exclude)

    def pinned(self, path: str) -> Pinned:
        """The mapping of the first glob that matches."""
        return next((pin for glob, pin in self.mapping.items() if _matches(path, glob)), Pinned())


def _matches(path: str, glob: str) -> bool:
    """A glob may start at any folder of the path, and `*` crosses folders."""
    parts = PurePosixPath(path).parts
    glob = glob.removeprefix("./").removeprefix("**/").rstrip("/")
    return path == glob or any(
        fnmatchcase("/".join(parts[start:]), pattern)
        for start in range(len(parts))
        for pattern in (glob, glob.replace("/**/", "/"))
    )
