"""Reading a bench and question files, and reporting on them."""

import shlex
from pathlib import Path

from pydantic import Field

from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    read_library,
    without_password,
)
from qwsync.audit.baseline import load_baseline, record_keys, require_same_site, with_deltas
from qwsync.audit.dupes import DupesReport, run_dupes
from qwsync.audit.inventory import InventoryReport
from qwsync.audit.report import AuditReport
from qwsync.audit.sections import Scope, run_audit, run_inventory
from qwsync.bench.load import load_bench, read_rows
from qwsync.bench.snapshot import is_snapshot, write_snapshot
from qwsync.config import Config, Target, load_config
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Report, Results, Value
from qwsync.corpus.model import Assume, Library, Skipped
from qwsync.decisions import FILE_NAME, load_decisions
from qwsync.files import require_replaceable
from qwsync.wordpress.process import redact

__all__ = ["audit", "dupes", "inventory", "read", "snapshot"]


def audit(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    near: bool = True,
    plugin_checks: bool = True,
    screens: bool = False,
    baseline: PathArg | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> AuditReport:
    """Audit a bench, and compare the corpora under `paths` with it. Nothing is written.

    With `baseline`, an earlier JSON report, the result has `deltas` and fails only on new findings.
    """
    earlier = None if baseline is None else load_baseline(Path(baseline))
    settings = load_config(config)
    request = settings.request(lang, count, difficulty, type)
    target, files, assume = (
        as_target(bench),
        as_paths(paths),
        Assume(assume_lang, assume_difficulty),
    )
    source = settings.bench(target)
    decisions = load_decisions(settings.folder)
    library = read_library(files, settings, assume) if files else None
    site = load_bench(source, settings, ask_plugin=request if plugin_checks else None)
    switches = {
        "--no-near": not near,
        "--no-plugin-checks": not plugin_checks,
        "--screens": screens,
    }
    command_line = _audit_command_line(files, target, request, assume, settings, switches, baseline)
    report = run_audit(
        site, library, request, settings, Scope(near, screens), decisions, command_line
    )
    if library is not None:
        report = report.model_copy(update={"record_keys": record_keys(library, report.findings)})
    if earlier is None:
        return report
    advice = "Make a baseline from this bench, with --format json."
    require_same_site(earlier.method.home_url, report.method.home_url, str(baseline), advice)
    return with_deltas(report, earlier)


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


def _audit_command_line(
    paths: list[Path],
    target: Target,
    request: Request,
    assume: Assume,
    config: Config,
    switches: dict[str, bool],
    baseline: Path | str | None = None,
) -> str:
    """The command that repeats an audit, for its page. It holds no secret."""
    bench = target.bench or (None if target.wp else config.default_bench)
    flags: dict[str, object] = {
        "--bench": bench and without_password(str(bench)),
        "--wp": target.wp and redact(target.wp),
        "--ssh": target.ssh and redact(target.ssh),
        "--prefix": target.prefix,
        "--assume-lang": assume.lang,
        "--assume-difficulty": assume.difficulty,
        "--baseline": baseline,
    }
    usual = Request(config.plugin.default_lang, config.plugin.default_count)
    for name, value in vars(request).items():
        if value != getattr(usual, name):
            flags[f"--{name}"] = value
    words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
    words += [switch for switch, is_on in switches.items() if is_on]
    return shlex.join(["qwsync", "audit", *map(str, paths), *words, "--format", "md"])


def snapshot(bench: BenchArg, output: PathArg, *, config: PathArg | None = None) -> list[Finding]:
    """Save a bench's question data to a SQLite file, and return any doubts about the source.

    An earlier snapshot at `output` is replaced; any other file is left alone.
    """
    settings = load_config(config)
    source = settings.bench(as_target(bench))
    path = Path(output)
    require_replaceable(path, "a snapshot", is_snapshot, source.file)
    rows = read_rows(source, settings)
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
    site = load_bench(source, settings) if source else None
    return run_dupes(library, site, decisions, str(settings.folder / FILE_NAME))
