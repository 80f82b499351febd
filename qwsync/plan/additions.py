"""What becomes of a record that has no post yet: is it new, a repeat, or one for review?

A record is held only for a question that is on the bench or will be. Applying a plan adds to those
and leaves the set of distinct questions as it was, so it can release no record that was held.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qwsync.core.bench import Post
from qwsync.core.fields import Fields, changed_fields, question_of
from qwsync.core.question import PostRef, Question, parse_ref
from qwsync.core.words import listed
from qwsync.decisions import Decisions
from qwsync.match.duplicates import MOST_PAIRS, duplicate_groups
from qwsync.match.pairs import Pair, find_pairs, pair_key, wording_key
from qwsync.plan.changes import Counterpart, DeletedBefore, NoLiveCopy, SetAside
from qwsync.plan.checks import Checks, rejected
from qwsync.plan.history import DeletedQuestion
from qwsync.plan.likeness import NO_ID, ImportKey, Kinship, identity_of, kinship, short_hash
from qwsync.plan.links import MOST_CANDIDATES, VIA_PACK, KnownPosts, PackRecord
from qwsync.plan.wanted import Outcome, WantedQuestion

_STOPPING = {"near": "near duplicate of", "conflict": "conflict with"}


@dataclass(slots=True)
class NewRecord:
    record: PackRecord
    question: Question
    fields: Fields  # valid, with the site's slugs
    is_wanted_back: bool = False  # although the site deleted it
    stood_apart: bool = False  # from its duplicates on the site, which so don't stand in for it


class Neighbour(NamedTuple):
    question: Question
    pair: Pair


class Neighbours:
    """The matcher's pairs, by question."""

    def __init__(self, questions: Sequence[Question], *, search: bool, near: bool) -> None:
        """Without `search`, only duplicates are found."""
        self._groups = {one.ref: group for group in duplicate_groups(questions) for one in group}
        self._by_ref: dict[str, list[Neighbour]] = defaultdict(list)
        for pair in find_pairs(self._in_content_order(questions), near=near) if search else ():
            if self.first(pair.a) is not self.first(pair.b):
                self._by_ref[pair.a.ref].append(Neighbour(pair.b, pair))
                self._by_ref[pair.b.ref].append(Neighbour(pair.a, pair))

    def _in_content_order(self, questions: Sequence[Question]) -> list[Question]:
        """The matcher's choice of pairs depends on order, which must not change when records
        become posts."""

        def content(question: Question) -> tuple[str, tuple[str, ...], int, str]:
            first = self.first(question)
            return first.stem, first.choices, first.correct_idx or 0, first.lang or ""

        return sorted(questions, key=content)

    def first(self, question: Question) -> Question:
        """The earliest of its duplicates, or the question itself."""
        group = self._groups.get(question.ref)
        return group[0] if group else question

    def group(self, ref: str) -> list[str]:
        """The refs of a question and its duplicates."""
        return [one.ref for one in self._groups.get(ref, ())] or [ref]

    def of(self, ref: str) -> list[Neighbour]:
        """Conflicts first, then the closest."""
        found = self._by_ref.get(ref, [])
        return sorted(found, key=lambda one: (one.pair.relation != "conflict", -one.pair.score))


class _Deletions:
    """Imported questions that editors have deleted for good."""

    def __init__(self, known: KnownPosts) -> None:
        self._by_key = known.history.deleted
        self._by_text: dict[object, DeletedQuestion] = {}
        self._by_id: dict[str, list[tuple[DeletedQuestion, Fields]]] = defaultdict(list)
        for deleted in self._by_key.values():
            key = ImportKey.parse(deleted.key)
            self._by_text[key.content] = deleted
            for _, change in known.history.changes_to(deleted.post_id):
                self._by_text[identity_of(change.after)] = deleted
                if key.named != NO_ID:
                    self._by_id[key.named].append((deleted, change.after))

    def of(self, key: ImportKey, fields: Fields) -> DeletedQuestion | None:
        if not self._by_key:
            return None
        versions = self._by_id.get(key.named, [])[:MOST_CANDIDATES]
        return (
            self._by_key.get(str(key))
            or self._by_text.get(key.content)
            or self._by_text.get(identity_of(fields))
            or next(
                (one for one, old in versions if kinship(fields, old) >= Kinship.REWORDED), None
            )
        )


def _replaced_wordings(known: KnownPosts, decisions: Decisions) -> Iterator[tuple[Post, Fields]]:
    """A wording that `replace` took off the site still stands for its post. Otherwise the records
    that were held or skipped for it would be created by the next plan."""
    if not any(one.verdict == "replace" for one in decisions.verdicts.values()):
        return
    for post in known.posts.values():
        for _, edit in known.edits(post):
            old, new = question_of("", edit.before), question_of("", edit.after)
            if decisions.prefers(pair_key(old, new), wording_key(new)):
                yield post, edit.before


class Additions:
    def __init__(
        self,
        known: KnownPosts,
        checks: Checks,
        updated: Mapping[int, Fields],
        records: Sequence[NewRecord],
        near: bool,
    ) -> None:
        self._known, self._checks = known, checks
        self._deletions = _Deletions(known)
        self._translations = {one.record.ref for one in records if one.record.translates}
        self._rewritten = set(updated)  # by this plan
        self._planned: dict[str, Fields] = {one.record.ref: one.fields for one in records}
        self._planned |= {str(post_id): fields for post_id, fields in updated.items()}
        bench = [
            question_of(str(post.id), updated[post.id])
            if post.id in updated
            else known.bench.question(post)
            for post in known.posts.values()
        ]
        self._with_markup = {
            one.record: held
            for one in records
            if (held := checks.hold_for_markup(one.record.ref, one.fields))
        }
        # A clean copy goes before one with markup, which would otherwise keep it out.
        clean_first = sorted(records, key=lambda one: one.record in self._with_markup)
        self._former: dict[str, Post] = {}  # by the ref of a wording that it had
        for post, fields in _replaced_wordings(known, checks.decisions):
            ref = f"former wording {len(self._former)}"
            self._former[ref], self._planned[ref] = post, fields
            bench.append(question_of(ref, fields))
        questions = [*bench, *(one.question for one in clean_first)]
        self.neighbours = Neighbours(questions, search=bool(records), near=near)
        self.same_as: dict[PackRecord, int] = {}  # the post that a record repeats or rewords
        self._admitted: set[str] = set()
        self._beside_admitted: set[str] = set()
        for question in bench:
            self._admit(question.ref)

    def _admit(self, ref: str) -> None:
        self._admitted.add(ref)
        for other, pair in self.neighbours.of(ref):
            if pair.relation in _STOPPING:
                self._beside_admitted.add(other.ref)

    def outcome(self, new: NewRecord) -> Outcome:
        """Call it for each record in order."""
        record = new.record
        assert record.key
        first = self.neighbours.first(new.question)
        if first is not new.question:
            return self._beside_duplicate(new, first) or self._repeat(record, first)
        deleted, rivals = self._deletions.of(record.key, new.fields), self._rivals(first.ref)
        stopped = self._stop_for_deletion(new, deleted) or self._stop_for_pair(new, rivals)
        if stopped := stopped or self._with_markup.get(record):
            return stopped
        self._admit(first.ref)
        needs = (DeletedBefore(deleted.post_id),) if deleted else ()
        reason = self._why_new(rivals)
        if record.translates:
            reason = f"translates post {record.translates.post_id}"
        return WantedQuestion(
            record.ref,
            reason,
            new.fields,
            None,
            str(record.key),
            record.via,
            needs,
            record.translates,
        )

    def _beside_duplicate(self, new: NewRecord, first: Question) -> Outcome | None:
        """Bring a question back beside its duplicate, unless both would be published."""
        record = new.record
        if not (new.stood_apart and isinstance(parse_ref(first.ref), PostRef)):
            return None
        others = [parse_ref(ref) for ref in self.neighbours.group(first.ref) if ref != record.ref]
        copies = (
            self._planned.get(ref) or self._known.fields(self._known.posts[int(ref)])
            for ref in others
        )
        if new.fields.status == "publish" and any(one.status == "publish" for one in copies):
            return None
        deleted = self._known.history.deleted.get(str(record.key))
        beside = NoLiveCopy(tuple(ref.id for ref in others if isinstance(ref, PostRef)))
        return self._with_markup.get(record) or WantedQuestion(
            record.ref,
            f"new; back beside its duplicate, {self._name(first)}",
            new.fields,
            key=str(record.key),
            via=record.via,
            needs=(beside, DeletedBefore(deleted.post_id)) if deleted else (beside,),
        )

    def _rivals(self, ref: str) -> list[Neighbour]:
        neighbours = self.neighbours.of(ref)
        admitted = [one for one in neighbours if one.question.ref in self._admitted]
        close = [one for one in neighbours if one.pair.relation in _STOPPING]
        if len(close) < MOST_PAIRS or any(one.pair.relation in _STOPPING for one in admitted):
            return admitted
        # The matcher names only a few pairs in a large cluster, and may have left out the member
        # that is admitted. Its neighbours stand in for it.
        return [one for one in close if one.question.ref in self._beside_admitted] + admitted

    def _repeat(self, record: PackRecord, first: Question) -> SetAside:
        ref = parse_ref(first.ref)
        if ref in self._former:
            return SetAside(record.ref, "skip", f"the same as {self._name(first)}, by a verdict")
        if not isinstance(ref, PostRef):
            return SetAside(record.ref, "skip", f"duplicate of {ref}, in this plan")
        self.same_as[record] = ref.id
        return SetAside(record.ref, "skip", f"already on the bench as {self._name(first)}")

    def _stop_for_deletion(
        self, new: NewRecord, deleted: DeletedQuestion | None
    ) -> SetAside | None:
        exported_from = new.record.row.post_id if new.record.row else None
        if new.is_wanted_back:
            return None
        if deleted:
            reason = f"imported before as post {deleted.post_id}, which was deleted on the site"
            key = short_hash("deleted", *deleted)
        elif exported_from and exported_from not in self._known.posts:
            reason = f"exported from post {exported_from}, which has been removed from the site"
            key = short_hash("removed", new.fields.digest)
        else:
            return None
        return self._checks.hold(new.record.ref, new.fields, reason, key)

    def _stop_for_pair(self, new: NewRecord, rivals: list[Neighbour]) -> Outcome | None:
        record, decisions = new.record, self._checks.decisions
        unsettled, replaced, same = [], [], []
        stoppers = {one.question.ref for one in rivals if self._stops(record, one)}
        for rival in rivals:
            other, pair = rival
            if pair.relation == "duplicate":
                return self._repeat(record, other)
            if not self._stops(record, rival):
                continue
            key, post = pair_key(pair.a, pair.b), self._replaceable(new, other)
            if post and decisions.prefers(key, wording_key(new.question)):
                replaced.append((post, pair))
            elif decisions.verdict(key) in ("same", "skip"):
                same.append(other)
            elif decisions.verdict(key) is None:
                reworded = self._former.get(other.ref)
                if not reworded or str(reworded.id) not in stoppers:  # one verdict for one post
                    unsettled.append(rival)
        if same and not replaced:
            return SetAside(record.ref, "skip", f"the same as {self._name(same[0])}, by a verdict")
        if not unsettled:
            return self._replacement(new, *replaced[0]) if replaced else None
        held = self._hold(new, unsettled[0])
        if len(unsettled) > 1:
            held.reason += f" (and {len(unsettled) - 1:,} more to settle)"
        # Once it is let in, it meets the records after it too. So one sitting settles them all.
        others = (one for one in self.neighbours.of(record.ref) if self._stops(record, one))
        asked = (one for one in others if one in unsettled or one.question.ref not in self._former)
        further = (self._hold(new, one) for one in asked if one is not unsettled[0])
        held.further = tuple(one for one in further if one.verdict_key not in decisions.verdicts)
        return held

    def _stops(self, record: PackRecord, rival: Neighbour) -> bool:
        if rival.pair.relation == "near" and self._translations >= {record.ref, rival.question.ref}:
            return False  # their originals stand side by side already
        return rival.pair.relation in _STOPPING

    def _hold(self, new: NewRecord, rival: Neighbour) -> SetAside:
        other, pair = rival
        ref = parse_ref(other.ref)
        fields = self._planned.get(ref) or self._known.fields(self._known.posts[int(ref)])
        if ref in self._former:
            ref = PostRef(self._former[ref].id)
        return SetAside(
            new.record.ref,
            "review",
            f"{_STOPPING[pair.relation]} {self._name(other)}: {pair.reason}",
            record=new.fields,
            counterpart=Counterpart(ref, fields),
            verdict_key=pair_key(pair.a, pair.b),
            verdicts=("keep both", "same", *["replace"] * bool(self._replaceable(new, other))),
        )

    def _replaceable(self, new: NewRecord, other: Question) -> Post | None:
        """The post that would take the record's wording: of several copies, a published one."""
        # A table or a folder edits a post in its own row or file.
        if new.record.via != VIA_PACK or new.record.translates:
            return None
        refs = map(parse_ref, self.neighbours.group(other.ref))
        posts = (self._known.posts[ref.id] for ref in refs if isinstance(ref, PostRef))
        kept = (post for post in posts if post.status != "trash")
        return min(kept, key=lambda post: post.status != "publish", default=None)

    def _replacement(self, new: NewRecord, post: Post, pair: Pair) -> Outcome:
        """The post keeps its status and filing, and its explanation unless the record has one."""
        known, record, better = self._known, new.record, new.fields
        stored, name = known.fields(post), known.described(post)
        names_answer = stored.answer.casefold() in stored.explanation.casefold()
        is_outdated = pair.relation == "conflict" and names_answer  # it argues for the old key
        wanted = replace(
            stored,
            stem=better.stem,
            type=better.type,
            choices=better.choices,
            correct_idx=better.correct_idx,
            explanation=better.explanation or ("" if is_outdated else stored.explanation),
        )
        if post.id in self._rewritten:
            return SetAside(record.ref, "skip", f"another record of this plan rewrites {name}")
        if any(edit.after.stem == better.stem != edit.before.stem for _, edit in known.edits(post)):
            return SetAside(record.ref, "skip", f"{name} had this wording, and was edited since")
        if problems := self._checks.problems(wanted, stored):
            return rejected(record.ref, wanted, problems)
        if held := self._with_markup.get(record):
            return held
        self._rewritten.add(post.id)
        self._admit(record.ref)
        self.same_as[record] = post.id
        reason = f"replaces the {listed(changed_fields(stored, wanted))} of {name}, by a verdict"
        return WantedQuestion(record.ref, reason, wanted, post.id)

    def _why_new(self, rivals: list[Neighbour]) -> str:
        if not rivals:
            return "new"
        other, pair = rivals[0]
        if pair.relation == "same_stem":
            return f"new; {self._name(other)} has the same stem, with other choices"
        return f"new; kept beside {self._name(other)}, by a verdict"

    def _name(self, question: Question) -> str:
        ref = parse_ref(question.ref)
        if ref in self._former:
            return f"the former wording of {self._known.described(self._former[ref])}"
        return self._known.described(self._known.posts[ref.id]) if isinstance(ref, PostRef) else ref
