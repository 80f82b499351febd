"""Find the stem, choices and key by what the columns hold, where their names do not tell.

A stem is the varied text that asks. Choices are neighbours that look alike. A key names one of
them in nearly every row. Where that leaves two readings, none is taken.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from statistics import median
from string import ascii_lowercase

from qwsync.config import Pinned
from qwsync.corpus import vocabulary
from qwsync.corpus.choices import Choices, choices_of
from qwsync.corpus.keys import Fits, fits_of
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.names import UNNAMED, compact, unrepeated
from qwsync.corpus.packing import packing_of
from qwsync.corpus.records import RecordError

Values = Mapping[str, object]

_MOST_COLUMNS, _LONGEST_RUN = 40, 16
_NEARLY_ALL = 0.8
# Points and levels are small numbers too, so it takes this many rows to show that one is a key.
_ROWS_FOR_NUMBERS, _ROWS_FOR_NUMBERS_BESIDE_KNOWN_NAMES = 3, 8
_NUMBERED_NAME = re.compile(r"(.*?)[\W_]*+([a-jабвгде]|[0-9]{1,2})\W*|([0-9])[\W_]*+(.+)")
_FIRST_LABELS = (ascii_lowercase, "абвгде", "0123456789", "123456789", "23456789")
_LABEL = re.compile(r"\W?(?:\w+[ :_]*)?\b\w{1,2}(?:\W{0,2}$|[.):]\s)|\w+[0-9A-E]$")
_SEPARATOR = re.compile(r"[,;|/#\n]|:::|\s\(?[Bb][.)]\s")
_NUMBER = re.compile(r"[-+−]?[0-9][0-9.,/ ]*%?")
_ADDRESS = re.compile(r"https?://\S+|\S+\.(?:png|jpe?g|gif|svg|webp|mp3|mp4|pdf)", re.I)


class UnclearColumnsError(Exception):
    """The columns can be read in more than one way. `proposal` is the likeliest."""

    def __init__(self, doubt: str, proposal: Pinned) -> None:
        super().__init__(doubt)
        self.proposal = proposal


@dataclass
class _Reading:
    choices: list[str]
    key: str | None  # None where the right choice is marked
    kind: str  # of the key: "text", "label", "number" or "mark"
    answers: list[str | None]  # for each row
    places: Counter[int]  # how often each place is the key's
    doubt: str | None = None


def fields_of(rows: Sequence[Values], pinned: Pinned) -> Pinned:
    """`pinned`, with whichever of stem, choices and key only the content shows."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    layout = layout_of(names, pinned)
    if not (layout.choices or pinned.wrong) and (name := _marked_list(rows, names)):
        pinned = pinned.model_copy(update={"choices": (name,)})
        layout = layout_of(names, pinned)
    if layout.is_complete or not rows or len(names) > _MOST_COLUMNS:
        return pinned
    return _Table(rows, names, layout).fields(pinned)


def _marked_list(rows: Sequence[Values], names: list[str]) -> str | None:
    """A list in which one item is flagged as right is the choices, whatever its name."""

    def is_marked(value: object) -> bool:
        try:
            return isinstance(value, list) and bool(
                choices_of({"": value}, Layout(choices=[""])).flagged and len(value) > 1
            )
        except RecordError:
            return False

    head = rows[:10]
    return next((n for n in names if _share([is_marked(row.get(n)) for row in head]) > 0.5), None)


def holds_questions(rows: Sequence[Values], pinned: Pinned) -> bool:
    """Whether the rows are questions, even if a pinned mapping has to say how to read them."""
    try:
        found = fields_of(rows, pinned)
    except UnclearColumnsError as error:
        stems = [str(row.get(error.proposal.stem or "")) for row in rows]
        is_named = vocabulary.hints_at_stem(compact(error.proposal.stem or ""))
        return is_named or _share(list(map(vocabulary.asks, stems))) >= 0.3
    return bool(rows) and (
        found != pinned or bool((pinned.choices or pinned.wrong) and pinned.stem in rows[0])
    )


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


def _share(flags: Sequence[object]) -> float:
    return sum(map(bool, flags)) / len(flags) if flags else 0


def _text(value: object) -> str:
    return str(value).strip()[:2000] if isinstance(value, str | bool) else ""


def _look(text: str) -> tuple[bool, ...]:
    """The traits that the choices of one question tend to share."""
    is_letter = len(text) == 1 and text.isupper()
    is_sentence = text.endswith((".", "。")) and len(text) > 5
    return (
        *(bool(_NUMBER.fullmatch(text)), bool(_ADDRESS.fullmatch(text))),
        *(is_letter, is_sentence, text.endswith(("?", "？"))),
    )


def _usual_length(texts: list[str]) -> float:
    """In bytes, so that a Chinese character counts as three letters."""
    return median([len(text.encode(errors="replace")) for text in texts if text] or [0])


def _is_running_number(texts: list[str]) -> bool:
    bare = (text.rstrip(".)") for text in texts)
    numbers = [int(text) for text in bare if text.isdecimal() and len(text) < 9]
    first = numbers[0] if numbers else 0
    return len(numbers) > 1 and numbers == list(range(first, first + len(texts)))


class _Table:
    def __init__(self, rows: Sequence[Values], names: list[str], layout: Layout) -> None:
        self.rows = [dict.fromkeys(names) | dict(row) for row in rows]
        self.names, self.layout = names, layout
        self.texts = {name: [_text(row[name]) for row in self.rows] for name in names}
        # These are asked for again with each column that is tried as the key.
        self.looks = {name: list(map(_look, texts)) for name, texts in self.texts.items()}
        self.lengths = {name: _usual_length(texts) for name, texts in self.texts.items()}
        self.odd_ones: dict[tuple[str, ...], list[str]] = {}
        self.stem = layout.stem or self._likeliest_stem()
        self.free = [name for name in layout.extras if name != self.stem]

    def fields(self, pinned: Pinned) -> Pinned:
        if not self.stem:
            return pinned
        readings = sorted(self._readings(), key=self._rank)
        if not readings:
            return self._with_wrong_answers(pinned)
        best = readings[0]
        found = {
            "stem": pinned.stem if self.layout.stem else self.stem,
            "choices": pinned.choices if self.layout.choices else tuple(best.choices),
            "key": pinned.key if self.layout.keys else best.key,
        }
        rival = next((other for other in readings[1:] if self._is_rival(best, other)), None)
        doubt = best.doubt or self._stem_doubt(best)
        if rival and rival.key != best.key:
            doubt = f'the key can be "{best.key}" or "{rival.key}"'
        elif rival:
            doubt = f'the choices can start at "{best.choices[0]}" or at "{rival.choices[0]}"'
        if doubt:
            shown = {"stem": self.stem, "choices": tuple(best.choices), "key": best.key}
            raise UnclearColumnsError(doubt, pinned.model_copy(update=shown))
        return pinned.model_copy(update=found)

    # The stem

    def _filled(self, name: str) -> list[str]:
        return list(filter(None, self.texts[name]))

    def _asking(self, name: str) -> float:
        return _share(list(map(vocabulary.asks, self.texts[name])))

    def _is_varied_text(self, name: str) -> bool:
        texts = self._filled(name)
        has_words = _share([not any(_look(text)[:3]) for text in texts]) > 0.5
        return has_words and len(texts) * 2 > len(self.rows) and len(set(texts)) > len(texts) * 0.7

    def _is_prose(self, name: str) -> bool:
        spaced = _share([" " in text or not text.isascii() for text in self._filled(name)])
        return self._is_varied_text(name) and self.lengths[name] >= 15 and spaced > 0.5

    def _likeliest_stem(self) -> str | None:
        varied = list(filter(self._is_varied_text, self.layout.extras))
        asking = max(self.layout.extras, key=self._asking, default=None)
        if asking and self._asking(asking) >= 0.3:
            return asking
        named = filter(self._is_named_stem, varied)
        return next(chain(named, filter(self._is_prose, varied), varied), None)

    def _is_named_stem(self, name: str) -> bool:
        """Its heading has a word for "question", and it is no id such as `Q-17`."""
        has_words = _share([" " in text or not text.isascii() for text in self._filled(name)]) > 0.5
        return has_words and vocabulary.hints_at_stem(compact(name))

    def _stem_doubt(self, reading: _Reading) -> str | None:
        assert self.stem
        if self.layout.stem:
            return None
        asking = self._asking(self.stem)
        before = self.names[: self.names.index(self.stem)]
        is_named = self._is_named_stem(self.stem)
        if asking < 0.3 and not is_named and reading.choices[0] in before:
            return f'"{self.stem}" may not be the stem'
        leads_choices = self._is_prose(self.stem) and self._comes_right_before(reading)
        for name in self.free:
            if name in reading.choices or name == reading.key or not self._is_varied_text(name):
                continue
            is_remark = (is_named and not self._is_named_stem(name)) or (
                leads_choices and name not in before
            )
            if is_remark and self._asking(name) <= asking:
                continue
            could_be_stem = self._is_prose(name) or self._asking(name) or name in before
            if could_be_stem and self._asking(name) * 1.5 >= asking:
                return f'the stem can be "{self.stem}" or "{name}"'
        # In a few rows, single words can be categories that have not repeated yet.
        is_long_enough = len(self.rows) >= 8 or " " in "".join(self.texts[self.stem])
        is_sure_key = reading.kind != "number" and len(reading.places) > 2 and is_long_enough
        if asking < 0.3 and not (is_sure_key or is_named or self._is_prose(self.stem)):
            return f'"{self.stem}" may not be the stem'
        return None

    def _comes_right_before(self, reading: _Reading) -> bool:
        return self.names[self.names.index(reading.choices[0]) - 1] == self.stem

    # The choices

    def _groups(self, key: str | None) -> Iterator[tuple[list[str], bool]]:
        """What could be the choices, and whether it is only a run of neighbouring columns."""
        if self.layout.choices:
            yield self.layout.choices, False
            return
        free = [name for name in self.free if name != key]
        named = numbered_names(free) + [[name] for name in free if self._holds_lists(name)]
        yield from ((group, False) for group in named)
        free = [name for name in free if not any(name in group for group in named)]
        if not any(len(group) > 2 for group in named):
            for is_free, run in groupby(self.names, free.__contains__):
                yield from [(list(run), True)] if is_free else ()
            for name in free:
                if _share(list(map(_SEPARATOR.search, self.texts[name]))) >= _NEARLY_ALL:
                    yield [name], False

    def _holds_lists(self, name: str) -> bool:
        return _share([isinstance(row[name], list | dict) for row in self.rows]) > 0.5

    def _repeats(self, name: str, run: list[str]) -> float:
        """The share of a column that repeats itself, as a category does and a choice does not."""
        elsewhere = {text for other in run if other != name for text in self.texts[other]}
        own = [
            text
            for text in self._filled(name)
            if text not in elsewhere
            and not (_NUMBER.fullmatch(text) or vocabulary.is_stock_choice(text))
        ]
        return (len(own) - len(set(own))) / len(self.rows)

    def _stands_out(self, name: str, repeats: dict[str, float]) -> bool:
        """Whether a column is plainly of another kind than the rest of its run."""
        others = [other for other in repeats if other != name and any(self.texts[other])]
        if not any(self.texts[name]) or _is_running_number(self.texts[name]):
            return True
        if len(others) < 2 or len(self.rows) < 2:
            return False
        if self.lengths[name] > max(20, 2.5 * median(self.lengths[other] for other in others)):
            return True
        more_repeats = repeats[name] - median(repeats[other] for other in others)
        if more_repeats >= max(0.3, 1.9 / len(self.rows)):
            return True
        unlike = []
        for at, text in enumerate(self.texts[name]):
            looks = [self.looks[other][at] for other in others if self.texts[other][at]]
            if text and looks and not vocabulary.is_stock_choice(text):
                unlike.append(looks.count(self.looks[name][at]) * 2 < len(looks))
        are_all_numbers = all(look[0] for look in self.looks[name])
        return _share(unlike) >= (0.1 if are_all_numbers else 0.7)

    def _run_reading(self, run: list[str], key: str | None) -> _Reading | None:
        """The reading of a run of columns, without those at its ends that are no choices."""
        if len(run) > _LONGEST_RUN:
            return None
        if tuple(run) not in self.odd_ones:
            repeats = {name: self._repeats(name, run) for name in run}
            self.odd_ones[tuple(run)] = [name for name in run if self._stands_out(name, repeats)]
        odd = self.odd_ones[tuple(run)]
        start, end = 0, len(run)
        while start < end and run[start] in odd:
            start += 1
        while start < end and run[end - 1] in odd:
            end -= 1
        kept = run[start:end]
        reading = self._reading(kept, key) if len(kept) > 1 else None
        if not reading:
            return None
        misses = any(not answer for answer in reading.answers) and reading.kind != "text"
        if inner := [name for name in kept if name in odd]:
            reading.doubt = f'"{inner[0]}" may be no choice'
        elif self.names.index(kept[0]) < self.names.index(self.stem or ""):
            reading.doubt = f'"{kept[0]}" comes before the stem, so it may be no choice'
        elif len(kept) < 4 and len(self.rows) < 10 and (short := self._short_texts(odd)):
            reading.doubt = f'"{short[0]}" may be a choice'  # in few rows, a choice can repeat too
        elif misses and len(kept) < len(run) and self._names_more(run[start:], run, reading):
            reading.doubt = f'"{odd[0]}" may be a choice'
        elif len(kept) - 1 not in reading.places or 0 not in reading.places:
            reading.doubt = reading.doubt or self._end_doubt(reading)
        return reading

    def _short_texts(self, names: list[str]) -> list[str]:
        has_words = (name for name in names if not all(look[0] for look in self.looks[name]))
        return [name for name in has_words if 0 < self.lengths[name] <= 20]

    def _names_more(self, longer: list[str], whole: list[str], reading: _Reading) -> bool:
        others = filter(None, (self._reading(run, reading.key) for run in (longer, whole)))
        return any(other.places.total() > reading.places.total() for other in others)

    def _end_doubt(self, reading: _Reading) -> str | None:
        """Keys that never reach an end of the run leave open whether its ends are choices."""
        run, places = reading.choices, reading.places
        if len(run) < 3 or (reading.kind != "text" and len(run) - 1 in places):
            return None
        for name in (run[0], run[-1]):
            rest = max(self._repeats(other, run) for other in run if other != name)
            if self._repeats(name, run) > 2 * rest + 0.1:
                return f'"{name}" may be no choice'
        enough = 1 if len(run) > 4 else 5
        if len(places) == len(run) - 1 and min(places.values()) >= enough:
            unused = run[0] if len(run) - 1 in places else run[-1]
            return f'no key names "{unused}", so one of the columns may be no choice'
        return None

    # The key

    def _readings(self) -> Iterator[_Reading]:
        keys: list[str | None] = [*self.layout.keys[:1]] or [None, *self.free]
        for key in keys:
            if key and not self._can_be_key(key):
                continue
            for group, is_run in self._groups(key):
                reading = (self._run_reading if is_run else self._reading)(group, key)
                if reading and (reading.kind != "number" or self._can_be_number_key(reading)):
                    yield reading
                    if reading.kind == "mark":
                        return

    def _numbers_the_rows(self, name: str) -> bool:
        return self.texts[name][0].rstrip(".)") == "1" and (
            len(self.rows) == 1 or _is_running_number(self.texts[name])
        )

    def _can_be_key(self, name: str) -> bool:
        """A quick test that spares most columns the full one."""
        is_named = self.layout.keys or vocabulary.hints_at_key(compact(name))
        if name == self.names[0] and not is_named and self._numbers_the_rows(name):
            return False
        hopeful = 0
        for row, text in zip(self.rows, self.texts[name], strict=True):
            wanted = text.casefold()
            others = (str(value).casefold() for other, value in row.items() if other != name)
            hopeful += bool(text and (_LABEL.match(text) or any(wanted in one for one in others)))
        return hopeful * 2 >= len(self.rows)

    def _choices(self, group: list[str], key: str | None) -> list[Choices]:
        known = group == self.layout.choices
        labels = self.layout.labels if known else tuple(map(str.lower, group))
        layout = Layout(choices=group, labels=labels)
        packing = packing_of(self.rows, group[0], key) if len(group) == 1 and key else None
        found = []
        for row in self.rows:
            try:
                found.append(choices_of(packing.unpacked(row) if packing else row, layout))
            except RecordError:
                found.append(Choices([]))
        return found

    def _reading(self, group: list[str], key: str | None) -> _Reading | None:
        filled = (
            list(filter(None, row)) for row in zip(*map(self.texts.__getitem__, group), strict=True)
        )
        if _share([len(set(row)) < len(row) for row in filled]) > 0.5:
            return None  # as in the replies to a survey; the choices of a question differ
        each = [one if len(one.texts) > 1 else Choices([]) for one in self._choices(group, key)]
        ways: dict[str, list[int | None]] = {}
        if key is None:
            marked = [one.flagged or _starred(one) for one in each]
            ways["mark"] = [
                places[0] if 0 < len(places) < len(one.texts) else None
                for places, one in zip(marked, each, strict=True)
            ]
        else:
            pairs = zip(self.texts[key], each, strict=True)
            fits: list[Fits] = [fits_of(text, one) if text else {} for text, one in pairs]
            for way in ("text", "label", "from_1", "from_0"):
                ways[way] = [fit.get(way) for fit in fits]
        way = max(ways, key=lambda way: _share([at is not None for at in ways[way]]))
        places = Counter(at for at in ways[way] if at is not None)
        if not places or places.total() < _NEARLY_ALL * len(self._filled(key or self.stem or "")):
            return None
        named = zip(each, ways[way], strict=True)
        answers = [None if at is None else one.texts[at] for one, at in named]
        return _Reading(group, key, "number" if way.startswith("from") else way, answers, places)

    def _can_be_number_key(self, reading: _Reading) -> bool:
        """Rules out counters and points. Sets a doubt where the numbers may be something else."""
        key = reading.key or ""
        if self.layout.keys or vocabulary.hints_at_key(compact(key)):
            return True
        texts = self._filled(key)
        if vocabulary.names_a_measure(compact(key)) or _is_running_number(texts):
            return False
        if len(set(texts)) == 1 and (len(texts) > 1 or key == self.names[0]):
            return False
        beside = {self.names.index(name) - self.names.index(key) for name in reading.choices}
        fewest = _ROWS_FOR_NUMBERS_BESIDE_KNOWN_NAMES if self.layout.stem else _ROWS_FOR_NUMBERS
        is_spread = len(reading.places) >= min(3, max(2, len(reading.choices)))
        if len(texts) < fewest or not is_spread or texts == sorted(texts) or not beside & {1, -1}:
            reading.doubt = f'the numbers in "{key}" may or may not be the key'
        return True

    def _rank(self, reading: _Reading) -> tuple[object, ...]:
        """The likeliest first: by the kind of key, then its heading, its spread and its place."""
        key = reading.key or ""
        return (
            ("mark", "text", "label", "number").index(reading.kind),
            not vocabulary.hints_at_key(compact(key)),
            -len(reading.places),
            -len(reading.choices),
            -self.names.index(key) if key else 0,
        )

    def _is_rival(self, best: _Reading, other: _Reading) -> bool:
        pairs = zip(best.answers, other.answers, strict=True)
        if best.kind == "mark" or not any(one and two and one != two for one, two in pairs):
            return False
        hinted = [vocabulary.hints_at_key(compact(one.key or "")) for one in (best, other)]
        if best.key != other.key and hinted[0] != hinted[1]:
            return hinted[1] and best.kind != "text"
        if other.kind == best.kind:
            return not (best.kind == "number" and self._is_level(other, best))
        return best.kind == "label" and len(other.places) > len(best.places) and not other.doubt

    def _is_level(self, other: _Reading, best: _Reading) -> bool:
        """Beside numbers that name every choice, those that only rise are levels or chapters."""
        texts = self._filled(other.key or "")
        is_full = len(best.places) == len(best.choices) and not best.doubt
        return is_full and len(texts) > 4 and texts == sorted(texts)

    def _with_wrong_answers(self, pinned: Pinned) -> Pinned:
        """Numbered columns beside a named answer are choices, even if it is none of them."""
        groups = [self.layout.choices] if self.layout.choices else numbered_names(self.free)
        if len(groups) != 1 or (self.layout.choices and self.layout.keys):
            return pinned
        others = (name for name in self.free if name not in groups[0])
        keys = self.layout.keys or [n for n in others if vocabulary.is_right_answer(compact(n))]
        if len(keys) != 1:
            return pinned
        found = {"stem": self.stem, "choices": tuple(groups[0]), "key": keys[0]}
        return pinned.model_copy(update=found)


def _starred(choices: Choices) -> list[int]:
    return [at for at, text in enumerate(choices.texts) if text.startswith("*")]
