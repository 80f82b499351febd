"""Turn the API's arguments into what the packages below take."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from qwsync.config import BenchSettings, Config, Target
from qwsync.core.bench import Bench
from qwsync.core.report import Results
from qwsync.corpus.model import Assume, Library
from qwsync.pages.render import render
from qwsync.screens.material import Material

if TYPE_CHECKING:
    from qwsync.api._where import Where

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


def as_texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def load_for_query(
    source: BenchSettings, config: Config, where: "Where | None", *, details: bool = False
) -> Bench:
    """The bench as any query needs it. `details` adds what a plan needs."""
    from qwsync.bench.load import load_bench

    if where:
        return where.load_bench(source, details)
    return load_bench(source, config, details=details)


def read_library(paths: PathsArg, config: Config, assume: Assume) -> Library:
    from qwsync.corpus.library import read_paths

    return read_paths(as_paths(paths), config.corpora, assume)


def read_material(
    paths: PathsArg,
    bench: BenchArg,
    config: Config,
    assume: Assume,
    results: Results,
    where: "Where | None" = None,
) -> tuple[Library | None, Bench | None]:
    """The files, and a bench that is given. The default bench stands in only when no path is.

    What could not be read is added to the findings.
    """
    files, target = as_paths(paths), as_target(bench)
    library, site = None, None
    if files:
        library = read_library(files, config, assume)
        results.findings += library.findings
    if not files or target != Target():
        source = config.bench(target)
        site = load_for_query(source, config, where)
        results.findings += site.origin.findings
    return library, site


def read_for_screen(
    paths: PathsArg,
    bench: BenchArg,
    query: str | None,
    config: Config,
    assume: Assume,
    results: Results,
) -> Material:
    if query is None:
        library, site = read_material(paths, bench, config, assume, results)
        return Material(library, list(map(site.question, site.scanned)) if site else None)
    from qwsync.api._where import Where

    where = Where(query, config, assume)
    library, site = read_material(paths, bench, config, assume, results, where)
    material = where.material(site, library)
    results.findings += where.findings
    return material
