"""Whether two stems ask the same fact, given that their answers agree."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from qwsync.match.answers import Kind
from qwsync.match.entries import Bank, Entry
from qwsync.match.symbols import formulas
from qwsync.match.tuning import DOUBT, FRAME, NAMES_MISSING
from qwsync.match.words import NEGATION, same_root, tokens


@dataclass(frozen=True, slots=True)
class _Side:
    """One stem of a pair."""

    stem: str
    sequence: list[str]  # its terms in order, with negations
    own: set[str]  # terms that the other stem and the answers lack
    names: set[str]  # terms that are numbers or not in lower case


def likeness(a: Entry, b: Entry, bar: float, bank: Bank) -> float | None:
    """The share of the shorter stem's weight that the other holds, if they ask the same."""
    if (b.weight, b.terms) < (a.weight, a.terms):
        a, b = b, a
    own_a, own_b = _own_terms(a, b), _own_terms(b, a)
    missing = bank.weight(own_a)
    shared = a.weight - bank.weight(set(a.terms).intersection(a.answer.terms + b.answer.terms) - set(b.terms)) - missing
    if not shared:
        return None
    if not (a.answer.is_evidence and b.answer.is_evidence):
        score = shared / (shared + max(missing, bank.weight(own_b)))
        reached = score
    else:
        score = shared / (shared + missing)
        reached = shared / (shared + missing + DOUBT) if missing or own_b else 1
    if reached < bar:
        return None
    short, long = _side(a, own_a, bank), _side(b, own_b, bank)
    any_word = a.answer.kind is not Kind.TEXT or b.answer.kind is not Kind.TEXT
    differ = (
        _is_negated(short, long) != _is_negated(long, short)
        or _symbols_differ(short, long)
        or _names_differ(short, long, bank)
        or _one_frame(short, long, any_word)
    )
    return None if differ else score


def _own_terms(entry: Entry, other: Entry) -> set[str]:
    own = set(entry.terms).difference(other.terms, entry.answer.terms, other.answer.terms)
    rivals = set(other.terms).difference(entry.terms)
    by_start: dict[str, list[str]] = {}
    for rival in rivals:
        by_start.setdefault(rival[:2], []).append(rival)
    return {
        term
        for term in own
        if not any(same_root(term, rival) for rival in by_start.get(term[:2], ()))
    }


def _side(entry: Entry, own: set[str], bank: Bank) -> _Side:
    words = [word for word in tokens(entry.stem) if bank.terms[word]]
    names = {bank.terms[word] for word in words if not word[0].islower()}
    return _Side(entry.stem, [bank.terms[word] for word in words], own, names - {NEGATION})


def _is_negated(side: _Side, other: _Side) -> bool:
    """A negation in the midst of an added clue doesn't change what is asked."""
    for at, term in enumerate(side.sequence):
        if term == NEGATION:
            around = side.sequence[max(at - 1, 0) : at] + side.sequence[at + 1 : at + 2]
            if NEGATION in other.sequence or len(side.own) < 4 or not side.own.issuperset(around):
                return True
    return False


def _symbols_differ(short: _Side, long: _Side) -> bool:
    """A formula may be an added clue, unless the other stem has one of its own or its operands."""
    in_short, in_long = formulas(short.stem), formulas(long.stem)
    if in_short - in_long and in_long - in_short:
        return True
    for side, other, added in (short, long, in_short - in_long), (long, short, in_long - in_short):
        words = {word.casefold() for word in tokens(other.stem)}
        for formula in added:
            if not side.own or words.intersection(tokens(formula)):
                return True
    return False


def _names_differ(short: _Side, long: _Side, bank: Bank) -> bool:
    """Each has names of its own, and the longer lacks most of the shorter one's."""
    missing = bank.weight(short.own & short.names)
    return bool(long.own & long.names) and missing > NAMES_MISSING * bank.weight(short.names)


def _one_frame(short: _Side, long: _Side, any_word: bool) -> bool:
    """One sentence with a name or number swapped; where the answer says little, with any word."""
    if Levenshtein.normalized_similarity(short.sequence, long.sequence) < FRAME:
        return False
    if any_word and not short.own and not long.own:
        return _numbers(short) != _numbers(long)
    if any_word:
        return bool(short.own and long.own)
    return bool(short.own & short.names and long.own & long.names)


def _numbers(side: _Side) -> list[str]:
    return [term for term in side.sequence if term[0].isdigit()]
