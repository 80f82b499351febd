"""Turn the API's arguments into what the packages below take."""

from collections.abc import Iterable
from pathlib import Path

from qwsync.corpus.model import Assume, Library
from qwsync.settings.config import Config, Target

PathArg = str | Path
PathsArg = PathArg | Iterable[PathArg]
BenchArg = str | Path | Target | None


def as_target(bench: BenchArg) -> Target:
    return bench if isinstance(bench, Target) else Target(bench)


def as_paths(paths: PathsArg) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def read_library(paths: PathsArg, config: Config, assume: Assume) -> Library:
    from qwsync.corpus.library import read_paths

    return read_paths(as_paths(paths), config.corpora, assume)
