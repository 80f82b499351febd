"""The step for a record that has no post yet: is it new, a repeat, or one for review?

A record is held only for a question that is on the bench or will be. Applying a plan adds to those
and leaves the set of distinct questions as it was, so it can release no record that was held.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qwsync.core.fields import Fields, fields_of, question_of
from qwsync.core.question import Question
from qwsync.match.duplicates import MOST_PAIRS
from qwsync.match.pairs import pair_key
from qwsync.plan.keys import source_of
from qwsync.plan.model import Counterpart, State, Step
from qwsync.plan.neighbours import Neighbour, Neighbours
from qwsync.plan.records import Checks, Record
from qwsync.plan.site import Site, described

_STOPPING = {"near": "near duplicate of", "conflict": "conflict with"}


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
        self._with_markup = {
            one.record: step
            for one in newcomers
            if (step := checks.hold_for_markup(one.record, one.fields))
        }
        # A clean copy goes before one with markup, which would otherwise keep it out.
        clean_first = sorted(newcomers, key=lambda one: one.record in self._with_markup)
        records = [one.record.question for one in clean_first]
        self.neighbours = Neighbours([*bench, *records], search=bool(records))
        self._admitted: set[str] = set()
        self._beside_admitted: set[str] = set()
        for question in bench:
            self._admit(question.ref)

    def _admit(self, ref: str) -> None:
        self._admitted.add(ref)
        for other, pair in self.neighbours.of(ref):
            if pair.relation in _STOPPING:
                self._beside_admitted.add(other.ref)

    def step(self, newcomer: Newcomer, status: str) -> Step:
        """Call it for each newcomer in order."""
        record, fields = newcomer.record, newcomer.fields
        first = self.neighbours.first(record.question)
        if first is not record.question:
            return self._repeat(record, first)
        rivals = self._rivals(first.ref)
        if stopped := self._stop_for_pair(newcomer, rivals) or self._with_markup.get(record):
            return stopped
        self._admit(first.ref)
        return record.step(
            "create",
            self._why_new(rivals),
            key=str(record.key),
            source=source_of(record.question, record.pack.path),
            after=State(status=status, digest=fields.digest, fields=fields),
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

    def _repeat(self, record: Record, first: Question) -> Step:
        if not first.ref.isdecimal():
            return record.step("skip", f"duplicate of {first.ref}, in this plan")
        reason = f"already on the bench as {self._name(first)}"
        return record.step("skip", reason, post_id=int(first.ref))

    def _stop_for_pair(self, newcomer: Newcomer, rivals: list[Neighbour]) -> Step | None:
        record, unsettled = newcomer.record, []
        for other, pair in rivals:
            if pair.relation == "duplicate":
                return self._repeat(record, other)
            if pair.relation not in _STOPPING:
                continue
            verdict = self._checks.decisions.verdict(pair_key(pair.a, pair.b))
            if verdict in ("same", "skip"):
                return record.step("skip", f"the same as {self._name(other)}, by a verdict")
            if verdict is None:
                unsettled.append(Neighbour(other, pair))
        if not unsettled:
            return None
        other, pair = unsettled[0]
        more = f" (and {len(unsettled) - 1:,} more to settle)" if len(unsettled) > 1 else ""
        return record.step(
            "review",
            f"{_STOPPING[pair.relation]} {self._name(other)}: {pair.reason}{more}",
            record=newcomer.fields,
            counterpart=Counterpart(ref=other.ref, fields=fields_of(other)),
            verdict_key=pair_key(pair.a, pair.b),
            verdicts=("keep both", "same"),
        )

    def _why_new(self, rivals: list[Neighbour]) -> str:
        if not rivals:
            return "new"
        other, pair = rivals[0]
        if pair.relation == "same_stem":
            return f"new; {self._name(other)} has the same stem, with other choices"
        return f"new; kept beside {self._name(other)}, by a verdict"

    def _name(self, question: Question) -> str:
        ref = question.ref
        return described(self._site.posts[int(ref)]) if ref.isdecimal() else ref
