"""Whether two answers say the same, however they are written."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from qwsync.match.keys import is_about_choices, text_key
from qwsync.match.words import NEGATION, TRUTH_VALUES, Terms, formulas, spelled_alike, tokens

_NUMERAL = re.compile(r"\d.*|[ivx]+")
_LIST = re.compile(r"\s(?:and|or|und|et|&)\s|,\s.*,\s")


class Kind(Enum):
    """How much an equal answer says about whether the same was asked."""

    TEXT = auto()
    NUMBER = auto()  # little
    TRUTH = auto()  # nothing
    ABOUT_CHOICES = auto()  # nothing, unless the choices agree


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    key: str
    terms: tuple[str, ...]  # sorted, and never empty
    kind: Kind

    @property
    def is_evidence(self) -> bool:
        return self.kind in (Kind.TEXT, Kind.NUMBER)


def read_answer(text: str, terms: Terms) -> Answer:
    key = text_key(text) or text
    if key in TRUTH_VALUES:
        return Answer(text, key, (f"={TRUTH_VALUES[key]}",), Kind.TRUTH)
    if is_about_choices(key):
        return Answer(text, key, (f"={key[:3]}",), Kind.ABOUT_CHOICES)
    found = tuple(sorted(terms.of(tokens(text)) | formulas(text))) or (key,)
    is_number = all(not term[0].isalpha() for term in found)
    return Answer(text, key, found, Kind.NUMBER if is_number else Kind.TEXT)


def added_terms(a: Answer, b: Answer) -> set[str] | None:
    """What the longer answer adds (`Indian` to `Rupee`), or None if the two disagree."""
    if a.terms == b.terms or a.key == b.key:
        return set()
    if not (a.is_evidence and b.is_evidence):
        return None
    only_a, only_b = set(a.terms).difference(b.terms), set(b.terms).difference(a.terms)
    rest_a = {one for one in only_a if not any(spelled_alike(one, other) for other in only_b)}
    rest_b = {one for one in only_b if not any(spelled_alike(one, other) for other in only_a)}
    added = rest_a | rest_b
    if len(rest_a) == len(a.terms) or NEGATION in added or formulas(a.text) != formulas(b.text):
        return None
    if rest_a and rest_b:
        return added if _mostly_alike(a, rest_a, b, rest_b) else None
    longer, shorter = (a, b) if rest_a else (b, a)
    if added and _LIST.search(longer.text) and len(shorter.terms) <= len(added):
        return None  # `Red` is not `Red and blue`
    if shorter.kind is Kind.NUMBER and any(term[0].isdigit() for term in added):
        return None  # nor `2000` `1923-2000`
    return added


def _mostly_alike(a: Answer, rest_a: set[str], b: Answer, rest_b: set[str]) -> bool:
    """`El Paso, TX` and `El Paso, Texas`, but no two lists, and no two numbers."""
    shared = len(a.terms) - len(rest_a)
    if shared < 2 * min(len(rest_a), len(rest_b)) or _LIST.search(a.text) or _LIST.search(b.text):
        return False
    return not any(_NUMERAL.fullmatch(term) for term in rest_a | rest_b)
