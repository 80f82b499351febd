"""Lay out the sample bench, its config and its question files in a folder."""

import shutil
from importlib.resources import as_file, files
from pathlib import Path

from qwsync.bench.snapshot import write_snapshot
from qwsync.config import FILE_NAME, BenchSettings, starter_config
from qwsync.core.errors import QwsyncError
from qwsync.demo.site import sample_rows
from qwsync.files import write_text

CORPORA = "corpora"
MACHINE_WRITTEN = "machine-written.csv"
TRANSLATIONS = "translations.csv"
_MARKER = ".qwsync-demo"


def lay_out(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise QwsyncError(f"{folder} holds files that the demo did not write. Run it elsewhere.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    with as_file(files(__package__)) as package:
        shutil.copytree(
            package / CORPORA, folder / CORPORA, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        for name in (MACHINE_WRITTEN, TRANSLATIONS):
            shutil.copyfile(package / name, folder / name)
    snapshot = folder / "site.sqlite"
    write_snapshot(sample_rows(), snapshot)
    bench = BenchSettings(file=Path(snapshot.name))
    write_text(folder / FILE_NAME, starter_config(bench, Path()))
