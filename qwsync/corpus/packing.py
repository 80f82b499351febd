"""Choices that no heading describes: packed into one cell, beside flags, or only the wrong ones.

The whole table shows it, and one row alone can't.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from qwsync.corpus.choices import Choices, choices_of, items_of, label_starts
from qwsync.corpus.columns import NUMBER, Column, Values, share
from qwsync.corpus.keys import fits_of, names_several
from qwsync.corpus.layout import Layout
from qwsync.corpus.records import BadCell, RecordError, text_of
from qwsync.corpus.vocabulary import is_flag, is_set

Reshape = Callable[[Values], dict[str, object]]  # gives a row with its choices as one list

_AT_LABELS = "A. B."
_SEPARATORS = (_AT_LABELS, ";", ", ", ",", " / ", ":::", "#")
_LABEL = re.compile(r"\W*+(?:\w+ )?\w\W*|\W*+\w[.):]\s.*", re.S)


def _parts(cell: str, separator: str) -> list[str]:
    if separator != _AT_LABELS:
        return [part.strip() for part in cell.rstrip(",; ").split(separator)]
    first, starts = label_starts(cell)
    cuts = [0, *starts[1:], None] if first == "a" and not starts[0] else [0, None]
    return [cell[start:end].rstrip(",; ").strip() for start, end in pairwise(cuts)]


def _unpacked(name: str, separator: str, most: int | None, values: Values) -> dict[str, object]:
    """A cell with more than `most` parts was split inside a choice."""
    cell = values.get(name)
    if not isinstance(cell, str):
        return dict(values)
    parts = _parts(cell, separator)
    reason = "the cell of choices has more parts than in other rows; part them with |"
    return {**values, name: BadCell(reason) if most and len(parts) > most else parts}


def packing_of(rows: Sequence[Values], name: str, key: str) -> Reshape | None:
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
        if not any(len(_parts(cell, separator)) > 1 for cell, _ in cells[:5]):
            continue
        split = [(_parts(cell, separator), text) for cell, text in cells]
        keyed = [(text, Choices(parts)) for parts, text in split if len(parts) > 1 and text]
        fits = [fits_of(*one) for one in keyed if fits_of(*one) or not names_several(*one)]
        usual, alike = max(
            Counter(len(parts) for parts, _ in split).items(), key=lambda one: (one[1], -one[0])
        )
        score = (sum(map(bool, fits)), alike)
        if score[0] >= 0.9 * (len(cells) - len(keyed) + len(fits)) and score > best_score:
            # A key that is a text confirms its own row's split; a place does not.
            is_text = sum("text" in fit for fit in fits) == score[0]
            is_even = not is_text and alike * 3 >= len(cells) * 2
            may_split_choice = separator[0] == "," or (is_even and separator != _AT_LABELS)
            most = (usual if is_even else max(usual, 4)) if may_split_choice else None
            best, best_score = partial(_unpacked, name, separator, most), score
    return best


def flags_beside(columns: Sequence[Column]) -> Reshape | None:
    """For a column of flags after each choice, or as many flags as choices after the last."""
    flags = [one for one in columns if one.holds_flags]
    steps = {after.at - before.at for before, after in pairwise(flags)}
    distance = 1 if steps == {2} else len(flags) if steps == {1} and len(flags) > 2 else 0
    if not distance or flags[0].at <= distance:
        return None
    rows = zip(*(one.texts for one in flags), strict=True)
    if share(sum(map(is_set, row)) == 1 for row in rows) <= 0.5:
        return None
    return partial(_flagged, {columns[one.at - distance].name: one.name for one in flags})


def _flagged(flag_of: dict[str, str], values: Values) -> dict[str, object]:
    choices: object = [{"text": values.get(n), "correct": values.get(flag_of[n])} for n in flag_of]
    if not all(is_flag(str(values.get(name) or "0")) for name in flag_of.values()):
        choices = BadCell("a cell that should say whether a choice is right says something else")
    first, *gone = [*flag_of, *flag_of.values()]
    return {n: choices if n == first else value for n, value in values.items() if n not in gone}


def holds_only_wrong_answers(rows: Sequence[Values], layout: Layout) -> bool | None:
    """Whether the key is one more answer beside the choices. None if it may as well be a place."""
    kinds: Counter[str] = Counter()
    for row in rows:
        try:
            kind = _relation(text_of(row[layout.keys[0]]), choices_of(row, layout))
        except (RecordError, KeyError):
            continue
        kinds[kind] += 1
        if kinds["text"] * 10 > len(rows) or kinds["place"] * 2 > len(rows):
            return False
    further, places, numbers = kinds["further"], kinds["place"], kinds["number among numbers"]
    if further <= kinds["like a choice"] or further < 4 * kinds["text"] or further <= places:
        return False
    if further > 1 and further >= 2 * places and further * 4 >= numbers:
        return True
    return None if places or numbers else False


def _relation(key: str, choices: Choices) -> str:
    texts = [text.casefold() for text in choices.texts if text]
    if not key or not texts:
        return "none"
    fits = fits_of(key, choices)
    if "text" in fits:
        return "text"
    if NUMBER.fullmatch(key):
        if share(map(NUMBER.fullmatch, texts)) > 0.5:
            return "number among numbers" if fits else "further"
        return "place" if len(key) < 3 else "none"
    if fits or names_several(key, choices) or _LABEL.fullmatch(key):
        return "place"
    # A key that is misspelt, shortened or explained still means one of the choices.
    from rapidfuzz.fuzz import partial_ratio

    is_long = len(key) > 20 + 2 * max(map(len, texts))
    is_like = any(len(text) > 3 and partial_ratio(key.casefold(), text) > 85 for text in texts)
    return "like a choice" if is_long or is_like else "further"
