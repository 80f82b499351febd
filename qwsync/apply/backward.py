"""What rolling a plan back still has to do, judged from the site alone."""

from qwsync.apply.reading import Reading
from qwsync.apply.standing import (
    Standing,
    difference,
    done_if_indexed,
    is_created_by,
    is_half_changed,
    is_unfinished,
)
from qwsync.apply.tasks import on_post, only_saves
from qwsync.core.bench import Post
from qwsync.plan.model import Plan, Step


def survey_rollback(plan: Plan, site: Reading) -> list[Standing]:
    standings = []
    for step in plan.writes:
        if step.action == "create":
            own = [post for post in site.imported_as(step.key) if is_created_by(plan.id, post)]
            standings += [_created(step, post, site) for post in own] or [Standing(step, "done")]
        elif not only_saves(step):  # A repaired index is not broken again.
            standings.append(_changed(step, site))
    return standings


def _created(step: Step, post: Post, site: Reading) -> Standing:
    assert step.after
    if post.status == "trash":
        return done_if_indexed(step, post, site)
    if not is_unfinished(post, step.after, site):
        if not site.is_in(step.after, post):
            return Standing(step, "edited", post, difference(post, step.after, site))
        # Without transactions, a kill between the mark and the trashing looks the same.
        if post.rolled_back and site.has_transactions:
            return Standing(step, "edited", post, "it was restored from the trash on the site")
    return Standing(step, "pending", post, "it is not in the trash", on_post("trash", post, site))


def _changed(step: Step, site: Reading) -> Standing:
    assert step.post_id and step.before and step.after
    post = site.posts.get(step.post_id)
    if post is None:
        return Standing(step, "edited", why="it was deleted")
    if site.is_in(step.before, post):
        return done_if_indexed(step, post, site)
    if site.is_in(step.after, post) or is_half_changed(post, step.before, step.after, site):
        return Standing(step, "pending", post, "it is not restored", on_post("restore", post, site))
    return Standing(step, "edited", post, difference(post, step.after, site))
