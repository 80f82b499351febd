"""What becomes of a record that has its post on the site already: the merge, and its checks."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from qwsync.core.bench import Post
from qwsync.core.fields import Fields, changed_fields, post_digest
from qwsync.core.merge import Merged, merge
from qwsync.core.words import listed
from qwsync.match.keys import text_key
from qwsync.plan.changes import SetAside
from qwsync.plan.checks import Checks, rejected
from qwsync.plan.conflicts import Referee, Winner, conflict_key, conflicts_in_words, field_conflicts
from qwsync.plan.likeness import Kinship, identity_of, kinship, short_hash
from qwsync.plan.links import VIA_PACK, KnownPosts, PackRecord, PostLink
from qwsync.plan.subjects import SubjectResolver
from qwsync.plan.wanted import Outcome, WantedQuestion


class Updates:
    def __init__(
        self,
        known: KnownPosts,
        checks: Checks,
        subjects: SubjectResolver | None,
        prefer: Winner | None = None,
    ) -> None:
        """Without `subjects`, the records have the site's slugs already."""
        self._known, self._checks, self._subjects = known, checks, subjects
        self._referee = Referee(prefer, checks.decisions)
        self._slugs = set(known.bench.slug_by_id.values())
        self.wanted: dict[int, Fields] = {}  # by post ID: the updates so far

    def outcome(self, record: PackRecord, link: PostLink) -> Outcome:
        post, stored = link.post, self._known.fields(link.post)
        if record.key and self._known.key_of.get(post.id) == record.key and _is_half_made(post):
            problem = (
                f"an interrupted run left it half made as post {post.id}: "
                "apply that plan again, or roll it back"
            )
            return rejected(record.ref, link.fields, [problem])
        ours, problems = self._resolved(record, link, stored)
        if problems := [*link.problems, *problems]:
            return rejected(record.ref, ours, problems)
        merged = self._merged(link, ours, stored)
        wanted = merged.fields
        if wanted == stored or (post.status == "trash" and not link.base):
            why = "edited on the site" if merged.ahead else "already on the bench"
            return SetAside(record.ref, "skip", f"{why} as {self._known.described(post)}")
        if post.status == wanted.status == "trash":
            wanted = replace(wanted, status="draft")
        if problems := self._checks.problems(wanted, stored):
            return rejected(record.ref, wanted, problems)
        held = (
            self._hold_for_both_sides(record, link, ours, merged)
            or self._hold_for_lost_character(record, link, wanted)
            or self._hold_for_twin(record, post, stored, wanted)
            or self._checks.hold_for_markup(record.ref, wanted, stored)
        )
        if held:
            return held
        self.wanted[post.id] = wanted
        self._by_stem_of_updates[text_key(wanted.stem)].append(post)
        reason = (
            f"changes the {listed(changed_fields(stored, wanted))} of {self._known.described(post)}"
        )
        if merged.ahead:
            reason += f", and keeps the site's {listed(merged.ahead)}"
        return WantedQuestion(record.ref, reason, wanted, post.id, via=record.via)

    def _merged(self, link: PostLink, ours: Fields, stored: Fields) -> Merged:
        """With the conflicts that are still open, and in those our values."""
        merged = merge(link.base, ours, stored, link.names, prefer_ours=True)
        if not merged.conflicts:
            return merged
        conflicts = field_conflicts(merged.conflicts, link.base, ours, stored)
        winner = self._referee.winner(conflict_key([link.post.id], conflicts))
        if winner == "theirs":
            kept = merge(link.base, ours, stored, link.names)
            return Merged(kept.fields, (), kept.ahead + kept.conflicts)
        return replace(merged, conflicts=()) if winner else merged

    def _resolved(
        self, record: PackRecord, link: PostLink, stored: Fields
    ) -> tuple[Fields, list[str]]:
        if "subjects" not in link.names or self._subjects is None:
            return link.fields, []
        known = {*link.base.get("subjects", ()), *stored.subjects}
        # A subject that has since been deleted is no fault of the record. In a table, no alias
        # may move a question whose subjects nobody touched.
        kept = known - self._slugs if record.via == VIA_PACK else known
        return self._subjects.resolved(link.fields, kept)

    def _hold_for_both_sides(
        self, record: PackRecord, link: PostLink, ours: Fields, merged: Merged
    ) -> SetAside | None:
        post, other = link.post, self._known.counterpart(link.post)
        name, was_rewritten = self._known.described(post), {"stem", "choices"} <= set(merged.ahead)
        key = ["edited", post_digest(self._known.bench, post), ours.digest]
        if post.status == merged.fields.status == "trash":
            if self._referee.prefer:
                stays = SetAside(record.ref, "skip", f"edited here, but {name} stays there")
                return stays if self._referee.prefer == "theirs" else None
            reason = f"edited here, but {name} was trashed; `import` restores it as a draft"
            key.append("trash")
        elif merged.conflicts:
            conflicts = field_conflicts(merged.conflicts, link.base, ours, other.fields)
            reason = f"edited on both sides, in {name}: {conflicts_in_words(conflicts)}"
            key += [ours.status] if "status" in merged.conflicts else []
            # Version 1 kept a verdict on the whole record, under this key.
            if not self._checks.decisions.verdict(short_hash(*key)):
                by_field = conflict_key([post.id], conflicts)
                return self._checks.hold(record.ref, merged.fields, reason, by_field, other)
        elif was_rewritten and kinship(ours, other.fields) == Kinship.UNRELATED:
            reason = f"edited here, but {name} has become another question"
        else:
            return None
        return self._checks.hold(record.ref, merged.fields, reason, short_hash(*key), other)

    def _hold_for_lost_character(
        self, record: PackRecord, link: PostLink, wanted: Fields
    ) -> SetAside | None:
        if link.lost is None:
            return None
        reason = f"an edited cell seems to have lost its “{link.lost}” when the table was saved"
        other = self._known.counterpart(link.post)
        return self._checks.hold(
            record.ref, wanted, reason, short_hash("lost", wanted.digest), other
        )

    def _hold_for_twin(
        self, record: PackRecord, post: Post, stored: Fields, wanted: Fields
    ) -> SetAside | None:
        goes_live = wanted.status == "publish" != stored.status
        identity = identity_of(wanted)
        is_new_text = identity != identity_of(stored)
        if wanted.status == "trash" or not (goes_live or is_new_text):
            return None
        posts = (*self._by_stem.get(identity.stem, ()), *self._by_stem_of_updates[identity.stem])
        for twin in (one for one in posts if one is not post):
            fields = self.wanted.get(twin.id) or self._known.fields(twin)
            counts = fields.status != "trash" if is_new_text else fields.status == "publish"
            if counts and identity.matches(identity_of(fields)):
                described = self._known.described
                reason = f"would make {described(post)} a duplicate of {described(twin)}"
                key = short_hash("twin", stored.digest, wanted.digest)
                return self._checks.hold(
                    record.ref, wanted, reason, key, self._known.counterpart(twin)
                )
        return None

    @cached_property
    def _by_stem(self) -> dict[str, list[Post]]:
        by_stem = defaultdict(list)
        for post in self._known.posts.values():
            by_stem[text_key(post.stem)].append(post)
        return by_stem

    @cached_property
    def _by_stem_of_updates(self) -> dict[str, list[Post]]:
        return defaultdict(list)


def _is_half_made(post: Post) -> bool:
    """What a killed run can leave on tables without transactions."""
    lacks_parts = post.lacks_meta or not post.difficulties
    return post.status == "draft" and post.written is None and lacks_parts
