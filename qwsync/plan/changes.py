"""The step for a record that has its post on the site already."""

from functools import cached_property

from qwsync.core.bench import Post
from qwsync.core.fields import Fields, fields_of, question_of
from qwsync.core.question import Question
from qwsync.core.words import listed
from qwsync.match.keys import answer_key, text_key
from qwsync.plan.exported import with_edits
from qwsync.plan.keys import short_hash
from qwsync.plan.links import Link
from qwsync.plan.model import State, Step, changed_fields
from qwsync.plan.records import Checks, Record, rejected, texts_of
from qwsync.plan.site import Site, described, is_half_made

_Identity = tuple[str, str | None, str]


class Changes:
    def __init__(self, site: Site, checks: Checks) -> None:
        self._site = site
        self._checks = checks

    def step(self, record: Record, link: Link) -> Step:
        post = link.post
        if link.taken_by:
            return record.step("skip", f"{link.taken_by} stands for {described(post)} already")
        if self._site.key_of.get(post.id) == record.key and is_half_made(post):
            problem = (
                f"an interrupted run left it half made as post {post.id}: "
                "apply that plan again, or roll it back"
            )
            return rejected(record, fields_of(record.question), [problem])
        if link.by == "content" or post.status == "trash":
            return _left_as_it_is(record, post, "already on the bench as")
        before = self._site.state(post)
        wanted, problems = self._wanted(record, link, before.fields)
        # What both sides held when they last agreed.
        last_written = post.written.digest if post.written else None
        base = link.exported_digest if link.by == "export" else last_written
        if wanted == before.fields:
            return _left_as_it_is(record, post, "already on the bench as")
        if wanted.digest == base:
            return _left_as_it_is(record, post, "unchanged here, and edited on the site as")
        if problems := problems or self._checks.problems(wanted):
            return rejected(record, wanted, problems)
        held = (
            (before.digest != base and self._hold_for_both_edits(record, post, before, wanted))
            or self._hold_for_new_twin(record, post, before.fields, wanted)
            or self._checks.hold_for_markup(record, wanted, texts_of(before.fields))
        )
        return held or self._update(record, link, before, wanted)

    def _wanted(self, record: Record, link: Link, stored: Fields) -> tuple[Fields, list[str]]:
        fields = fields_of(record.question)
        problems: list[str] = []
        # An alias must not move a question whose subjects nobody touched.
        if link.by != "export" or fields.subjects != stored.subjects:
            fields, problems = self._checks.resolved(fields)
        if link.by == "export":
            fields = with_edits(stored, fields, record.pack.roles)
        if len(stored.choices) < len(link.post.choices or ()) and fields.choices == stored.choices:
            problems.append("breaks choice_not_string")
        return fields, problems

    def _update(self, record: Record, link: Link, before: State, wanted: Fields) -> Step:
        self._holders[_identity(question_of("", wanted))] = link.post
        changed = listed(changed_fields(before.fields, wanted))
        return record.step(
            "update",
            f"changes the {changed} of {described(link.post)}",
            key=str(self._site.key_of[link.post.id]) if link.by == "id" else None,
            post_id=link.post.id,
            before=before,
            after=State(status=before.status, digest=wanted.digest, fields=wanted),
        )

    def _hold_for_both_edits(
        self, record: Record, post: Post, before: State, wanted: Fields
    ) -> Step | None:
        differing = listed(changed_fields(before.fields, wanted))
        reason = f"edited on both sides: {described(post)} has another {differing}"
        key = short_hash("edited", before.digest, wanted.digest)
        counterpart = self._site.counterpart(post)
        return self._checks.hold(record, wanted, reason, key, counterpart=counterpart)

    def _hold_for_new_twin(
        self, record: Record, post: Post, stored: Fields, wanted: Fields
    ) -> Step | None:
        identity = _identity(question_of("", wanted))
        twin = self._holders.get(identity)
        if twin is None or twin is post or identity == _identity(question_of("", stored)):
            return None
        reason = f"would make {described(post)} a duplicate of {described(twin)}"
        key = short_hash("twin", stored.digest, wanted.digest)
        counterpart = self._site.counterpart(twin)
        return self._checks.hold(record, wanted, reason, key, counterpart=counterpart)

    @cached_property
    def _holders(self) -> dict[_Identity, Post]:
        posts = (post for post in self._site.posts.values() if post.status != "trash")
        return {_identity(self._site.bench.question(post)): post for post in posts}


def _left_as_it_is(record: Record, post: Post, why: str) -> Step:
    return record.step("skip", f"{why} {described(post)}", post_id=post.id)


def _identity(question: Question) -> _Identity:
    return text_key(question.stem), answer_key(question), (question.lang or "").lower()
