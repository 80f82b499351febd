"""Whether two answers say the same, however they are written."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from qwsync.match.keys import is_about_choices, text_key
from qwsync.match.symbols import formulas
from qwsync.match.vocabulary import NUMBER_WORDS, TRUTH_VALUES
from qwsync.match.words import NEGATION, Terms, tokens

SAME_SPELLING = 85  # rapidfuzz's ratio, out of 100


@dataclass(frozen=True, slots=True)
class Answer:
    key: str
    terms: tuple[str, ...]  # sorted, and never empty
    is_evidence: bool  # `True` and `All of these` say nothing about what was asked
    is_about_choices: bool = False


def read_answer(text: str, terms: Terms) -> Answer:
    key = text_key(text)
    if key in TRUTH_VALUES:
        return Answer(key, (f"={TRUTH_VALUES[key]}",), is_evidence=False)
    if is_about_choices(key):
        return Answer(key, (f"={key[:3]}",), is_evidence=False, is_about_choices=True)
    if key in NUMBER_WORDS:
        return Answer(key, (NUMBER_WORDS[key],), is_evidence=True)
    found = {key} if formulas(text) else terms.of(tokens(text))
    return Answer(key, tuple(sorted(found)) or (key or text,), is_evidence=True)


def answers_agree(a: Answer, b: Answer) -> bool:
    """Equal, one within the other (`Rupee`, `Indian rupee`), or spelled almost alike."""
    if a.terms == b.terms or (a.key and a.key == b.key):
        return True
    if not (a.is_evidence and b.is_evidence):
        return False
    only_a, only_b = set(a.terms).difference(b.terms), set(b.terms).difference(a.terms)
    if NEGATION in only_a or NEGATION in only_b:
        return False
    if not only_a or not only_b:
        return True
    rest_a, rest_b = "".join(sorted(only_a)), "".join(sorted(only_b))
    if not (rest_a + rest_b).isalpha():
        return False
    return fuzz.ratio(a.key, b.key) >= SAME_SPELLING and fuzz.ratio(rest_a, rest_b) >= 70
