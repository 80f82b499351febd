"""The reasons to refuse a plan before the first write."""

from qwsync.apply.reading import Reading
from qwsync.apply.standing import Standing, needed_terms
from qwsync.bench.rows import SUBJECT_TAXONOMY
from qwsync.config import BenchSettings
from qwsync.core.errors import QwsyncError
from qwsync.core.marks import ImportMark, import_mark
from qwsync.core.words import counted, listed
from qwsync.plan.model import Plan, Step

MOST_CHANGED_PERCENT = 30
_SHOWN = 10
_PLAN_AGAIN = "Nothing was written. Make the plan again."


def require_writable(bench: BenchSettings) -> None:
    if bench.wp is None:
        kind = "A file" if bench.file else "A mysql:// bench"
        raise QwsyncError(
            f"{kind} can only be read. Writing goes through WP-CLI, so that the plugin keeps its "
            "index right: pass --wp COMMAND, or a bench that has `wp`."
        )
    if not bench.writable:
        raise QwsyncError(
            "This bench is not marked writable. To allow it, set writable = true in its "
            "[benches.NAME] table of qwsync.toml."
        )


def require_sound(plan: Plan) -> None:
    """A plan that qwsync made always passes; one made by another program may not."""
    targets: set[object] = set()
    for step in plan.writes:
        target = step.key if step.action == "create" else step.post_id
        if target in targets or not _is_complete(step, plan.id):
            raise QwsyncError(
                f"The plan is damaged: its step for {step.ref} is incomplete or repeats another. "
                + _PLAN_AGAIN
            )
        targets.add(target)


def _is_complete(step: Step, plan_id: str) -> bool:
    if step.action == "create":
        return bool(step.after and import_mark(ImportMark(step.key or "", plan_id).guid))
    return bool(step.post_id and step.before and step.after)


def require_right_site(plan: Plan, site: Reading) -> None:
    home_url = site.bench.origin.home_url or "a site with no home URL"
    if home_url.rstrip("/") != plan.home_url.rstrip("/"):
        raise QwsyncError(
            f"The plan is for another site: it was made for {plan.home_url}, and this is "
            f"{home_url}. Nothing was written. Plan the same files against this site."
        )
    if site.bench.tables is None:
        raise QwsyncError(
            "The site lacks the plugin's two tables, so no write could be verified. "
            "Nothing was written. Activate the QuizWizz plugin."
        )


def require_fresh(standings: list[Standing]) -> None:
    stale = [f"  {one.name}: {one.why}" for one in standings if one.state == "stale"]
    if stale:
        more = [f"  … and {len(stale) - _SHOWN:,} more"] if len(stale) > _SHOWN else []
        opening = f"The plan is stale, in {counted(len(stale), 'question')}:"
        raise QwsyncError("\n".join([opening, *stale[:_SHOWN], *more, _PLAN_AGAIN]))


def require_subjects(plan: Plan, standings: list[Standing], site: Reading) -> None:
    known = {*site.bench.slug_by_id.values(), *(subject.slug for subject in plan.new_subjects)}
    if gone := sorted(needed_terms(standings, SUBJECT_TAXONOMY) - known):
        raise QwsyncError(
            f"The plan is stale: the site no longer has the subject {listed(gone)}. {_PLAN_AGAIN}"
        )


def require_modest(standings: list[Standing], site: Reading) -> None:
    changed = sum(_alters(one) for one in standings)
    size = sum(post.status not in ("trash", "auto-draft") for post in site.bench.posts)
    if changed * 100 > size * MOST_CHANGED_PERCENT:
        raise QwsyncError(
            f"The plan changes or unpublishes {changed:,} of the site's "
            f"{counted(size, 'question')}, which is over {MOST_CHANGED_PERCENT}%. "
            "Nothing was written. If you mean it, add --force."
        )


def _alters(standing: Standing) -> bool:
    """Creating, publishing and saving again take nothing away from the site."""
    before, after, task = standing.step.before, standing.step.after, standing.task
    if not (before and after and task and task.operation == "change"):
        return False
    return before.fields != after.fields or after.status not in (before.status, "publish")
