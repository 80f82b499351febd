"""`snapshot`."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target
from qwsync.bench.load import read_rows
from qwsync.bench.snapshot import is_snapshot, write_snapshot
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding


def snapshot(bench: BenchArg, output: PathArg, *, config: PathArg | None = None) -> list[Finding]:
    """Save a bench's question data to a SQLite file, and return any doubts about the source.

    An earlier snapshot at `output` is replaced; any other file is left alone.
    """
    settings = load_config(config)
    source = settings.bench(as_target(bench))
    path = Path(output)
    _require_replaceable(path, source.file)
    rows = read_rows(source, settings)
    write_snapshot(rows, path)
    return rows.origin.findings


def _require_replaceable(path: Path, source: Path | None) -> None:
    if not path.parent.is_dir():
        raise QwsyncError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not path.exists():
        return
    if source is not None and source.exists() and path.samefile(source):
        raise QwsyncError(f"{path} is the bench being read. Give -o another file.")
    # An empty file, as mktemp makes, holds nothing to lose.
    if not path.is_file() or (path.stat().st_size and not is_snapshot(path)):
        raise QwsyncError(f"{path} exists and is not a snapshot. Give -o another file.")
