"""Subjects whose names say that they are one subject."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from qwsync.core.bench import Subject
from qwsync.core.search import folded

_WORDS = re.compile(r"[+#]|[^\s+#&,.:;/_()!?–—-]+")
_FILLERS = ("the", "and", "of")
_SYNONYMS = {"tv": "television", "movie": "film", "cinema": "film"}
_PLURAL = re.compile(r"(?<=\w\w[^s])s$")
_ENDS_BEFORE_S = re.compile(r"(?<=\w\w)(ie|y)$")  # stories and story; movies and movie
# The names that get clipped: math, tech, chem. `Light` is no short form of `Lighthouses`.
_FIELD_OF_STUDY = re.compile(r"\w+(ics|logy|graphy|nomy|metry|istry)")
_SHORTEST_CLIPPING = 4


def find_twins(subjects: Sequence[Subject]) -> Iterator[tuple[Subject, Subject]]:
    """Each likely twin, with the first of `subjects` that it repeats."""
    keys = {one.id: _key(one.name) for one in subjects}
    whole_words = _whole_words(subjects, set(keys.values()))
    distinct: dict[str, list[Subject]] = defaultdict(list)
    for one in subjects:
        alike = distinct[whole_words.get(keys[one.id], keys[one.id])]
        if first := next((other for other in alike if _may_be_one(one, other)), None):
            yield one, first
        elif keys[one.id]:
            alike.append(one)


def _may_be_one(one: Subject, other: Subject) -> bool:
    """`Europe` under History is not `Europe` under Geography."""
    groups = [_key(subject.name.rpartition(":")[0]) for subject in (one, other)]
    if all(groups) and groups[0] != groups[1]:
        return False
    return one.parent in (0, other.parent, other.id) or other.parent in (0, one.id)


def _key(name: str) -> str:
    """Of `Science: Maths`, the part after the group."""
    words = _WORDS.findall(re.sub("['’]", "", folded(name.rpartition(":")[2])))
    singular = (_PLURAL.sub("", word) for word in words if word not in _FILLERS)
    return " ".join(sorted(_ENDS_BEFORE_S.sub("y", _SYNONYMS.get(one, one)) for one in singular))


def _whole_words(subjects: Sequence[Subject], keys: set[str]) -> dict[str, str]:
    """The key that each clipped one stands for, unless it could stand for several."""
    wholes = defaultdict(set)
    for one in subjects:
        if _FIELD_OF_STUDY.fullmatch(folded(one.name.rpartition(":")[2]).strip()):
            whole = _key(one.name)
            for length in range(_SHORTEST_CLIPPING, len(whole)):
                if whole[:length] in keys:
                    wholes[whole[:length]].add(whole)
    return {clipped: found.pop() for clipped, found in wholes.items() if len(found) == 1}
