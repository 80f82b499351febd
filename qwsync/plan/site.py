"""The bench as the planner sees it."""

from collections import defaultdict
from collections.abc import Iterator

from qwsync.core.bench import Bench, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import post_digest, post_fields
from qwsync.core.marks import import_mark
from qwsync.plan.keys import NO_ID, ImportKey
from qwsync.plan.model import Counterpart, State


class Site:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.home_url = home_url_of(bench)
        self.posts = {post.id: post for post in bench.posts if is_present(post)}
        self.by_id_half: dict[str, list[Post]] = defaultdict(list)
        self.by_content_half: dict[str, list[Post]] = defaultdict(list)
        self.key_of: dict[int, ImportKey] = {}
        for post in self.posts.values():
            if mark := import_mark(post.guid):
                key = self.key_of[post.id] = ImportKey.parse(mark.key)
                self.by_content_half[key.content].append(post)
                if key.named != NO_ID:
                    self.by_id_half[key.named].append(post)

    def state(self, post: Post) -> State:
        return state_of(self.bench, post)

    def counterpart(self, post: Post) -> Counterpart:
        return Counterpart(ref=str(post.id), fields=post_fields(self.bench, post))

    def is_unedited(self, post: Post) -> bool:
        return post.written is not None and post.written.digest == post_digest(self.bench, post)

    def is_own_draft(self, post: Post) -> bool:
        is_waiting = post.status == "draft" and not is_withdrawn(post)
        return is_waiting and post.id in self.key_of and self.is_unedited(post)


def state_of(bench: Bench, post: Post) -> State:
    digest, fields = post_digest(bench, post), post_fields(bench, post)
    return State(status=post.status, digest=digest, fields=fields)


def home_url_of(bench: Bench) -> str:
    if not bench.origin.home_url:
        raise QwsyncError(
            f"{bench.origin.label} does not tell the site's home URL, which ties a plan to its "
            "site. Include the options table in the dump or the grant."
        )
    return bench.origin.home_url


def is_present(post: Post) -> bool:
    return post.status != "auto-draft" and not is_rolled_back(post)


def is_rolled_back(post: Post) -> bool:
    """As good as absent: creating its record again brings it back."""
    return post.status == "trash" and post.rolled_back is not None


def is_withdrawn(post: Post) -> bool:
    return post.status == "draft" and post.written is not None and post.written.was_published


def is_half_made(post: Post) -> bool:
    """What a killed run can leave on tables without transactions."""
    lacks_parts = post.lacks_meta or not post.difficulties
    return post.status == "draft" and post.written is None and lacks_parts


def revivable_posts(bench: Bench) -> Iterator[tuple[str, Post]]:
    for post in filter(is_rolled_back, bench.posts):
        if mark := import_mark(post.guid):
            yield mark.key, post


def described(post: Post) -> str:
    if is_withdrawn(post):
        return f"post {post.id} (moved back to draft on the site)"
    states = {"publish": "", "trash": " (in the trash)"}
    return f"post {post.id}{states.get(post.status, f' ({post.status})')}"
