"""Turn the API's arguments into what the packages below take."""

import re
from collections.abc import Iterable
from pathlib import Path

from qwsync.config import Config, Target
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.model import Assume, Library
from qwsync.pages.render import render
from qwsync.screens.material import Material

__all__ = ["Target", "render"]

PathArg = str | Path
PathsArg = PathArg | Iterable[PathArg]
BenchArg = str | Path | Target | None
# A pasted password can hold any character, so it runs to the last @.
_URL_PASSWORD = re.compile(r"(://[^:/]*):.*@", re.DOTALL)


def without_password(url: str) -> str:
    return _URL_PASSWORD.sub(r"\1@", url)


def as_target(bench: BenchArg) -> Target:
    return bench if isinstance(bench, Target) else Target(bench)


def as_paths(paths: PathsArg) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def read_library(paths: PathsArg, config: Config, assume: Assume) -> Library:
    from qwsync.corpus.library import read_paths

    return read_paths(as_paths(paths), config.corpora, assume)


def read_for_screen(
    paths: PathsArg, bench: BenchArg, config: Config, assume: Assume, results: Results
) -> Material:
    """The files, and a bench that is given. The default bench stands in only when no path is.

    What could not be read is added to the findings.
    """
    files, target = as_paths(paths), as_target(bench)
    library, on_bench = None, None
    if files:
        library = read_library(files, config, assume)
        results.findings += library.findings
    if not files or target != Target():
        from qwsync.bench.load import load_bench

        site = load_bench(config.bench(target), config)
        results.findings += site.origin.findings
        on_bench = list(map(site.question, site.scanned))
    return Material(library, on_bench)


def questions_to_screen(
    paths: PathsArg, bench: BenchArg, config: Config, assume: Assume, results: Results
) -> list[Question]:
    return read_for_screen(paths, bench, config, assume, results).questions()
