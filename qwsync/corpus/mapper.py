"""From the records of any format to questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from qwsync.config import KeyReading, Pinned
from qwsync.core.question import Question
from qwsync.corpus import keys
from qwsync.corpus.by_content import UnclearColumnsError, fields_of
from qwsync.corpus.choices import choices_of
from qwsync.corpus.columns import share
from qwsync.corpus.drafts import PendingQuestion, draft_of, finish
from qwsync.corpus.keys import Key
from qwsync.corpus.layout import Layout, layout_of
from qwsync.corpus.model import LeftOut
from qwsync.corpus.names import UNNAMED, compact
from qwsync.corpus.records import (
    NO_KEY,
    SAMPLE_RECORDS,
    SEVERAL,
    Part,
    Record,
    RecordError,
    sound_values,
    text_of,
)
from qwsync.corpus.vocabulary import truth

# These headings can also stand above a worked solution or an id, and not above a key.
_VAGUE_KEYS = {"key", "solution", "losung", "solucion", "clave"}
# A field Code may hold ids such as `BIO 101`, and no snippets.
_ID = re.compile(r"(?![a-z]$|[0-9]+/[0-9]+$)[\w./#:-]+(?: [0-9][\w.-]*)?")
UNCLEAR = "the columns can be read in more than one way; pin a mapping"


@dataclass
class Mapped:
    """What one part of a file holds."""

    entries: list[Question | LeftOut] = field(default_factory=list)
    empty: int = 0
    layouts: dict[tuple[str, ...], Layout] = field(default_factory=dict)  # by a record's names
    readings: dict[str, KeyReading | None] = field(default_factory=dict)  # by key field
    off_reading: list[str] = field(default_factory=list)  # refs of keys unlike the file's others
    fixed: KeyReading | None = None  # by the operator or the format
    ambiguity: keys.AmbiguousKeysError | None = None
    unclear: UnclearColumnsError | None = None


def map_part(part: Part, path: str, pinned: Pinned) -> Mapped:
    mapped = Mapped(fixed=part.key_reading or pinned.key_reading)
    prefix = f"{path}#{part.sheet}" if part.sheet else path
    records, found, sample = part.records, pinned, []
    if not part.layout:
        sample = list(islice(records := iter(records), SAMPLE_RECORDS))
        records = chain(sample, records)
        try:
            found, reshape = fields_of(sound_values(sample), pinned)
        except UnclearColumnsError as error:
            return _unclear(records, prefix, error)
        if reshape:
            records = (replace(one, values=reshape(one.values)) for one in records)
    pending = []
    for record in records:
        names = tuple(record.values)
        layout = mapped.layouts.get(names)
        if layout is None:
            layout = mapped.layouts[names] = part.layout or _layout(names, found, pinned)
            codes = (one.values.get(layout.details.get("code", "")) for one in (record, *sample))
            if "code" in layout.details and share(_ID.fullmatch(str(c)) for c in codes if c) >= 0.8:
                layout.extras.append(layout.details.pop("code"))
        if entry := _draft(f"{prefix}:{record.number}", record, layout):
            pending.append(entry)
        else:
            mapped.empty += 1
    try:
        drafts = [entry for entry in pending if isinstance(entry, PendingQuestion)]
        mapped.readings = _readings(drafts, mapped.fixed)
    except keys.AmbiguousKeysError as error:
        mapped.ambiguity = error.with_traceback(None)
        mapped.entries = [
            held_back(entry.question) if isinstance(entry, PendingQuestion) else entry
            for entry in pending
        ]
        return mapped
    mapped.entries = [
        _resolve(entry, mapped) if isinstance(entry, PendingQuestion) else entry
        for entry in pending
    ]
    return mapped


def _layout(names: tuple[str, ...], found: Pinned, pinned: Pinned) -> Layout:
    """A record of another shape than most may be understood by its own names."""
    layout = layout_of(names, found)
    if found is not pinned and not layout.is_complete:
        by_names = layout_of(names, pinned)
        return by_names if by_names.is_complete else layout
    return layout


def _unclear(records: Iterable[Record], prefix: str, error: UnclearColumnsError) -> Mapped:
    mapped = Mapped(unclear=error.with_traceback(None))
    for record in records:
        if record.problem or any(record.values.values()):
            mapped.entries.append(LeftOut(f"{prefix}:{record.number}", "unreadable", UNCLEAR))
        else:
            mapped.empty += 1
    return mapped


def held_back(entry: Question | LeftOut) -> LeftOut:
    """A file with ambiguous keys gives no questions."""
    if isinstance(entry, LeftOut):
        return entry
    return LeftOut(
        entry.ref, "unreadable", "the file's keys are ambiguous; set key_reading", entry.stem
    )


def _draft(ref: str, record: Record, layout: Layout) -> PendingQuestion | LeftOut | None:
    stem = ""
    try:
        stem = text_of(record.values[layout.stem]) if layout.stem else ""
        if not record.problem:
            if not stem and _has_own_choices(record, layout):
                raise RecordError("there are choices but no question")
            return draft_of(ref, stem, record.values, layout) if stem else None
    except RecordError as error:
        return LeftOut(ref, error.kind, error.reason, stem or None)
    prompts = (_draft(ref, Record(record.number, values), layout) for values in record.prompts)
    asked = (_resolve(draft, Mapped()) for draft in prompts if isinstance(draft, PendingQuestion))
    questions = tuple(entry for entry in asked if isinstance(entry, Question))
    return LeftOut(ref, record.problem.kind, record.problem.reason, stem or None, questions)


def _has_own_choices(record: Record, layout: Layout) -> bool:
    """The blank rows of a template may have True and False or bare letters filled in."""
    if not any(record.values[name] for name in layout.choices + layout.wrong):
        return False
    texts = choices_of(record.values, replace(layout, choices=layout.choices or layout.wrong)).texts
    return any(text and truth(text) is None for text in texts) and texts[:2] != ["A", "B"]


def _readings(
    drafts: list[PendingQuestion], fixed: KeyReading | None
) -> dict[str, KeyReading | None]:
    votes: dict[str, dict[Key, int]] = defaultdict(dict)
    for key, count in Counter(key for draft in drafts for key in draft.keys).items():
        votes[key.name][key] = 0 if key.is_truth_word else count
    first_labels = {draft.choices.labels[0] for draft in drafts if draft.choices.labels}
    first_label = first_labels.pop() if len(first_labels) == 1 else None
    if first_label and not UNNAMED.fullmatch(first_label):
        first_label = re.sub(r"^\D+(?=[01]$)", "", first_label)  # of an unknown heading

    readings: dict[str, KeyReading | None] = {}
    open_fields = []
    for name, cast in votes.items():
        if fixed and (len(votes) == 1 or any(fixed in key.fits for key in cast)):
            readings[name] = fixed
            continue
        try:
            readings[name] = keys.decide(name, cast, first_label)
        except keys.AmbiguousKeysError as error:
            open_fields.append(error)
    for ambiguous in open_fields:
        readings[ambiguous.name] = _settle_by_other_keys(ambiguous, drafts, readings)
    return readings


def _settle_by_other_keys(
    ambiguous: keys.AmbiguousKeysError,
    drafts: list[PendingQuestion],
    settled: dict[str, KeyReading | None],
) -> KeyReading:
    """The one reading that agrees with a second key field, or with flags, wherever there is one."""
    agreeing = set(keys.DESCRIPTIONS)
    for draft in drafts:
        own = next((key.fits for key in draft.keys if key.name == ambiguous.name), None)
        known = [key.fits.get(way) for key in draft.keys if (way := settled.get(key.name))]
        right = next((at for at in (draft.marked, *known) if at is not None), None)
        if own and right in own.values():
            agreeing &= {reading for reading, at in own.items() if at == right}
    agreeing &= set(ambiguous.readings)
    if len(agreeing) != 1:
        raise ambiguous
    return agreeing.pop()


def _resolve(draft: PendingQuestion, mapped: Mapped) -> Question | LeftOut:
    try:
        named = [] if draft.marked is None else [draft.marked]
        for key in draft.keys:
            is_prose = not key.fits and not mapped.readings[key.name]
            if is_prose and len(draft.keys) > 1 and compact(key.name) in _VAGUE_KEYS:
                continue
            if is_prose and draft.marked is not None and len(key.text) > 30:
                continue  # beside flags, "correct" can be what the player is told
            named.append(_choice_named(key, draft, mapped))
        if not named:
            raise RecordError(NO_KEY)
        if len(named) > 1 and len({draft.choices.texts[at] for at in named}) > 1:
            raise RecordError("two keys contradict each other")
        return finish(draft, named[0])
    except RecordError as error:
        return LeftOut(draft.question.ref, error.kind, error.reason, draft.question.stem)


def _choice_named(key: Key, draft: PendingQuestion, mapped: Mapped) -> int:
    reading = mapped.readings[key.name]
    if reading in key.fits:
        return key.fits[reading]
    if key.is_truth_word:
        return key.fits["text"]
    # A key unlike the file's others counts if it has one meaning, and not as a bare position.
    meanings = set(key.fits.values())
    if len(meanings) == 1 and key.fits.keys() & {"label", "text"} and not mapped.fixed:
        mapped.off_reading.append(draft.question.ref)
        return meanings.pop()
    if keys.names_several(key.text, draft.choices):
        raise RecordError(SEVERAL, "unsupported")
    if key.fits and reading:
        raise RecordError(f"the key names no choice as {keys.DESCRIPTIONS[reading]}")
    raise RecordError("the key names no choice")
