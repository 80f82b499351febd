"""Every way to read one key, and the choice of one way for a whole file."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from qwsync.config import KeyReading
from qwsync.corpus import vocabulary
from qwsync.corpus.choices import Choices
from qwsync.corpus.names import compact, meaning_of

Fits = dict[KeyReading, int]  # the choice that each reading of a key names

DESCRIPTIONS: dict[KeyReading, str] = {
    "label": "a choice's letter or label",
    "text": "the answer's text",
    "from_0": "a position from 0",
    "from_1": "a position from 1",
}
# Where each of two readings has keys that only it fits, one must have this many times as many.
_CLEAR_MAJORITY = 4
_PLAIN_KEYS = frozenset("0123456789ABCDE")  # F can mean False
_NUMBER = re.compile(r"([0-9]{1,3})(?:[.,]0+)?")
_WHOLE_AS_FLOAT = re.compile(r"(-?[0-9]+)\.0")  # as a data frame writes a column with gaps
_DRESSED = re.compile(
    r"(?:(?:option|choice|answer|letter|antwort|r[ée]ponse|choix|respuesta|opci[óo]n)[\s:]++)?"
    r"[(\[*\"']{0,2}([a-z]|[0-9]{1,2})(?:[.:)\]*\"']++|\s++[-–—]\s|\s++(?=\()|$)\s*+(.*)",
    re.S | re.I | re.A,
)
_SEPARATORS = re.compile(r"[,;|/&+\n]|\s(?:and|und|et|y)\s")
_LETTER_RUN = re.compile(r"(?:[A-H] ?){2,8}")


class AmbiguousKeysError(Exception):
    def __init__(self, name: str, one: KeyReading, other: KeyReading) -> None:
        super().__init__(name)
        self.name = name
        self.readings = (one, other)


@dataclass(slots=True, eq=False)
class Key:
    name: str
    text: str
    fits: Fits
    is_truth_word: bool  # `True` is at home among letters and numbers, so it has no vote


def key_of(name: str, text: str, choices: Choices) -> Key:
    texts = choices.texts
    if text in _PLAIN_KEYS and all(texts) and text not in texts and text.lower() not in texts:
        return _plain_key(name, text, len(texts), choices.labels, choices.own_labels)
    fits = fits_of(text, choices)
    is_truth_word = fits.keys() == {"text"} and vocabulary.truth(text, initials=True) is not None
    return Key(name, text, fits, is_truth_word)


@lru_cache(maxsize=1024)
def _plain_key(name: str, text: str, count: int, labels: tuple[str, ...], own_labels: bool) -> Key:
    """Most keys are a digit or letter that is no choice's text, and many records can share one."""
    return Key(name, text, fits_of(text, Choices(["?"] * count, labels, own_labels)), False)


def fits_of(key: str, choices: Choices) -> Fits:
    """The readings under which a key names a choice that is not blank."""
    texts = choices.texts
    named: dict[KeyReading, int | None] = {"text": _by_text(key, texts)}
    if number := _NUMBER.fullmatch(key):
        named["from_0"], named["from_1"] = int(number[1]), int(number[1]) - 1
        if choices.own_labels and number[1] in choices.labels:
            named["label"] = choices.labels.index(number[1])
    else:
        named["label"] = _by_label(key, choices)
    return {
        reading: at
        for reading, at in named.items()
        if at is not None and 0 <= at < len(texts) and texts[at]
    }


def names_several(key: str, choices: Choices) -> bool:
    parts = key.replace(" ", "") if _LETTER_RUN.fullmatch(key) else _SEPARATORS.split(key)
    keys = {part.strip() for part in parts} - {""}
    return 1 < len(keys) <= len(choices.texts) and all(fits_of(key, choices) for key in keys)


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())


def _by_text(key: str, texts: list[str]) -> int | None:
    if key in texts:
        return texts.index(key)
    if len(key) == 1 and key.isdigit():
        return None
    if (whole := _WHOLE_AS_FLOAT.fullmatch(key)) and whole[1] in texts:
        return texts.index(whole[1])
    wanted = _loose(key)
    alike = [text for text in texts if len(text) >= len(wanted) // 2 and _loose(text) == wanted]
    if not alike and (value := vocabulary.truth(key, initials=True)) is not None:
        alike = [text for text in texts if vocabulary.truth(text) is value]
    return texts.index(alike[0]) if len(set(alike)) == 1 else None


def _by_label(key: str, choices: Choices) -> int | None:
    if key.lower() in choices.labels:
        return choices.labels.index(key.lower())
    if dressed := _DRESSED.fullmatch(key):
        at = _place_of(dressed[1].lower(), choices)
        rest = _loose(dressed[2])
        text = _loose(choices.texts[at]) if at is not None and at < len(choices.texts) else ""
        return at if rest in ("", text, f"({text})") else None
    label = _heading_label(key) if len(key) < 30 else None
    return _place_of(label, choices) if label else None


@lru_cache(maxsize=256)
def _heading_label(key: str) -> str | None:
    """The `2` of `Option 2` or `A2`. The last character rules most answers out cheaply."""
    if key[-1].lower() not in "abcdefghij0123456789)":
        return None
    meaning = meaning_of(key)
    if not meaning or meaning.role != "choice":
        return None
    return meaning.label if meaning.rank == 0 or re.fullmatch("[Aa][0-9]", key) else None


def _place_of(label: str, choices: Choices) -> int | None:
    if label in choices.labels:
        return choices.labels.index(label)
    if choices.labels and all(
        other.isdigit() if label.isdigit() else len(other) == 1 and not other.isdigit()
        for other in choices.labels
    ):
        return None
    at = int(label) - 1 if label.isdigit() else ord(label) - ord("a")
    return at if at >= 0 else None


def decide(name: str, votes: Mapping[Key, int], first_label: str | None) -> KeyReading | None:
    """The reading of the key field `name`, from all its keys; None if none fits any.

    Where two readings give different answers, count the keys that fit only the one, and only the
    other. A clear majority wins. Otherwise the names of the key and choice columns decide, and if
    they don't, the caller may still settle it by a second key field.
    """
    patterns: Counter[tuple[tuple[KeyReading, int], ...]] = Counter()
    for key, count in votes.items():
        patterns[tuple(key.fits.items())] += count
    tally = [(dict(pattern), count) for pattern, count in patterns.items()]
    support = {
        reading: sum(count for fits, count in tally if reading in fits) for reading in DESCRIPTIONS
    }
    ranked = sorted(filter(support.__getitem__, support), key=lambda reading: -support[reading])
    word = compact(name.rpartition(".")[2] if name.endswith("correct_idx") else name)
    obstacles = []
    for reading in ranked:
        rivals = [
            rival
            for rival in ranked
            if _differ(reading, rival, tally)
            and not _beats(reading, rival, tally, _preferred({reading, rival}, word, first_label))
        ]
        if not rivals and support[reading] * _CLEAR_MAJORITY > support[ranked[0]]:
            return reading
        obstacles += [(reading, rival) for rival in rivals]
    if obstacles:
        raise AmbiguousKeysError(name, *obstacles[0])
    return None


def _differ(one: KeyReading, other: KeyReading, tally: list[tuple[Fits, int]]) -> bool:
    return any(one in fits and other in fits and fits[one] != fits[other] for fits, _ in tally)


def _beats(
    one: KeyReading, other: KeyReading, tally: list[tuple[Fits, int]], preferred: KeyReading | None
) -> bool:
    only_one = sum(count for fits, count in tally if one in fits and other not in fits)
    only_other = sum(count for fits, count in tally if other in fits and one not in fits)
    if only_one and only_one >= _CLEAR_MAJORITY * only_other:
        return True
    if only_other and only_other >= _CLEAR_MAJORITY * only_one:
        return False
    return preferred == one


def _preferred(pair: set[KeyReading], word: str, first_label: str | None) -> KeyReading | None:
    """What the names say, where the keys themselves leave two readings open."""
    if pair == {"from_0", "from_1"}:
        if word.endswith("correctidx") or first_label == "0":
            return "from_0"
        return "from_1" if first_label == "1" else None
    positions = pair & {"from_0", "from_1"}
    if word.endswith(("idx", "index", "position")) and positions:
        return positions.pop()
    if word.endswith("text") and "text" in pair:
        return "text"
    if "label" in pair and (positions or word.endswith(("letter", "label", "id", "answerkey"))):
        return "label"
    return None
