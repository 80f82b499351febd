"""Write a plan without losing what stood in its place."""

from collections.abc import Callable
from pathlib import Path

from qwsync.core.bench import Bench
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_digest
from qwsync.core.marks import import_mark
from qwsync.core.rules.plans import EARLIER_PLAN_KEPT
from qwsync.files import require_replaceable
from qwsync.plan.file import looks_like_plan, read_plan, require_not_newer, write_plan
from qwsync.plan.model import Plan
from qwsync.plan.report import PlanReport
from qwsync.plan.site import is_present


def require_plan_replaceable(path: Path) -> None:
    require_replaceable(path, "a plan", looks_like_plan)
    require_not_newer(path)  # It may have been applied, and this version can't tell.


def save(
    report: PlanReport, path: Path, bench: Bench, was_run: Callable[[str], bool]
) -> PlanReport:
    """A plan that was applied is the only way to roll it back, so it is moved aside.

    The bench can't always tell: it may be another site, or a dump from before the run.
    `was_run` answers for a plan's id.
    """
    earlier = _replaced_by(report.plan, path)
    if earlier and (was_run(earlier.id) or _may_be_applied(earlier, bench)):
        kept = path.with_name(f"{path.stem}.{earlier.id[:8]}{path.suffix}")
        write_plan(earlier, kept)
        message = f"{path} held a plan that a rollback may need. It is kept as {kept}."
        findings = [*report.findings, EARLIER_PLAN_KEPT.finding(message)]
        report = report.model_copy(update={"findings": findings})
    write_plan(report.plan, path)
    return report


def _replaced_by(plan: Plan, path: Path) -> Plan | None:
    """The plan in the file, if it writes anything and differs from the new one."""
    try:
        earlier = read_plan(path)
    except QwsyncError:
        return None
    return earlier if earlier.writes and earlier.id != plan.id else None


def _may_be_applied(plan: Plan, bench: Bench) -> bool:
    if plan.home_url != bench.origin.home_url:
        return True
    changes = {step.post_id: step.after for step in plan.writes if step.before != step.after}
    for post in filter(is_present, bench.posts):
        mark, after = import_mark(post.guid), changes.get(post.id)
        if mark and mark.plan_id == plan.id:
            return True
        if after and (after.status, after.digest) == (post.status, post_digest(bench, post)):
            return True
    return False
