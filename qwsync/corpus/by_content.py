"""Find the stem, choices and key by what the columns hold, where their names do not tell.

A stem is the varied text that asks. Choices are neighbours that look alike. A key names one of
them in nearly every row. Where that leaves two readings, none is taken.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby

from qwsync.config import Pinned
from qwsync.corpus.choices import Choices, choices_of
from qwsync.corpus.columns import Column, Values, columns_of, numbered_names, odd_ones, share
from qwsync.corpus.keys import fits_of, names_several
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.names import (
    UNNAMED,
    hints_at_key,
    hints_at_stem,
    is_right_answer,
    names_a_measure,
)
from qwsync.corpus.packing import Reshape, flags_beside, holds_only_wrong_answers, packing_of
from qwsync.corpus.records import RecordError
from qwsync.corpus.vocabulary import asks, truth

_MOST_COLUMNS, _LONGEST_RUN = 40, 16
_NEARLY_ALL = 0.8
_OFTEN = 0.3  # of the stems of a table, so many ask
# Points and levels are small numbers too, so it takes this many rows to show that one is a key.
_ROWS_FOR_NUMBERS, _ROWS_FOR_NUMBERS_BESIDE_KNOWN_NAMES = 3, 8
_LABEL = re.compile(r"\W?(?:\w+[ :_]*)?\b\w{1,2}(?:\W{0,2}$|[.):]\s)|\w+[0-9A-E]$|[0-9]\.0$")
_COUNTER = re.compile(r"(?:q|question|frage|pregunta)?\W{0,2}[0-9]{1,5}\W?", re.I)
_SEPARATOR = re.compile(r"[,;|/#\n]|:::|\s\(?[Bb][.)]\s")


class UnclearColumnsError(Exception):
    """The columns can be read in more than one way. `proposal` is the likeliest."""

    def __init__(self, doubt: str, proposal: Pinned) -> None:
        super().__init__(doubt)
        self.proposal = proposal


def fields_of(rows: Sequence[Values], pinned: Pinned) -> tuple[Pinned, Reshape | None]:
    """`pinned` with what only the content shows, and how a row's choices become one list."""
    found, reshape = _unnamed_fields(rows, pinned)
    layout = layout_of(_names_in(rows), found)
    if layout.wrong and not (pinned.key or pinned.wrong):
        _require_no_second_key(rows, layout)
    if reshape or not (layout.choices and len(layout.keys) == 1):
        return found, reshape
    packing = packing_of(rows, *layout.choices, *layout.keys) if len(layout.choices) == 1 else None
    if packing or pinned.key_reading or pinned.choices or layout.flags:
        return found, packing
    as_wrong = found.model_copy(
        update={"choices": (), "wrong": tuple(layout.choices), "key": layout.keys[0]}
    )
    only_wrong = holds_only_wrong_answers(rows, layout)
    if only_wrong is None:
        doubt = f'"{layout.keys[0]}" can be the place of a choice, or one more answer beside them'
        raise UnclearColumnsError(f"{doubt} (for a place, set only key_reading)", as_wrong)
    return as_wrong if only_wrong else found, None


def _require_no_second_key(rows: Sequence[Values], layout: Layout) -> None:
    """Places in a nameless column show that the headings Right and Wrong fit only some rows."""
    answers = tuple(name for name in rows[0] if name in layout.wrong + layout.keys)
    places = set(map(str, range(len(answers) + 1)))
    for one in columns_of(rows):
        is_nameless = one.name in places or (one.at and UNNAMED.fullmatch(one.name))
        if is_nameless and one.name in layout.extras and places >= set(one.texts):
            pins = Pinned(stem=layout.stem, choices=answers, key=one.name)
            raise UnclearColumnsError(f'the key can be "{layout.keys[0]}" or "{one.name}"', pins)


def holds_questions(rows: Sequence[Values], pinned: Pinned) -> bool:
    """Whether the rows are questions, even if a pinned mapping has to say how to read them."""
    try:
        found, _ = _unnamed_fields(rows, pinned)
    except UnclearColumnsError as error:
        stem = error.proposal.stem or ""
        return hints_at_stem(stem) or share(asks(str(row.get(stem))) for row in rows) >= _OFTEN
    return bool(rows) and (
        found != pinned or bool((pinned.choices or pinned.wrong) and pinned.stem in rows[0])
    )


def _names_in(rows: Sequence[Values]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _unnamed_fields(rows: Sequence[Values], pinned: Pinned) -> tuple[Pinned, Reshape | None]:
    names = _names_in(rows)
    layout = layout_of(names, pinned)
    if not pinned.stem and (stem := _stem_beside_number(rows, layout)):
        pinned = pinned.model_copy(update={"stem": stem})
        layout = layout_of(names, pinned)
    if (layout.is_complete and layout.choices) or not rows:
        return pinned, None
    reshape = None if layout.keys or len(names) > _MOST_COLUMNS else flags_beside(columns_of(rows))
    if reshape:
        rows = list(map(reshape, rows))
        layout = layout_of(names := _names_in(rows), pinned)
    if (reshape or not (layout.choices or pinned.wrong)) and (name := _list_in(rows, layout)):
        pinned = pinned.model_copy(update={"choices": (name,)})
        layout = layout_of(names, pinned)
    if layout.is_complete or len(names) > _MOST_COLUMNS:
        return pinned, reshape
    return _Table(rows, layout).fields(pinned), reshape


def _stem_beside_number(rows: Sequence[Values], layout: Layout) -> str | None:
    """The true stem, where the column Question holds only `1`, `2` or `Q1`, `Q2`."""
    if not rows or not all(_COUNTER.fullmatch(str(row.get(layout.stem or ""))) for row in rows):
        return None
    columns = {column.name: column for column in columns_of(rows)}
    stem = _likeliest_stem([column for name, column in columns.items() if name in layout.extras])
    follows = stem and stem.is_prose and stem.at == columns[layout.stem or ""].at + 1
    return stem.name if stem and (follows or stem.asking >= _OFTEN) else None


def _list_in(rows: Sequence[Values], layout: Layout) -> str | None:
    """Whatever its name, a list is the choices if an item is flagged, or another key names one."""

    def is_list_of_choices(row: Values, name: str) -> bool:
        if not isinstance(row.get(name), list):
            return False
        try:
            choices = choices_of(row, Layout(choices=[name]))
        except RecordError:
            return False
        keys = [row.get(key) for key in layout.keys] if name in layout.keys else []
        is_named = any(key and isinstance(key, str) and fits_of(key, choices) for key in keys)
        return len(choices.texts) > 1 and (bool(choices.flagged) or is_named)

    head = rows[:10]
    lists = (n for n in _names_in(head) if share(is_list_of_choices(row, n) for row in head) > 0.5)
    return next(lists, None)


@dataclass
class _Reading:
    choices: list[Column]
    key: Column | None  # None where the right choice is marked
    kind: str  # of the key: "text", "label", "number" or "mark"
    answers: list[str | None]  # for each row
    places: Counter[int]  # how often each place is the key's
    doubt: str | None = None

    @property
    def key_name(self) -> str:
        return self.key.name if self.key else ""


class _Table:
    def __init__(self, rows: Sequence[Values], layout: Layout) -> None:
        self.rows = [layout.blank_values() | dict(row) for row in rows]
        self.layout = layout
        self.columns = columns_of(rows)
        blank = {name: Column(name, -1, [None] * len(rows)) for name in self.rows[0]}
        self.named = blank | {column.name: column for column in self.columns}
        extras = [self.named[name] for name in layout.extras]
        self.stem = self.named[layout.stem] if layout.stem else _likeliest_stem(extras)
        self.free = [column for column in extras if column is not self.stem]
        self.odd_ones = cache(odd_ones)  # asked for again with each column that is tried as the key

    def fields(self, pinned: Pinned) -> Pinned:
        if not self.stem:
            return pinned
        readings = sorted(self._readings(self.stem), key=_rank)
        if not readings:
            return self._with_wrong_answers(self.stem, pinned)
        best = readings[0]
        choices = tuple(column.name for column in best.choices)
        found = {"stem": self.stem.name, "choices": choices, "key": best.key_name or None}
        rival = next((other for other in readings[1:] if _is_rival(best, other)), None)
        doubt = best.doubt or (None if self.layout.stem else self._stem_doubt(self.stem, best))
        if rival and rival.key is not best.key:
            doubt = f'the key can be "{best.key_name}" or "{rival.key_name}"'
        elif rival:
            doubt = f'the choices can start at "{choices[0]}" or at "{rival.choices[0].name}"'
        if doubt:
            raise UnclearColumnsError(doubt, pinned.model_copy(update=found))
        known = self.layout.places()
        return pinned.model_copy(update={role: found[role] for role in found if not known[role]})

    def _with_wrong_answers(self, stem: Column, pinned: Pinned) -> Pinned:
        """Numbered columns or a list beside a named answer are choices, even without it."""
        free = [column.name for column in self.free]
        lists = [[column.name] for column in self.free if column.holds_lists]
        groups = [self.layout.choices] if self.layout.choices else numbered_names(free) or lists
        if len(groups) != 1 or (self.layout.choices and self.layout.keys):
            return pinned
        keys = self.layout.keys or [n for n in free if n not in groups[0] and is_right_answer(n)]
        found = {"stem": stem.name, "choices": tuple(groups[0]), "key": keys and keys[0]}
        return pinned.model_copy(update=found) if len(keys) == 1 else pinned

    def _stem_doubt(self, stem: Column, reading: _Reading) -> str | None:
        is_evident = stem.asking >= _OFTEN or stem.is_named_stem
        if not is_evident and reading.choices[0].at < stem.at:
            return f'"{stem.name}" may not be the stem'
        leads_choices = stem.is_prose and reading.choices[0].at == stem.at + 1
        for other in self.free:
            if other in reading.choices or other is reading.key or not other.is_varied_text:
                continue
            is_remark = (stem.is_named_stem and not other.is_named_stem) or (
                leads_choices and other.at > stem.at
            )
            if is_remark and other.asking <= stem.asking:
                continue
            could_be_stem = other.is_prose or other.asking or other.at < stem.at
            if could_be_stem and other.asking * 1.5 >= stem.asking:
                return f'the stem can be "{stem.name}" or "{other.name}"'
        return None if is_evident or stem.is_prose else f'"{stem.name}" may not be the stem'

    def _readings(self, stem: Column) -> Iterator[_Reading]:
        keys: list[Column | None] = [self.named[name] for name in self.layout.keys[:1]]
        for key in keys or [None, *self.free]:
            if key and not (key.filled and self._can_be_key(key)):
                continue
            for group, is_run in self._groups(key):
                reading = (self._run_reading if is_run else self._reading)(stem, group, key)
                if reading and (reading.kind != "number" or self._can_be_number_key(reading)):
                    yield reading
                    if reading.kind == "mark":
                        return

    def _groups(self, key: Column | None) -> Iterator[tuple[list[Column], bool]]:
        """What could be the choices, and whether it is only a run of neighbouring columns."""
        if self.layout.choices:
            yield [self.named[name] for name in self.layout.choices], False
            return
        free = [column for column in self.free if column is not key]
        names = numbered_names([column.name for column in free])
        groups = [[self.named[name] for name in group] for group in names]
        groups += [[column] for column in free if column.holds_lists]
        yield from ((group, False) for group in groups)
        free = [column for column in free if not any(column in group for group in groups)]
        if not any(len(group) > 2 for group in groups):
            for is_free, run in groupby(self.columns, free.__contains__):
                yield from [(list(run), True)] if is_free else ()
            for column in free:
                if share(map(_SEPARATOR.search, column.filled)) >= _NEARLY_ALL:
                    yield [column], False

    def _run_reading(self, stem: Column, run: list[Column], key: Column | None) -> _Reading | None:
        """The reading of a run of columns, without those at its ends that are no choices."""
        odd = self.odd_ones(tuple(run)) if len(run) <= _LONGEST_RUN else run
        alike = [at for at, column in enumerate(run) if column not in odd]
        kept = run[alike[0] : alike[-1] + 1] if alike else []
        reading = self._reading(stem, kept, key) if len(kept) > 1 else None
        if not reading:
            return None
        inner = [column for column in kept if column in odd]
        short = [
            one for one in odd if not one.is_all_numbers and (one.length <= 20 or "" in one.texts)
        ]
        misses = odd and reading.kind != "text" and not all(reading.answers)
        longer = filter(None, (self._reading(stem, one, key) for one in (run[alike[0] :], run)))
        if reading.kind == "text" and len(kept) > 2 and key and key.holds_flags:
            reading.doubt = f'"{reading.key_name}" may only flag the choice beside it'
        elif inner:
            reading.doubt = f'"{inner[0].name}" may be no choice'
        elif kept[0].at < stem.at:
            reading.doubt = f'"{kept[0].name}" comes before the stem, so it may be no choice'
        elif len(kept) < 4 and len(self.rows) < 10 and short:
            reading.doubt = f'"{short[0].name}" may be a choice'  # in few rows, a choice can repeat
        elif misses and any(other.places.total() > reading.places.total() for other in longer):
            reading.doubt = f'"{odd[0].name}" may be a choice'
        else:
            reading.doubt = _end_doubt(reading)
        return reading

    def _can_be_key(self, key: Column) -> bool:
        """A quick test that spares most columns the full one."""
        counts_rows = key.texts[0].rstrip(".)") == "1" and (
            len(self.rows) == 1 or key.is_running_number
        )
        if key.at == 0 and counts_rows and not (self.layout.keys or hints_at_key(key.name)):
            return False
        hopeful = 0
        for row, text in zip(self.rows, key.texts, strict=True):
            wanted = text.casefold()
            others = (str(value).casefold() for name, value in row.items() if name != key.name)
            hopeful += bool(text and (_LABEL.match(text) or any(wanted in one for one in others)))
        return hopeful * 2 >= len(self.rows)

    def _can_be_number_key(self, reading: _Reading) -> bool:
        """Rules out counters and points. Sets a doubt where the numbers may be something else."""
        key = reading.key
        if not key or self.layout.keys or hints_at_key(key.name):
            return True
        texts = key.filled
        is_constant = len(set(texts)) == 1 and (len(texts) > 1 or key.at == 0)
        if names_a_measure(key.name) or key.is_running_number or is_constant:
            return False
        is_beside = any(abs(column.at - key.at) == 1 for column in reading.choices)
        fewest = _ROWS_FOR_NUMBERS_BESIDE_KNOWN_NAMES if self.layout.stem else _ROWS_FOR_NUMBERS
        is_spread = len(reading.places) >= min(3, max(2, len(reading.choices)))
        if len(texts) < fewest or not is_spread or texts == sorted(texts) or not is_beside:
            reading.doubt = f'the numbers in "{key.name}" may or may not be the key'
        return True

    def _reading(self, stem: Column, group: list[Column], key: Column | None) -> _Reading | None:
        filled = (list(filter(None, row)) for row in zip(*(c.texts for c in group), strict=True))
        if share(len(set(row)) < len(row) for row in filled) > 0.5:
            return None  # as in the replies to a survey; the choices of a question differ
        each = list(self._choices([column.name for column in group], key))
        if key is None:
            ways = {"mark": list(map(_marked, each))}
        else:
            pairs = zip(key.texts, each, strict=True)
            fits = [fits_of(text, one) if text else {} for text, one in pairs]
            ways = {w: [fit.get(w) for fit in fits] for w in ("text", "label", "from_1", "from_0")}
        way = min(ways, key=lambda way: ways[way].count(None))
        places = Counter(at for at in ways[way] if at is not None)
        asked = sum(map(_should_name_one, key.texts, each)) if key else len(stem.filled)
        if not places or places.total() < _NEARLY_ALL * asked:
            return None
        named = zip(each, ways[way], strict=True)
        answers = [None if at is None else one.texts[at] for one, at in named]
        return _Reading(group, key, "number" if way.startswith("from") else way, answers, places)

    def _choices(self, names: list[str], key: Column | None) -> Iterator[Choices]:
        known = names == self.layout.choices
        labels = self.layout.labels if known else tuple(map(str.lower, names))
        layout = Layout(choices=names, labels=labels)
        unpacked = packing_of(self.rows, names[0], key.name) if len(names) == 1 and key else None
        for row in self.rows:
            try:
                choices = choices_of(unpacked(row) if unpacked else row, layout)
            except RecordError:
                choices = Choices([])
            yield choices if len(choices.texts) > 1 else Choices([])


def _likeliest_stem(columns: list[Column]) -> Column | None:
    asking = max(columns, key=lambda column: column.asking, default=None)
    if asking and asking.asking >= _OFTEN:
        return asking
    varied = [column for column in columns if column.is_varied_text]
    named, prose = (c for c in varied if c.is_named_stem), (c for c in varied if c.is_prose)
    return next(chain(named, prose, varied), None)


def _should_name_one(key: str, choices: Choices) -> bool:
    return bool(key) and (not names_several(key, choices) if choices.texts else truth(key) is None)


def _marked(choices: Choices) -> int | None:
    places = choices.flagged or [at for at, text in enumerate(choices.texts) if text[:1] == "*"]
    return places[0] if 0 < len(places) < len(choices.texts) else None


def _end_doubt(reading: _Reading) -> str | None:
    """Keys that never reach an end of the run leave open whether its ends are choices."""
    run, places = reading.choices, reading.places
    if len(run) < 3 or (len(run) - 1 in places and (reading.kind != "text" or 0 in places)):
        return None
    for end in (run[0], run[-1]):
        if end.repeats(run) > 2 * max(one.repeats(run) for one in run if one is not end) + 0.1:
            return f'"{end.name}" may be no choice'
    # A fifth choice is rare, and only a key right after it shows that the choices end there.
    is_open = len(run) > 4 and not (reading.key and reading.key.at == run[-1].at + 1)
    is_one_left = len(places) == len(run) - 1 and (len(run) > 4 or min(places.values()) >= 5)
    if is_one_left or (is_open and len(run) - 1 not in places):
        unused = run[0] if len(run) - 1 in places else run[-1]
        return f'no key names "{unused.name}", so one of the columns may be no choice'
    return None


def _rank(reading: _Reading) -> tuple[object, ...]:
    """The likeliest first: by the kind of key, then its heading, its spread and its place."""
    return (
        ("mark", "text", "label", "number").index(reading.kind),
        not hints_at_key(reading.key_name),
        -len(reading.places),
        -len(reading.choices),
        -reading.key.at if reading.key else 0,
    )


def _is_rival(best: _Reading, other: _Reading) -> bool:
    pairs = zip(best.answers, other.answers, strict=True)
    if best.kind == "mark" or not any(one and two and one != two for one, two in pairs):
        return False
    if hints_at_key(best.key_name) != hints_at_key(other.key_name):
        return hints_at_key(other.key_name) and best.kind != "text"
    is_wider = best.kind == "label" and len(other.places) > len(best.places) and not other.doubt
    return other.kind == best.kind or is_wider
