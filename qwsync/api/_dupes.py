"""`dupes`."""

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target, read_library
from qwsync.audit.dupes import DupesReport, run_dupes
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.corpus.model import Assume, Library
from qwsync.decisions import FILE_NAME, load_decisions


def dupes(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> DupesReport:
    """Find related questions within and between the corpora under `paths` and any bench."""
    settings = load_config(config)
    files, source = as_paths(paths), settings.optional_bench(as_target(bench))
    if not files and source is None:
        raise QwsyncError("Nothing to compare. Give question files, --bench or --wp.")
    decisions = load_decisions(settings.folder)
    assume = Assume(assume_lang, assume_difficulty)
    library = read_library(files, settings, assume) if files else Library()
    site = None
    if source is not None:
        from qwsync.bench.load import load_bench

        site = load_bench(source, settings)
    return run_dupes(library, site, decisions, str(settings.folder / FILE_NAME))
