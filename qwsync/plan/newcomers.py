"""The step for a record that has no post yet: is it new, a repeat, or one for review?

A record is held only for a question that is on the bench or will be. Applying a plan adds to those
and leaves the set of distinct questions as it was, so it can release no record that was held.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qwsync.core.fields import Fields
from qwsync.core.question import Question
from qwsync.match.duplicates import duplicate_groups
from qwsync.match.pairs import Pair, find_pairs, pair_key
from qwsync.plan.keys import source_of
from qwsync.plan.model import Counterpart, State, Step
from qwsync.plan.records import Checks, Record, fields_of, question_of
from qwsync.plan.site import Site, described

_RELATION_WORDS = {"near": "near duplicate of", "conflict": "conflict with"}


@dataclass(slots=True)
class Newcomer:
    record: Record
    fields: Fields  # valid, with the site's slugs


class Admission:
    def __init__(
        self,
        site: Site,
        updated: Mapping[int, Fields],
        newcomers: Sequence[Newcomer],
        checks: Checks,
    ) -> None:
        self._site = site
        self._checks = checks
        bench = [
            question_of(str(post.id), updated[post.id])
            if post.id in updated
            else site.bench.question(post)
            for post in site.posts.values()
        ]
        self._held = {
            one.record: step
            for one in newcomers
            if (step := checks.hold_for_markup(one.record, one.fields))
        }
        # A clean copy goes before one with markup, which would otherwise keep it out.
        clean_first = sorted(newcomers, key=lambda one: one.record in self._held)
        questions = [*bench, *(question_of(n.record.question.ref, n.fields) for n in clean_first)]
        self._groups = {one.ref: group for group in duplicate_groups(questions) for one in group}
        self._pairs = self._pairs_by_ref(questions) if newcomers else {}
        self._admitted = {question.ref for question in bench}

    def _pairs_by_ref(self, questions: list[Question]) -> dict[str, list[tuple[Question, Pair]]]:
        firsts = [one for one in questions if self._groups.get(one.ref, [one])[0] is one]
        # In an order of their own, so that the pairs are the same once records have become posts.
        firsts.sort(key=lambda one: (one.stem, one.choices, one.correct_idx or 0, one.lang or ""))
        pairs: dict[str, list[tuple[Question, Pair]]] = defaultdict(list)
        for pair in find_pairs(firsts):
            pairs[pair.a.ref].append((pair.b, pair))
            pairs[pair.b.ref].append((pair.a, pair))
        return pairs

    def has_published_twin(self, post_id: int) -> bool:
        others = (one.ref for one in self._groups.get(str(post_id), ()) if one.ref != str(post_id))
        return any(self._site.posts[int(ref)].status == "publish" for ref in filter(_is_id, others))

    def first_of_group(self, post_id: int) -> str:
        group = self._groups.get(str(post_id))
        return group[0].ref if group else str(post_id)

    def step(self, newcomer: Newcomer, status: str) -> Step:
        """Call it for each newcomer in order."""
        record, fields = newcomer.record, newcomer.fields
        ref = record.question.ref
        if ref in self._groups and self._groups[ref][0].ref != ref:
            return self._repeat(record, self._groups[ref][0])
        related = [found for found in self._pairs.get(ref, ()) if found[0].ref in self._admitted]
        related.sort(key=lambda found: (found[1].relation != "conflict", -found[1].score))
        if stopped := self._stop_for_pair(newcomer, related) or self._held.get(record):
            return stopped
        self._admitted.add(ref)
        return record.step(
            "create",
            self._why_new(related),
            key=str(record.key),
            source=source_of(record.question, record.pack.path),
            after=State(status=status, digest=fields.digest, fields=fields),
        )

    def _repeat(self, record: Record, first: Question) -> Step:
        if not _is_id(first.ref):
            return record.step("skip", f"duplicate of {first.ref}, earlier in this plan")
        reason = f"already on the bench as {self._name(first)}"
        return record.step("skip", reason, post_id=int(first.ref))

    def _stop_for_pair(
        self, newcomer: Newcomer, related: list[tuple[Question, Pair]]
    ) -> Step | None:
        record, unsettled = newcomer.record, []
        for other, pair in related:
            if pair.relation == "duplicate":
                return self._repeat(record, other)
            if pair.relation not in _RELATION_WORDS:
                continue
            verdict = self._checks.decisions.verdict(pair_key(pair.a, pair.b))
            if verdict in ("same", "skip"):
                return record.step("skip", f"the same as {self._name(other)}, by a verdict")
            if verdict is None:
                unsettled.append((other, pair))
        if not unsettled:
            return None
        other, pair = unsettled[0]
        more = f" (and {len(unsettled) - 1:,} more to settle)" if len(unsettled) > 1 else ""
        return record.step(
            "review",
            f"{_RELATION_WORDS[pair.relation]} {self._name(other)}: {pair.reason}{more}",
            record=newcomer.fields,
            counterpart=Counterpart(ref=other.ref, fields=fields_of(other)),
            verdict_key=pair_key(pair.a, pair.b),
            verdicts=("keep both", "same"),
        )

    def _why_new(self, related: list[tuple[Question, Pair]]) -> str:
        if not related:
            return "new"
        other, pair = related[0]
        if pair.relation == "same_stem":
            return f"new; {self._name(other)} has the same stem, with other choices"
        return f"new; kept beside {self._name(other)}, by a verdict"

    def _name(self, question: Question) -> str:
        ref = question.ref
        return described(self._site.posts[int(ref)]) if _is_id(ref) else ref


def _is_id(ref: str) -> bool:
    return ref.isdecimal()
