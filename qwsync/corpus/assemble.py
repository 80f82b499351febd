"""One file's content to a Corpus, with the mapping that was used and the findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.core.rules import reading
from qwsync.core.words import counted, listed
from qwsync.corpus.files import Found
from qwsync.corpus.formats import read_parts
from qwsync.corpus.keys import DESCRIPTIONS, AmbiguousKeysError
from qwsync.corpus.layout import pinned_names, same_name
from qwsync.corpus.mapper import Mapped, held_back, map_part
from qwsync.corpus.model import Corpus, LeftOut
from qwsync.corpus.records import BadFileError, Note, Part, Source

_PLACES_SHOWN = 5


def corpus_of(file: Found, source: Source) -> Corpus:
    """A Corpus that may turn out to have no questions."""
    parts = [(part, map_part(part, file.path, source.pinned)) for part in read_parts(source)]
    _require_pinned_names([mapped for part, mapped in parts if not part.layout], source)
    corpus = Corpus(file.path, file.location, node="", stem_field="", named=file.named)
    off_reading = []
    for part, mapped in parts:
        if mapped.ambiguity:
            corpus.entries = [held_back(entry) for _, other in parts for entry in other.entries]
            corpus.empty = sum(other.empty for _, other in parts)
            corpus.findings = [_ambiguity(file.path, part, mapped.ambiguity)]
            return corpus
        corpus.entries += mapped.entries
        corpus.empty += mapped.empty
        off_reading += mapped.off_reading
        if any(isinstance(entry, Question) for entry in mapped.entries):
            _show_mapping(corpus, part, mapped)
    corpus.findings += _left_out(corpus)
    if off_reading:
        what = f"{counted(len(off_reading), 'key')} not written like the file's others"
        message = f"{file.path}: {what}, at {_places(file.path, off_reading)}."
        corpus.findings.append(reading.KEY_MIXED.finding(message, off_reading))
    corpus.findings += [_noted(file.path, note) for note in source.notes]
    return corpus


def _require_pinned_names(parts: list[Mapped], source: Source) -> None:
    pins = pinned_names(source.pinned)
    if not pins or not parts:
        return
    names = {name for mapped in parts for names in mapped.layouts for name in names}
    for role, wanted in pins.items():
        for want in wanted:
            if not any(same_name(name, want) for name in names):
                raise BadFileError(f'it has no "{want}", which corpora.mapping gives as {role}')


def _show_mapping(corpus: Corpus, part: Part, mapped: Mapped) -> None:
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for layout in mapped.layouts.values():
        if layout.holds_questions:
            for role, names in layout.places().items():
                places[role] |= dict.fromkeys(names)
    mapping = {role: ", ".join(names) for role, names in places.items() if names}
    keys = [
        f"{name} ({DESCRIPTIONS[way]})" if (way := mapped.readings.get(name)) else name
        for name in places["key"]
    ]
    mapping["key"] = ", ".join(keys) or "a mark on the right choice"
    if not corpus.node:
        corpus.node, corpus.stem_field = part.node, next(iter(places["stem"]), "")
        corpus.mapping = mapping
        return
    for role, where in mapping.items():
        if corpus.mapping.get(role) != where:
            corpus.mapping[f"{role} in {part.node}"] = where


def _ambiguity(path: str, part: Part, error: AmbiguousKeysError) -> Finding:
    one, other = error.readings
    where = f"{path}#{part.sheet}" if part.sheet else path
    return reading.KEY_AMBIGUOUS.finding(
        f'{where}: the key "{error.name}" is ambiguous: it can be {DESCRIPTIONS[one]} or '
        f'{DESCRIPTIONS[other]}. Set key_reading = "{one}" or "{other}" under '
        f'[corpora.mapping."{path.rpartition("/")[2]}"] in qwsync.toml.',
        [path],
    )


def _left_out(corpus: Corpus) -> Iterator[Finding]:
    groups = defaultdict(list)
    for entry in corpus.entries:
        if isinstance(entry, LeftOut):
            groups[entry.kind, entry.reason].append(entry.ref)
    for (kind, reason), refs in groups.items():
        rule = reading.RECORD_UNREADABLE if kind == "unreadable" else reading.RECORD_UNSUPPORTED
        what = counted(len(refs), f"{kind} record")
        yield rule.finding(
            f"{corpus.path}: {what} at {_places(corpus.path, refs)}: {reason}.", refs
        )


def _places(path: str, refs: Sequence[str]) -> str:
    return listed([ref[len(path) + 1 :] for ref in refs], _PLACES_SHOWN)


def _noted(path: str, note: Note) -> Finding:
    if not note.lines:
        return note.rule.finding(f"{path}: {note.text}.", [path])
    lines = f"line{'s' * (len(note.lines) > 1)} {listed(note.lines, _PLACES_SHOWN)}"
    refs = [f"{path}:{line}" for line in note.lines]
    return note.rule.finding(f"{path}: {lines}: {note.text}.", refs)
