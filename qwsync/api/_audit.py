"""`audit` and `inventory`."""

from pathlib import Path

from qwsync.api._command_line import audit_command_line
from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target, read_library
from qwsync.audit.baseline import load_baseline, record_keys, require_same_site, with_deltas
from qwsync.audit.inventory import InventoryReport
from qwsync.audit.report import AuditReport
from qwsync.audit.sections import Scope, run_audit, run_inventory
from qwsync.bench.load import load_bench
from qwsync.config import load_config
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions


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
    command_line = audit_command_line(files, target, request, assume, settings, switches, baseline)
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
