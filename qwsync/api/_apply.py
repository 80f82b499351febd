"""Writing to a site: `apply` and `rollback`, and the `log` of what was written."""

from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target
from qwsync.apply.report import WriteReport
from qwsync.apply.run import Confirm, Job
from qwsync.apply.writer import Progress
from qwsync.config import load_config

__all__ = ["apply", "rollback"]


def apply(
    plan: PathArg,
    *,
    confirm: bool | Confirm,
    bench: BenchArg = None,
    force: bool = False,
    progress: Progress | None = None,
    config: PathArg | None = None,
) -> WriteReport:
    """Write a plan to its site, or finish writing it, and verify the result.

    Nothing is written unless `confirm` is True, or a function that returns True for the Preview
    that it is given. `progress` gets the number of questions dealt with, and their total.
    """
    settings = load_config(config)
    job = Job("apply", Path(plan), settings.bench(as_target(bench)), settings, progress, force)
    return job.run(_as_function(confirm))


def rollback(
    plan: PathArg,
    *,
    confirm: bool | Confirm,
    bench: BenchArg = None,
    progress: Progress | None = None,
    config: PathArg | None = None,
) -> WriteReport:
    """Undo a plan, whole or half applied, but for what was edited since. Arguments as `apply`."""
    settings = load_config(config)
    job = Job("rollback", Path(plan), settings.bench(as_target(bench)), settings, progress)
    return job.run(_as_function(confirm))


def _as_function(confirm: bool | Confirm) -> Confirm:
    return confirm if callable(confirm) else lambda _: confirm
