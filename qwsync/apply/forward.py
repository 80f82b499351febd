"""What applying a plan still has to do, judged from the site alone."""

from dataclasses import replace

from qwsync.apply import tasks
from qwsync.apply.reading import Reading
from qwsync.apply.standing import (
    Standing,
    difference,
    done_if_indexed,
    is_created_by,
    is_half_changed,
    is_unfinished,
)
from qwsync.core.bench import Post
from qwsync.core.fields import question_of
from qwsync.match.pairs import find_pairs
from qwsync.plan.model import Plan, Step
from qwsync.plan.site import is_present, is_rolled_back, is_withdrawn


def survey_apply(plan: Plan, site: Reading) -> list[Standing]:
    standings = [
        _creation(step, plan.id, site) if step.action == "create" else _change(step, site)
        for step in plan.writes
    ]
    for position, post in _appeared(standings, plan, site).items():
        why = f"the same question has appeared as post {post.id}"
        standings[position] = Standing(standings[position].step, "stale", why=why)
    return standings


def _creation(step: Step, plan_id: str, site: Reading) -> Standing:
    assert step.after
    posts = site.imported_as(step.key)
    present = [post for post in posts if not is_rolled_back(post)]
    if not present:
        trashed = posts[0] if posts else None
        task = tasks.creation(step, plan_id, site, reusing=trashed)
        return Standing(step, "pending", trashed, "it is not on the site", task)
    for post in present:
        if not is_created_by(plan_id, post):
            return Standing(step, "stale", why=f"another plan has created it as post {post.id}")
    post, *copies = [post for post in present if post.status != "trash"] or present[:1]
    if copies:
        return Standing(step, "edited", post, f"post {copies[0].id} is a copy of it")
    if is_unfinished(post, step.after, site):
        task = tasks.creation(step, plan_id, site, reusing=post)
        return Standing(step, "pending", post, "it is unfinished", task)
    if site.is_in(step.after, post):
        return done_if_indexed(step, post, site)
    return Standing(step, "edited", post, difference(post, step.after, site))


def _change(step: Step, site: Reading) -> Standing:
    assert step.post_id and step.before and step.after
    post = site.posts.get(step.post_id)
    if post is None:
        return Standing(step, "stale", why="it was deleted")
    is_as_before = site.is_in(step.before, post)
    if is_as_before and tasks.only_saves(step):
        return replace(done_if_indexed(step, post, site), task=tasks.on_post("save", post, site))
    if site.is_in(step.after, post):
        return done_if_indexed(step, post, site)
    if is_as_before and _was_changed_back(step, post, site):
        return Standing(step, "stale", post, "it was changed back on the site")
    if is_as_before or is_half_changed(post, step.before, step.after, site):
        task = tasks.change(step, post, site)
        return Standing(step, "pending", post, difference(post, step.after, site), task)
    return Standing(step, "stale", post, f"it was edited ({difference(post, step.before, site)})")


def _was_changed_back(step: Step, post: Post, site: Reading) -> bool:
    """Whether the post's mark shows the step as done, although the post is as it was before."""
    assert step.before and step.after
    # Without transactions, a kill between the mark and the change looks the same.
    if post.written is None or not site.has_transactions:
        return False
    if is_withdrawn(post) and step.after.status == "publish":
        return True
    return bool(step.key) and post.written.digest == step.after.digest != step.before.digest


def _appeared(standings: list[Standing], plan: Plan, site: Reading) -> dict[int, Post]:
    """For each position of a question still to be created, any duplicate that the site has."""
    new = [
        question_of(f"new {position}", one.step.after.fields)
        for position, one in enumerate(standings)
        if one.task and one.task.operation in ("create", "finish") and one.step.after
    ]
    if not new:
        return {}
    # The plan has reckoned with the posts that it writes.
    planned = {step.post_id for step in plan.writes}
    present = [
        site.bench.question(post)
        for post in site.bench.posts
        if is_present(post) and post.id not in planned and not is_created_by(plan.id, post)
    ]
    return {
        int(pair.b.ref.removeprefix("new ")): site.posts[int(pair.a.ref)]
        for pair in find_pairs([*present, *new], near=False)
        if pair.relation == "duplicate" and pair.a.ref.isdecimal() and not pair.b.ref.isdecimal()
    }
