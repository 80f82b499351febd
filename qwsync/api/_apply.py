"""Writing to a site: `apply` and `rollback`, and the `log` of what was written."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target
from qwsync.apply.job import Confirm, Job
from qwsync.apply.log import LogReport, log_of
from qwsync.apply.report import WriteReport
from qwsync.apply.writer import ShowProgress
from qwsync.bench.load import load_bench
from qwsync.config import load_config

__all__ = ["apply", "log", "rollback"]


def apply(
    plan: PathArg,
    *,
    confirm: bool | Confirm,
    bench: BenchArg = None,
    force: bool = False,
    progress: ShowProgress | None = None,
    config: PathArg | None = None,
) -> WriteReport:
    """Write a plan to its site, or finish writing it, and verify the result.

    `plan` is a plan file, or the id of a plan in the site's `log`.
    Nothing is written unless `confirm` is True, or a function that returns True for the Preview
    that it is given. `progress` gets the number of changes dealt with, and their total.
    """
    settings = load_config(config)
    job = Job("apply", Path(plan), settings.bench(as_target(bench)), settings, progress, force)
    return job.run(_as_function(confirm))


def rollback(
    plan: PathArg,
    *,
    confirm: bool | Confirm,
    bench: BenchArg = None,
    progress: ShowProgress | None = None,
    config: PathArg | None = None,
) -> WriteReport:
    """Undo a plan, whole or half applied, but for what was edited since. Arguments as `apply`."""
    settings = load_config(config)
    job = Job("rollback", Path(plan), settings.bench(as_target(bench)), settings, progress)
    return job.run(_as_function(confirm))


def log(bench: BenchArg = None, *, config: PathArg | None = None) -> LogReport:
    """The plans that were applied to a site, newest first, as the site itself records them."""
    settings = load_config(config)
    return log_of(load_bench(settings.bench(as_target(bench)), settings, details=True))


def _as_function(confirm: bool | Confirm) -> Confirm:
    return confirm if callable(confirm) else lambda _: confirm
