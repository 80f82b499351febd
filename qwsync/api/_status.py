"""`status`."""

import os
from functools import partial
from pathlib import Path

from qwsync.api._audit import audit
from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target
from qwsync.core.errors import QwsyncError
from qwsync.settings.config import Config, load_config
from qwsync.settings.decisions import load_decisions
from qwsync.status.notify import URL_VARIABLE
from qwsync.status.report import StatusReport
from qwsync.status.run import run_status


def status(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    dir: PathArg,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    near: bool = True,
    plugin_checks: bool = True,
    screens: bool = False,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> StatusReport:
    """Audit a bench, and bring the pages in `dir` up to date. The report fails on new findings."""
    settings, files, folder = load_config(config), as_paths(paths), Path(dir)
    # Mistakes in the command are refused before the folder is made.
    settings.bench(as_target(bench))
    settings.request(lang, count, difficulty, type)
    _require_outside_corpora(folder, files, settings)
    run_audit = partial(
        audit,
        files,
        bench=bench,
        lang=lang,
        count=count,
        difficulty=difficulty,
        type=type,
        near=near,
        plugin_checks=plugin_checks,
        screens=screens,
        assume_lang=assume_lang,
        assume_difficulty=assume_difficulty,
        config=config,
    )
    notes = load_decisions(settings.folder).recommendations
    return run_status(folder, run_audit, notes, os.environ.get(URL_VARIABLE))


def _require_outside_corpora(folder: Path, paths: list[Path], settings: Config) -> None:
    """Else each run would read the pages of the one before as question files."""
    for path in paths:
        if not folder.resolve().is_relative_to(path.resolve()):
            continue
        inside = folder.resolve().relative_to(path.resolve())
        steps = [inside, *inside.parents][:-1]
        if not any(
            s.name.startswith(".") or settings.corpora.excludes(s.as_posix()) for s in steps
        ):
            exclude = f', or add "{inside.as_posix()}" to corpora.exclude' if steps else ""
            raise QwsyncError(
                f"--dir {folder} is in {path}, which is read for questions. "
                f"Keep the pages elsewhere{exclude}."
            )
