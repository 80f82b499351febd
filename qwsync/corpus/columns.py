"""What the columns of a table hold: which ask, which repeat, and which look like each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from string import ascii_lowercase
from typing import NamedTuple

from qwsync.corpus import vocabulary
from qwsync.corpus.names import UNNAMED, hints_at_stem, unrepeated

Values = Mapping[str, object]

NUMBER = re.compile(r"[-+−]?[0-9][0-9.,/ ]*%?")
_ADDRESS = re.compile(r"https?://\S+|\S+\.(?:png|jpe?g|gif|svg|webp|mp3|mp4|pdf)", re.I)
_NUMBERED_NAME = re.compile(r"(.*?)[\W_]*+([a-jабвгде]|[0-9]{1,2})\W*|([0-9])[\W_]*+(.+)")
_FIRST_LABELS = (ascii_lowercase, "абвгде", "0123456789", "123456789", "23456789")


class _Look(NamedTuple):
    """The traits that the choices of one question tend to share."""

    is_number: bool
    is_address: bool
    is_letter: bool
    is_sentence: bool
    is_question: bool

    @property
    def has_words(self) -> bool:
        return not (self.is_number or self.is_address or self.is_letter)


def _look(text: str) -> _Look:
    return _Look(
        bool(NUMBER.fullmatch(text)),
        bool(_ADDRESS.fullmatch(text)),
        len(text) == 1 and text.isupper(),
        text.endswith((".", "。")) and len(text) > 5,
        text.endswith(("?", "？")),
    )


def share(flags: Iterable[object]) -> float:
    truths = list(map(bool, flags))
    return sum(truths) / len(truths) if truths else 0


@dataclass(eq=False)
class Column:
    name: str
    at: int
    values: list[object]  # one for each row

    @cached_property
    def texts(self) -> list[str]:
        return [str(v).strip()[:2000] if isinstance(v, str | bool) else "" for v in self.values]

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))

    @cached_property
    def looks(self) -> list[_Look]:
        return list(map(_look, self.texts))

    @cached_property
    def length(self) -> float:
        """The usual one, in bytes, so that a Chinese character counts as three letters."""
        return median([len(text.encode(errors="replace")) for text in self.filled] or [0])

    @cached_property
    def asking(self) -> float:
        return share(map(vocabulary.asks, self.texts))

    @cached_property
    def is_varied_text(self) -> bool:
        count = len(self.filled)
        has_words = share(_look(text).has_words for text in self.filled) > 0.5
        return has_words and count * 2 > len(self.texts) and len(set(self.filled)) > count * 0.7

    @property
    def is_prose(self) -> bool:
        return self.is_varied_text and self.length >= 15 and self._has_phrases

    @property
    def is_named_stem(self) -> bool:
        """Its heading has a word for "question", and it is no id such as `Q-17`."""
        return hints_at_stem(self.name) and self._has_phrases

    @property
    def _has_phrases(self) -> bool:
        return share(" " in text or not text.isascii() for text in self.filled) > 0.5

    @property
    def is_all_numbers(self) -> bool:
        return all(look.is_number for look in self.looks)

    @cached_property
    def holds_flags(self) -> bool:
        return share(map(vocabulary.is_flag, self.filled)) > 0.6

    @property
    def holds_lists(self) -> bool:
        return share(isinstance(value, list | dict) for value in self.values) > 0.5

    @cached_property
    def is_running_number(self) -> bool:
        bare = (text.rstrip(".)") for text in self.filled)
        numbers = [int(text) for text in bare if text.isdecimal() and len(text) < 9]
        first = numbers[0] if numbers else 0
        return len(numbers) > 1 and numbers == list(range(first, first + len(self.filled)))

    def repeats(self, run: Sequence["Column"]) -> float:
        """The share of it that repeats itself, as a category does and a choice does not."""
        elsewhere = {text for other in run if other is not self for text in other.texts}
        own = [
            text
            for text in self.filled
            if not (text in elsewhere or NUMBER.fullmatch(text) or vocabulary.is_stock_choice(text))
        ]
        return (len(own) - len(set(own))) / len(self.texts)


def columns_of(rows: Sequence[Values]) -> list[Column]:
    """Those that are filled in some row."""
    names = dict.fromkeys(name for row in rows for name in row)
    used = [name for name in names if any(row.get(name) not in (None, "") for row in rows)]
    return [Column(name, at, [row.get(name) for row in rows]) for at, name in enumerate(used)]


def odd_ones(run: Sequence[Column]) -> list[Column]:
    """The columns that are plainly of another kind than the rest of their run."""
    repeats = {column: column.repeats(run) for column in run}
    return [column for column in run if _stands_out(column, repeats)]


def _stands_out(column: Column, repeats: dict[Column, float]) -> bool:
    others = [other for other in repeats if other is not column and other.filled]
    if not column.filled or column.is_running_number:
        return True
    if len(others) < 2 or len(column.texts) < 2:
        return False
    if column.length > max(20, 2.5 * median(other.length for other in others)):
        return True
    more_repeats = repeats[column] - median(repeats[other] for other in others)
    if more_repeats >= max(0.3, 1.9 / len(column.texts)):
        return True
    unlike = []
    for at, text in enumerate(column.texts):
        looks = [other.looks[at] for other in others if other.texts[at]]
        if text and looks and not vocabulary.is_stock_choice(text):
            unlike.append(looks.count(column.looks[at]) * 2 < len(looks))
    return share(unlike) >= (0.1 if column.is_all_numbers else 0.7)


def numbered_names(names: Sequence[str]) -> list[list[str]]:
    """Groups of names that differ only in a running label: `Opzione A`, `Opzione B`, …"""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    repeats = defaultdict(list)
    for name in names:
        repeats[unrepeated(name)].append(name)
        found = _NUMBERED_NAME.fullmatch(name.lower()[:80])
        if found and unrepeated(name) == name and not UNNAMED.fullmatch(name):
            groups[found[4] or found[1]][found[3] or found[2]] = name
    return [same for same in repeats.values() if len(same) > 1] + [
        [group[label] for label in sorted(group)]
        for group in groups.values()
        if len(group) > 1 and any(run.startswith("".join(sorted(group))) for run in _FIRST_LABELS)
    ]
