"""`--fill-gaps`: the fewest questions, near enough, that make subjects playable."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Subject
from qwsync.core.capacity import PROGRESSIVE, Request, Shortfall
from qwsync.core.fields import Fields
from qwsync.core.question import Question

_Slot = tuple[str, bool]  # a subject's slug, and whether its easy half is meant


@dataclass(frozen=True)
class Filling:
    chosen: set[int]  # positions among the offers
    lacking: dict[str, Shortfall]  # by slug: what is missing even with every offer


def fill_gaps(
    offers: Sequence[Fields | Question],
    shortfalls: Mapping[str, Shortfall],
    subjects: Sequence[Subject],
    request: Request,
    plugin: Plugin,
) -> Filling:
    """Earlier offers are preferred. A subject that can't be completed gets nothing of its own."""
    needs: Counter[_Slot] = Counter()
    for slug, shortfall in shortfalls.items():
        if slug not in plugin.disabled_subjects:
            needs[slug, True], needs[slug, False] = shortfall.easy, shortfall.harder
    needs = +needs
    counts_for = {
        slug: needy
        for slug, pools in _pools_by_subject(subjects, plugin).items()
        if (needy := [pool for pool in pools if needs[pool, True] or needs[pool, False]])
    }
    is_useless = counts_for.keys().isdisjoint
    useful = [at for at, fields in enumerate(offers) if not is_useless(fields.subjects)]
    slots = [_slots(offers[at], counts_for, request) for at in useful]
    missing = needs - Counter(chain.from_iterable(slots))
    lacking = {slug: Shortfall(missing[slug, True], missing[slug, False]) for slug, _ in missing}
    needs = Counter({slot: n for slot, n in needs.items() if slot[0] not in lacking})
    slots = [[slot for slot in of_offer if slot in needs] for of_offer in slots]
    chosen = _without_spares(_cheapest_first(slots, needs), slots, needs)
    return Filling({useful[offer] for offer in chosen}, lacking)


def _pools_by_subject(subjects: Sequence[Subject], plugin: Plugin) -> dict[str, list[str]]:
    by_id = {subject.id: subject for subject in subjects}
    pools = {}
    for subject in subjects:
        line = [subject]
        while plugin.nested_pools and (parent := by_id.get(line[-1].parent)) and parent not in line:
            line.append(parent)
        pools[subject.slug] = [one.slug for one in line]
    return pools


def _slots(
    fields: Fields | Question, counts_for: Mapping[str, list[str]], request: Request
) -> list[_Slot]:
    fits = request.difficulty in (PROGRESSIVE, fields.difficulty)
    if not fits or not request.matches(fields.lang, fields.type):
        return []
    is_easy = fields.difficulty == "easy"
    slots = [(pool, is_easy) for slug in fields.subjects for pool in counts_for.get(slug, ())]
    return slots if len(slots) < 2 else list(dict.fromkeys(slots))


def _cheapest_first(slots: list[list[_Slot]], needs: Counter[_Slot]) -> dict[int, None]:
    """The offers taken, in the order of taking."""
    serving: dict[_Slot, list[int]] = defaultdict(list)
    for offer, of_offer in enumerate(slots):
        for slot in of_offer:
            serving[slot].append(offer)
    left = needs.copy()
    chosen: dict[int, None] = {}

    def cost(slug: str) -> tuple[int, str]:
        return max(0, left[slug, True]) + max(0, left[slug, False]), slug

    def worth(offer: int) -> int:
        return len([slot for slot in slots[offer] if left[slot] > 0])

    queue = sorted({cost(slug) for slug, _ in needs})
    while queue:
        _, slug = heapq.heappop(queue)
        for slot in ((slug, True), (slug, False)):
            if left[slot] <= 0:
                continue
            free = [offer for offer in serving[slot] if offer not in chosen]
            for offer in heapq.nlargest(left[slot], free, key=worth):
                chosen[offer] = None
                for served in slots[offer]:
                    left[served] -= 1
                    heapq.heappush(queue, cost(served[0]))
    return chosen


def _without_spares(
    chosen: Iterable[int], slots: list[list[_Slot]], needs: Counter[_Slot]
) -> set[int]:
    """A question taken for one subject can be made needless by those taken for a later one."""
    kept = set(chosen)
    supply = Counter(slot for offer in kept for slot in slots[offer])
    for offer in sorted(kept, reverse=True):
        if all(supply[slot] > needs[slot] for slot in slots[offer]):
            kept.remove(offer)
            supply.subtract(slots[offer])
    return kept
