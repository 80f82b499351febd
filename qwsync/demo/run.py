"""Lay out the sample in a folder, and write the pages."""

import shutil
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

from qwsync.audit.report import AuditReport
from qwsync.audit.run import Scope, run_audit
from qwsync.bench.load import load_bench
from qwsync.bench.snapshot import write_snapshot
from qwsync.core.capacity import ANY_TYPE, PROGRESSIVE
from qwsync.core.errors import QwsyncError
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume
from qwsync.demo.site import sample_rows
from qwsync.pages.render import render
from qwsync.settings.config import FILE_NAME, BenchSettings, Target, load_config
from qwsync.settings.decisions import Decisions
from qwsync.settings.starter import starter_config
from qwsync.storage.atomic import write_text

_MARKER = ".qwsync-demo"


@dataclass(frozen=True)
class DemoRun:
    folder: Path
    audit: AuditReport
    pages: dict[Path, str]  # each page, and what it is


def run_demo(folder: Path) -> DemoRun:
    _lay_out(folder)
    config = load_config(folder / FILE_NAME)
    bench = load_bench(config.bench(Target()), config)
    library = read_paths([folder / "corpora"], config.corpora, Assume())
    request = config.request(None, None, PROGRESSIVE, ANY_TYPE)
    audit = run_audit(
        bench, library, request, config, Scope(), Decisions(), "qwsync audit corpora --format md"
    )

    pages = {}
    for name, report, what in (("audit.md", audit, "the audit page"),):
        write_text(folder / name, render(report, name.rpartition(".")[2]))
        pages[folder / name] = what
    return DemoRun(folder, audit, pages)


def _lay_out(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise QwsyncError(f"{folder} holds files that the demo did not write. Run it elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    with as_file(files(__package__)) as package:
        shutil.copytree(
            package / "corpora",
            folder / "corpora",
            dirs_exist_ok=True,
            copy_function=shutil.copyfile,
        )
    snapshot = folder / "site.sqlite"
    write_snapshot(sample_rows(), snapshot)
    bench = BenchSettings(file=Path(snapshot.name))
    write_text(folder / FILE_NAME, starter_config(bench, Path()))
