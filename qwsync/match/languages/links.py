"""Groups of questions that translate each other, and those among them whose keys differ."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TYPE_CHECKING

from qwsync.core.collector import collector_paused
from qwsync.core.question import Question
from qwsync.core.validator import MAX_CHOICES
from qwsync.decisions import Decisions, verdict_key
from qwsync.match.keys import text_key
from qwsync.match.languages.evidence import MultilingualBank
from qwsync.match.languages.glossary import learn_glossary
from qwsync.match.languages.scoring import FOUND, SURE, key_doubts, scored_candidates

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed

_HALF = 12  # characters of a link's key that stand for one question
_LINK_KEY = re.compile(f"([0-9a-f]{{{_HALF}}})-([0-9a-f]{{{_HALF}}})")
_CERTAIN = float("inf")


@dataclass(frozen=True, slots=True)
class TranslationLink:
    a: Question
    b: Question
    score: float  # log odds

    @property
    def is_certain(self) -> bool:
        return self.score == _CERTAIN


@dataclass
class Translations:
    groups: list[list[Question]] = field(default_factory=list)  # the largest language comes first
    sure_groups: list[list[Question]] = field(default_factory=list)  # without the weaker links
    links: list[TranslationLink] = field(default_factory=list)  # those that made the groups
    # For two refs of a sure group, in either order: above 1, they mark different answers.
    key_doubts: dict[frozenset[str], float] = field(default_factory=dict)
    not_compared: list[tuple[str, str]] = field(default_factory=list)  # labels of two scripts


def link_key(a: Question, b: Question) -> str:
    """Names a link in decisions.toml. It outlasts a change of key, which is the usual repair."""
    return "-".join(sorted(map(_half_key, (a, b))))


def _half_key(question: Question) -> str:
    texts = (text_key(question.stem), *sorted(map(text_key, question.choices)))
    return verdict_key((question.lang or "").lower(), *texts)[:_HALF]


@collector_paused()
def find_translations(
    questions: Sequence[Question],
    known: Iterable[tuple[str, str]],
    decisions: Decisions,
    embed: "Embed | None" = None,
) -> Translations:
    """`known` holds the refs of links that are certain. Every label must be right already."""
    by_label: dict[str, list[Question]] = defaultdict(list)
    for question in questions:
        if question.lang and 0 < len(question.choices) <= MAX_CHOICES:
            by_label[question.lang.lower()].append(question)
    if len(by_label) < 2:
        return Translations()
    labels = sorted(by_label, key=lambda label: (-len(by_label[label]), label))
    by_language = [by_label[label] for label in labels]

    bank = MultilingualBank(by_language, [{}] * len(labels), None)
    certain, broken = _settled(bank.questions, known, decisions)
    teaching = _Grouping(bank, broken)
    teaching.join([*certain, *scored_candidates(bank)], SURE)
    glossaries = [learn_glossary(teaching.links_to_first(at)) for at in range(len(labels))]
    del bank, teaching  # their vectors are most of the memory in use

    bank = MultilingualBank(by_language, glossaries, embed)
    links = [*certain, *scored_candidates(bank)]
    grouping = _Grouping(bank, broken)
    grouping.join(links, SURE)
    sure = grouping.groups()
    grouping.join(links, FOUND)
    return Translations(
        groups=[[bank.questions[at] for at in group] for group in grouping.groups()],
        sure_groups=[[bank.questions[at] for at in group] for group in sure],
        links=grouping.links,
        key_doubts=key_doubts(bank, sure),
        not_compared=[
            (labels[a], labels[b])
            for a, b in combinations(range(len(labels)), 2)
            if bank.scripts[a] != bank.scripts[b] and not embed
        ],
    )


_Link = tuple[float, int, int]  # a score, and two positions in the bank


def _settled(
    questions: Sequence[Question], known: Iterable[tuple[str, str]], decisions: Decisions
) -> tuple[list[_Link], set[frozenset[int]]]:
    """The links that are certain, and those that a verdict breaks."""
    judged = [found for key in decisions.verdicts if (found := _LINK_KEY.fullmatch(key))]
    holders = defaultdict(list)
    for at, question in enumerate(questions if judged else ()):
        holders[_half_key(question)].append(at)
    pairs: dict[str | None, list[tuple[int, int]]] = defaultdict(list)
    for key in judged:
        pairs[decisions.verdict(key[0])] += [
            (a, b) for a in holders[key[1]] for b in holders[key[2]]
        ]
    place = {question.ref: at for at, question in enumerate(questions)}
    imported = [(place[a], place[b]) for a, b in known if a in place and b in place]
    certain = [(_CERTAIN, a, b) for a, b in imported + pairs["same"]]
    return certain, set(map(frozenset, pairs["keep both"]))


class _Grouping:
    """Joins questions by the best links first, with each language at most once in a group."""

    def __init__(self, bank: MultilingualBank, broken: set[frozenset[int]]) -> None:
        self._questions, self._languages = bank.questions, bank.languages.tolist()
        self._broken = broken
        self._group_of: dict[int, list[int]] = {}
        self.links: list[TranslationLink] = []

    def join(self, links: list[_Link], least: float) -> None:
        for score, a, b in sorted(links, key=lambda link: -link[0]):
            if score < least:
                break
            ours, theirs = self._group_of.get(a, [a]), self._group_of.get(b, [b])
            if all(self._can_meet(one, other) for one in ours for other in theirs):
                joined = sorted(ours + theirs)
                self._group_of.update(dict.fromkeys(joined, joined))
                self.links.append(TranslationLink(self._questions[a], self._questions[b], score))

    def _can_meet(self, a: int, b: int) -> bool:
        return self._languages[a] != self._languages[b] and frozenset((a, b)) not in self._broken

    def groups(self) -> list[list[int]]:
        return sorted(group for at, group in self._group_of.items() if at == group[0])

    def links_to_first(self, language: int) -> Iterator[tuple[Question, Question]]:
        """Questions of a language, each with its version in the largest one."""
        for at, (first, *_) in self._group_of.items():
            if self._languages[at] == language != self._languages[first] == 0:
                yield self._questions[at], self._questions[first]
