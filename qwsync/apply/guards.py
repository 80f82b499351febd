"""The reasons to refuse a plan before the first write."""

from qwsync.apply.state import PlanOnSite, SiteState
from qwsync.apply.steps import PlacedStep
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import same_address
from qwsync.core.errors import QwsyncError
from qwsync.core.words import counted, listed
from qwsync.plan.changes import CreateSubject, EditQuestion, Plan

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


def require_right_site(plan: Plan, site: SiteState, config: Config) -> None:
    """A site is known by its address, or by its database where that has met the plan before."""
    origin, header = site.bench.origin, site.history.header(plan.id)
    here = origin.home_url or "a site with no home URL"
    is_same_database = origin.database in (plan.database, header.applied_in if header else None)
    if is_same_database or same_address(plan.home_url, here, config.moved):
        return
    override = ""
    if origin.stored_url and same_address(plan.home_url, origin.stored_url, {}):
        override = " (by WP_HOME; its database has the plan's address, as a clone's would)"
    by_id = f" To undo the plan on this site, give its id, {plan.id}." if header else ""
    raise QwsyncError(
        f"The plan is for another site: it was made for {plan.home_url}, and this is "
        f"{here}{override}. Nothing was written. Plan the same files against this site.{by_id} "
        f'If the site has moved, add "{plan.home_url}" = "{here}" under [moved] in qwsync.toml.'
    )


def require_plugin_tables(site: SiteState) -> None:
    if site.bench.tables is None:
        raise QwsyncError(
            "The site lacks the plugin's two tables, so no write could be verified. "
            "Nothing was written. Activate the QuizWizz plugin."
        )


def require_no_stale(steps: list[PlacedStep]) -> None:
    stale = [one for one in steps if one.step.state == "stale"]
    if stale:
        questions = sum(one.is_question for one in stale)
        sizes = {"question": questions, "subject": len(stale) - questions}
        lines = [f"The plan is stale, in {listed([counted(n, k) for k, n in sizes.items() if n])}:"]
        lines += [f"  {one.name}: {one.step.why}" for one in stale[:_SHOWN]]
        lines += [f"  … and {len(stale) - _SHOWN:,} more"] if len(stale) > _SHOWN else []
        raise QwsyncError("\n".join([*lines, _PLAN_AGAIN]))


def require_subjects(steps: list[PlacedStep], view: PlanOnSite) -> None:
    pending = [one.change for one in steps if one.step.state == "pending"]
    coming = {one.slug for one in pending if isinstance(one, CreateSubject)} | view.deleted_slugs
    needed = {slug for change in pending for slug in change.slugs if slug} - coming
    if gone := sorted(slug for slug in needed if not view.has_subject(slug)):
        raise QwsyncError(
            f"The plan is stale: the site no longer has the subject {listed(gone)}. {_PLAN_AGAIN}"
        )


def require_modest(steps: list[PlacedStep], site: SiteState) -> None:
    edits = (one.change for one in steps if one.step.task and one.step.task.tally == "updated")
    changed = sum(isinstance(edit, EditQuestion) and edit.takes_away for edit in edits)
    size = sum(post.status not in ("trash", "auto-draft") for post in site.bench.posts)
    if changed * 100 > size * MOST_CHANGED_PERCENT:
        raise QwsyncError(
            f"The plan changes or unpublishes {changed:,} of the site's "
            f"{counted(size, 'question')}, which is over {MOST_CHANGED_PERCENT}%. "
            "Nothing was written. If you mean it, add --force."
        )
