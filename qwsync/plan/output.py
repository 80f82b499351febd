"""Write a plan without losing what stood in its place."""

from pathlib import Path

from qwsync.core.bench import Bench
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_digest
from qwsync.core.marks import import_mark
from qwsync.core.rules.plans import EARLIER_PLAN_KEPT
from qwsync.plan.file import looks_like_plan, read_plan, write_plan
from qwsync.plan.model import Plan
from qwsync.plan.report import PlanReport
from qwsync.plan.site import is_present


def require_replaceable(path: Path) -> None:
    """Only an earlier plan is overwritten, so that a slip in `-o` costs no question file."""
    if not path.parent.is_dir():
        raise QwsyncError(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and _is_plan_or_empty(path)):
        raise QwsyncError(f"{path} exists and is not a plan. Give -o another file.")


def _is_plan_or_empty(path: Path) -> bool:
    return not path.stat().st_size or looks_like_plan(path)


def save(report: PlanReport, path: Path, bench: Bench) -> PlanReport:
    """A plan that was applied is the only way to roll it back, so it is moved aside."""
    earlier = _earlier_plan(path)
    if earlier and earlier.id != report.plan.id and _is_applied(earlier, bench):
        kept = path.with_name(f"{path.stem}.{earlier.id[:8]}{path.suffix}")
        write_plan(earlier, kept)
        message = f"{path} held a plan that was applied. For a rollback it is kept as {kept}."
        findings = [*report.findings, EARLIER_PLAN_KEPT.finding(message)]
        report = report.model_copy(update={"findings": findings})
    write_plan(report.plan, path)
    return report


def _earlier_plan(path: Path) -> Plan | None:
    try:
        return read_plan(path)
    except QwsyncError:
        return None


def _is_applied(plan: Plan, bench: Bench) -> bool:
    changes = {step.post_id: step.after for step in plan.writes if step.before != step.after}
    for post in filter(is_present, bench.posts):
        mark, after = import_mark(post.guid), changes.get(post.id)
        if mark and mark.plan_id == plan.id:
            return True
        if after and (after.status, after.digest) == (post.status, post_digest(bench, post)):
            return True
    return False
