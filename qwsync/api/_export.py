"""`export` and `decide`."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target
from qwsync.bench.load import load_bench
from qwsync.config import Target, load_config
from qwsync.core.errors import QwsyncError
from qwsync.export.decisions import store
from qwsync.export.earlier import keeping_earlier
from qwsync.export.report import DecideReport, ExportReport
from qwsync.export.run import export_bench, export_plan
from qwsync.export.target import form_of, require_replaceable
from qwsync.export.verdicts import read_verdicts
from qwsync.plan.file import read_plan


def export(
    plan: PathArg | None = None,
    *,
    output: PathArg,
    bench: BenchArg = None,
    as_: str | None = None,
    config: PathArg | None = None,
) -> ExportReport:
    """Write a plan's review sheet or its new questions, or else a bench, to `output`.

    `as_` names the format, where the ending of `output` does not.
    """
    settings, file, target = load_config(config), Path(output), as_target(bench)
    form = form_of(file, as_, of_plan=plan is not None)
    if plan is None:
        source = settings.bench(target)
        require_replaceable(file, source.file)
        site = load_bench(source, settings)
        return keeping_earlier(file, lambda: export_bench(site, form, file, settings.plugin))
    if target != Target():
        raise QwsyncError("Give either a plan or a bench to export, not both.")
    require_replaceable(file, Path(plan))
    planned = read_plan(Path(plan))
    return keeping_earlier(file, lambda: export_plan(planned, form, file, settings.plugin))


def decide(sheet: PathArg, *, config: PathArg | None = None) -> DecideReport:
    """Store a review sheet's verdicts in decisions.toml: all of them, or none."""
    settings = load_config(config)
    return store(read_verdicts(Path(sheet)), settings.folder)
