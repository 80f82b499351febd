"""The search for questions that ask one fact in other words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, pairwise
from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from qwsync.core.question import Question
from qwsync.match.duplicates import MOST_PAIRS, Match, languages_match, repeated_keys
from qwsync.match.entries import (
    AnswerKind,
    AnswerTerms,
    Bank,
    Copies,
    Entry,
    added_terms,
    holders_of_terms,
)
from qwsync.match.keys import is_about_choices, text_key
from qwsync.match.likeness import Likeness, compare, least_share

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

# More questions than this with one answer and one word are a crowd, in which each is compared
# with a few others only. That keeps the search linear.
CROWD = 20
# Stems with the same terms are compared whatever their answers, up to this many.
_SAME_TERMS = 5
# So are those with the same answer and any word in common, if it answers at most this many.
_RARE_ANSWER = 8
_SLACK = 0.05
_EMBEDDED_TOGETHER = 5000  # pairs, which bounds the memory
_SAME_CHOICE = 85  # rapidfuzz's ratio, out of 100

_Pairs = Iterator[tuple[Entry, Entry]]


def near_links(
    questions: Sequence[Question], copies: Copies, embed: "Embed | None"
) -> Iterator[Match]:
    """Each question with the earlier ones that it is most like."""
    bank = Bank(questions, copies)
    judge = NearJudge(questions, copies, bank, embed)
    found: dict[int, dict[int, Match]] = defaultdict(dict)  # by later, then earlier position
    for link in judge.links(candidates(bank)):
        found[link.later][link.earlier] = link
    clusters = _large_clusters(found, bank)
    unpaired = [
        (first, one) for first, *others in clusters for one in others if one.at not in found
    ]
    for link in judge.links(unpaired):
        found[link.later][link.earlier] = link
    for links in found.values():
        yield from sorted(links.values(), key=lambda one: (-one.score, one.earlier))[:MOST_PAIRS]


def candidates(bank: Bank) -> _Pairs:
    """Each pair once. Which pairs come does not depend on the order of the bank."""
    seen: set[int] = set()
    searches = _with_same_terms(bank.entries), _with_a_rare_answer(bank), _with_an_answer_term(bank)
    for a, b in chain(*searches):
        positions = min(a.at, b.at) << 32 | max(a.at, b.at)
        if positions not in seen:
            seen.add(positions)
            yield a, b


def _with_an_answer_term(bank: Bank) -> _Pairs:
    by_answer: dict[str, list[Entry]] = defaultdict(list)
    for entry in bank.entries:
        for term in entry.answer.terms:
            by_answer[term].append(entry)
    for block in by_answer.values():
        # A rare answer that shares this term with no other has been searched already.
        if len(block) > _RARE_ANSWER or len(block) > bank.answer_counts[block[0].answer.terms]:
            yield from _within(block, bank)


def _with_a_rare_answer(bank: Bank) -> _Pairs:
    earlier: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in bank.entries:
        if 1 < bank.answer_counts[entry.answer.terms] <= _RARE_ANSWER:
            terms, others = set(entry.terms), earlier[entry.answer.terms]
            yield from ((other, entry) for other in others if not terms.isdisjoint(other.terms))
            others.append(entry)


def _with_same_terms(entries: list[Entry]) -> _Pairs:
    """Finds one-word answers that are spelled in two ways."""
    for alike in sorted(repeated_keys(enumerate(entry.terms for entry in entries))):
        if len(alike) <= _SAME_TERMS:
            yield from combinations([entries[at] for at in alike], 2)


def _within(block: list[Entry], bank: Bank) -> _Pairs:
    holders = holders_of_terms(block)
    in_several = {term for term, held in holders.items() if len(held) > 1}
    crowds: dict[str, list[Entry]] = defaultdict(list)
    for entry in block:
        if in_several.isdisjoint(entry.terms):
            continue
        shared = list(filter(in_several.__contains__, _rarest_terms(entry, bank)))
        if not shared:
            continue
        others = {one for term in shared if len(holders[term]) <= CROWD for one in holders[term]}
        heavier = [one for one in others if one.weight >= entry.weight and one is not entry]
        if heavier:
            yield from _close_enough(entry, heavier, bank)
        if len(holders[shared[0]]) > CROWD:
            crowds[shared[0]].append(entry)
    for crowd in crowds.values():
        yield from _within_crowd(crowd, bank)


def _within_crowd(crowd: list[Entry], bank: Bank) -> _Pairs:
    """Pair each entry with the one that sorts before it, and with the one of least weight."""
    crowd.sort(key=lambda entry: (entry.lang, entry.terms, entry.answer.key, entry.stem))
    lightest = min(crowd, key=lambda entry: entry.weight)
    yield from _close_enough(lightest, [one for one in crowd if one is not lightest], bank)
    for before, entry in pairwise(crowd):
        lighter, heavier = (before, entry) if before.weight <= entry.weight else (entry, before)
        yield from _close_enough(lighter, [heavier], bank)


def _rarest_terms(entry: Entry, bank: Bank) -> tuple[str, ...]:
    """So many of the rarest terms that a stem with none of them shares too little."""
    spare = (1 - least_share(entry)) * entry.weight
    for count, term in enumerate(entry.terms, start=1):
        spare -= bank.weights[term]
        if spare < 0:
            return entry.terms[:count]
    return entry.terms


def _close_enough(entry: Entry, heavier: list[Entry], bank: Bank) -> _Pairs:
    """A quick look at the terms that are spelled the same, with slack for those that are not."""
    terms = set(entry.terms)
    needed = (least_share(entry) - _SLACK) * entry.weight
    for other in heavier:
        if bank.weight(terms.intersection(other.terms)) >= needed:
            yield entry, other


class NearJudge:
    def __init__(
        self, questions: Sequence[Question], copies: Copies, bank: Bank, embed: "Embed | None"
    ) -> None:
        self._questions, self._copies, self._bank, self._embed = questions, copies, bank, embed
        self._wrong_keys: dict[int, set[str]] = {}

    def links(self, pairs: Iterable[tuple[Entry, Entry]]) -> Iterator[Match]:
        """The pairs that are near. Only those that the words leave in doubt are embedded."""
        in_doubt: list[tuple[Entry, Entry, Likeness]] = []
        for a, b in pairs:
            if not (likeness := self.likeness(a, b)):
                continue
            if self._embed and likeness.is_in_doubt:
                in_doubt.append((a, b, likeness))
            elif likeness.is_near():
                yield _link(a, b, likeness)
        while self._embed and in_doubt:
            some = in_doubt[-_EMBEDDED_TOGETHER:]
            del in_doubt[-_EMBEDDED_TOGETHER:]
            vectors = self._embed([entry.stem for a, b, _ in some for entry in (a, b)])
            cosines = (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
            for (a, b, likeness), cosine in zip(some, cosines, strict=True):
                if likeness.is_near(cosine):
                    yield _link(a, b, likeness)

    def likeness(self, a: Entry, b: Entry) -> Likeness | None:
        """None where a rule keeps the two apart."""
        added = added_terms(a.answer, b.answer) if languages_match(a.lang, b.lang) else None
        if added is None:
            return None
        likeness = compare(a, b, added, self._bank)
        choices_matter = a.answer.kind is AnswerKind.ABOUT_CHOICES or a.answer.key != b.answer.key
        if likeness and choices_matter:
            return (
                likeness if _choices_allow(a.answer, b.answer, *map(self._wrong, (a, b))) else None
            )
        return likeness

    def _wrong(self, entry: Entry) -> set[str]:
        """The wrong choices of every member of the group."""
        if entry.at not in self._wrong_keys:
            members = (self._questions[at] for at in self._copies.get(entry.at, [entry.at]))
            texts = {text for member in members for text in member.wrong_choices}
            self._wrong_keys[entry.at] = set(map(text_key, texts))
        return self._wrong_keys[entry.at]


def _large_clusters(found: Mapping[int, Iterable[int]], bank: Bank) -> Iterator[list[Entry]]:
    """Crowds of questions that near pairs join, each in the order of the list.

    A crowd is searched thinly, so a member may have met only later ones. An import would let it
    through, unless it is also compared with the first.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    for later, earlier_ones in found.items():
        for earlier in earlier_ones:
            neighbours[earlier].append(later)
            neighbours[later].append(earlier)
    entry_at = {entry.at: entry for entry in bank.entries if entry.at in neighbours}
    while neighbours:
        start, waiting = neighbours.popitem()
        members = {start}
        while waiting:
            members.add(at := waiting.pop())
            waiting += neighbours.pop(at, [])
        if len(members) > CROWD:
            yield [entry_at[at] for at in sorted(members)]


def _choices_allow(a: AnswerTerms, b: AnswerTerms, wrong_a: set[str], wrong_b: set[str]) -> bool:
    """`All of these` needs the same choices, and a question may itself tell two answers apart."""
    if a.kind is AnswerKind.ABOUT_CHOICES:
        named_a = {key for key in wrong_a if not is_about_choices(key)}
        named_b = {key for key in wrong_b if not is_about_choices(key)}
        shared = min(_count_alike(named_a, named_b), _count_alike(named_b, named_a))
        return 2 * shared > max(len(named_a), len(named_b))
    return a.key not in wrong_b and b.key not in wrong_a


def _count_alike(keys: set[str], others: set[str]) -> int:
    return sum(any(fuzz.ratio(key, other) >= _SAME_CHOICE for other in others) for key in keys)


def _link(a: Entry, b: Entry, likeness: Likeness) -> Match:
    answer = "the same answer" + ("" if a.answer.key == b.answer.key else " in other words")
    reason = (
        f"{answer}, and the stems share {likeness.share:.0%} of the shorter one's telling words"
    )
    return Match(min(a.at, b.at), max(a.at, b.at), "near", round(likeness.share, 2), reason)
