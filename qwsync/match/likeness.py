"""How alike two stems are, given that their answers agree."""

from qwsync.match.candidates import Entry
from qwsync.match.symbols import formulas
from qwsync.match.words import NEGATION, Terms, tokens

LEAST_EXACT = 0.6
LEAST_EXACT_WITHOUT_EVIDENCE = 0.9


class Judge:
    def __init__(self, entries: list[Entry], terms: Terms, weights: dict[str, int]) -> None:
        self._terms, self._weights = terms, weights

    def score(self, a: Entry, b: Entry) -> float:
        negated = [NEGATION in self._terms.of(tokens(one.stem)) for one in (a, b)]
        if formulas(a.stem) != formulas(b.stem) or negated[0] != negated[1]:
            return 0
        shared = sum(self._weights[term] for term in set(a.terms).intersection(b.terms))
        return shared / min(a.weight, b.weight)
