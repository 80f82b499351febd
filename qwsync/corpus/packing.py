"""Choices that their column's name misdescribes: packed into one cell, or only the wrong ones.

In both cases the keys of the whole table show it, and one row alone can't.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from qwsync.corpus.choices import Choices, choices_of, items_of
from qwsync.corpus.keys import fits_of, names_several
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import BadCell, RecordError, text_of

_SEPARATORS = tuple(
    map(re.compile, (r"[,;]?\s(?=\(?[B-Hb-h][.)]\s)", ";", ", ", ",", " / ", ":::", "#"))
)
_NUMBER = re.compile(r"[-+−]?[0-9][0-9.,/]*")
_LABEL = re.compile(r"\W*+(?:\w+ )?\w\W*|\W*+\w[.):]\s.*", re.S)


@dataclass(frozen=True)
class Packing:
    name: str
    separator: re.Pattern[str]
    most: int | None  # where keys count places, a cell with more parts was split inside a choice

    def unpacked(self, values: Mapping[str, object]) -> dict[str, object]:
        cell = values.get(self.name)
        if not isinstance(cell, str):
            return dict(values)
        parts = _parts(cell, self.separator)
        if self.most and len(parts) > self.most:
            reason = "the cell of choices has more parts than in other rows; part them with |"
            return {**values, self.name: BadCell(reason)}
        return {**values, self.name: parts}


def _parts(cell: str, separator: re.Pattern[str]) -> list[str]:
    return [part.strip() for part in separator.split(cell.rstrip(",; "))]


def packing_of(rows: Sequence[Mapping[str, object]], name: str, key: str) -> Packing | None:
    """The separator under which nearly every row has like numbers of choices, and its key one."""
    pairs = [(row.get(name), row.get(key)) for row in rows]
    cells = [(c, k.strip()) for c, k in pairs if isinstance(c, str) and isinstance(k, str) and c]
    try:
        if not cells or sum(len(items_of(cell)) > 1 for cell, _ in cells) * 2 >= len(cells):
            return None
    except RecordError:
        return None
    best, best_score = None, (0, 0)
    for separator in _SEPARATORS:
        if not any(separator.search(cell) for cell, _ in cells[:5]):
            continue
        split = [(_parts(cell, separator), text) for cell, text in cells]
        fits = [fits_of(text, Choices(parts)) for parts, text in split if len(parts) > 1 and text]
        usual, alike = max(
            Counter(len(parts) for parts, _ in split).items(), key=lambda one: (one[1], -one[0])
        )
        score = (sum(map(bool, fits)), alike)
        if score[0] >= 0.9 * len(cells) and score > best_score:
            is_text = sum("text" in fit for fit in fits) == score[0]
            may_be_prose = "," in separator.pattern[:1]
            most = usual if may_be_prose or (not is_text and alike * 3 >= len(cells) * 2) else None
            best, best_score = Packing(name, separator, most and max(most, 4 * is_text)), score
    return best


def holds_only_wrong_answers(rows: Sequence[Mapping[str, object]], layout: Layout) -> bool | None:
    """Whether the key is one more answer beside the choices. None if it may as well be a place."""
    kinds: Counter[str] = Counter()
    for row in rows:
        try:
            kind = _relation(text_of(row[layout.keys[0]]), choices_of(row, layout))
        except (RecordError, KeyError):
            continue
        kinds[kind] += 1
        if kinds["names a choice"] * 10 > len(rows):
            return False
    further, numbers = kinds["further answer"], kinds["number among numbers"]
    is_clear = further >= 4 * kinds["names a choice"] and further > kinds["like a choice"]
    if further > 1 and is_clear and further * 4 >= numbers:
        return True
    return None if further and numbers and not kinds["names a choice"] else False


def _relation(key: str, choices: Choices) -> str:
    texts = [text.casefold() for text in choices.texts if text]
    if not key or not texts:
        return "none"
    fits = fits_of(key, choices)
    if _NUMBER.fullmatch(key) and "text" not in fits:
        if sum(bool(_NUMBER.fullmatch(text)) for text in texts) * 2 > len(texts):
            return "number among numbers" if fits else "further answer"
        return "names a choice" if len(key) < 3 else "none"
    if fits or names_several(key, choices) or _LABEL.fullmatch(key):
        return "names a choice"
    # A key that is misspelt, shortened or explained still means one of the choices.
    from rapidfuzz.fuzz import partial_ratio

    is_long = len(key) > 20 + 2 * max(map(len, texts))
    is_like = any(len(text) > 3 and partial_ratio(key.casefold(), text) > 85 for text in texts)
    return "like a choice" if is_long or is_like else "further answer"
