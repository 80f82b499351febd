"""Reading a bench and question files, and reporting on them."""

from pathlib import Path

from pydantic import Field

from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    read_library,
)
from qwsync.audit.duplicates import DupesReport, run_dupes
from qwsync.audit.inventory import InventoryReport
from qwsync.audit.sections import run_inventory
from qwsync.bench.load import load_bench, read_rows
from qwsync.bench.snapshot import is_snapshot, write_snapshot
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Report, Results, Value
from qwsync.corpus.model import Assume, Library, Skipped
from qwsync.decisions import FILE_NAME, load_decisions
from qwsync.files import require_replaceable
from qwsync.match.embeddings import embedder

__all__ = ["dupes", "inventory", "read", "snapshot"]


def inventory(
    paths: PathsArg,
    *,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> InventoryReport:
    """List the corpora under `paths`, with their overlap with each other and with any bench."""
    settings = load_config(config)
    source = settings.optional_bench(as_target(bench))
    library = read_library(paths, settings, Assume(assume_lang, assume_difficulty))
    return run_inventory(library, load_bench(source, settings) if source else None, settings)


def snapshot(bench: BenchArg, output: PathArg, *, config: PathArg | None = None) -> list[Finding]:
    """Save a bench's question data to a SQLite file, and return any doubts about the source.

    An earlier snapshot at `output` is replaced; any other file is left alone.
    """
    settings = load_config(config)
    source = settings.bench(as_target(bench))
    path = Path(output)
    require_replaceable(path, "a snapshot", is_snapshot, source.file)
    rows = read_rows(source, settings, details=True)
    write_snapshot(rows, path)
    return rows.origin.findings


class ReadQuestion(Value):
    ref: str
    type: str | None
    stem: str
    choices: tuple[str, ...]
    correct_idx: int | None
    explanation: str | None
    lang: str | None
    difficulty: str | None
    subjects: tuple[str, ...]


class ReadReport(Report):
    command: str = "read"
    questions: list[ReadQuestion]
    mappings: dict[str, dict[str, str]] = Field(exclude=True)  # by path
    skipped: list[Skipped] = Field(exclude=True)


def read(
    path: PathArg,
    *,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> ReadReport:
    """List the questions of a file or folder. Records that give none are in the findings."""
    library = read_library(path, load_config(config), Assume(assume_lang, assume_difficulty))
    questions = [
        ReadQuestion.model_validate(question, from_attributes=True)
        for corpus in library.corpora
        for question in corpus.questions
    ]
    results = Results(findings=library.findings)
    records = [corpus.records for corpus in library.corpora]
    results.measure("read.records", sum(records) + sum(file.records for file in library.skipped))
    results.measure("read.questions", len(questions))
    mappings = {corpus.path: corpus.mapping for corpus in library.corpora}
    return ReadReport.of(results, questions=questions, mappings=mappings, skipped=library.skipped)


def dupes(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    embed: bool | None = None,
    config: PathArg | None = None,
) -> DupesReport:
    """Find related questions within and between the corpora under `paths` and any bench."""
    settings = load_config(config)
    files, source = as_paths(paths), settings.optional_bench(as_target(bench))
    if not files and source is None:
        raise QwsyncError("Nothing to compare. Give question files, --bench or --wp.")
    decisions, model = load_decisions(settings.folder), embedder(settings, embed)
    assume = Assume(assume_lang, assume_difficulty)
    library = read_library(files, settings, assume) if files else Library()
    site = load_bench(source, settings) if source else None
    return run_dupes(library, site, decisions, str(settings.folder / FILE_NAME), model)
