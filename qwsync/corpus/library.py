"""Read every question file under some paths, each to a Corpus with its findings."""

import glob
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qwsync.config import CorporaSettings, Pinned
from qwsync.core.assumptions import Plugin
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import question_of
from qwsync.core.progress import one_by_one
from qwsync.core.question import DIFFICULTIES, Question
from qwsync.core.report import Finding, Rule
from qwsync.core.rules import reading
from qwsync.core.rules.reading import FILE_UNREADABLE, KEY_AMBIGUOUS, NO_QUESTIONS
from qwsync.core.words import BEFORE_SETTING, counted, listed
from qwsync.corpus import vocabulary
from qwsync.corpus.detect import read_parts
from qwsync.corpus.exported import with_rows
from qwsync.corpus.files import Found, find_files, load, source_of
from qwsync.corpus.keys import DESCRIPTIONS, AmbiguousKeysError
from qwsync.corpus.layout import pinned_names, same_name
from qwsync.corpus.mapper import UNCLEAR, Mapped, held_back, map_part
from qwsync.corpus.model import Assume, Corpus, LeftOut, Library, Skipped, Unusable
from qwsync.corpus.pulled import (
    QUESTIONS,
    holds_pulled_questions,
    in_usual_words,
    read_question_files,
)
from qwsync.corpus.records import BadFileError, NoCorpusError, Note, Part, Source
from qwsync.corpus.translated import with_translations

_PLACES_SHOWN = 5
_ALTERED = re.compile("[|`\x7f-\xa0\u2028-\u202e\u2066-\u2069]|(?<= ) ")  # by some kind of page


def corpus_of(file: Found, source: Source) -> Corpus:
    """A Corpus that may turn out to have no questions."""
    corpus = Corpus(file.path, file.location, node="", stem_field="", named=file.named)
    found = (with_translations(part, corpus) for part in read_parts(source))
    read = (one for part in found for one in with_rows(part, source, corpus.rows))
    parts = [(part, map_part(part, file.path, source.pinned)) for part in read]
    _require_pinned_names(
        [mapped for part, mapped in parts if not (part.layout or mapped.unclear)], source
    )
    corpus.read_as = "a workbook" if parts[0][0].node == parts[0][0].sheet else parts[0][0].node
    off_reading = []
    for part, mapped in parts:
        if mapped.ambiguity:
            corpus.entries = [held_back(entry) for _, other in parts for entry in other.entries]
            corpus.empty = sum(other.empty for _, other in parts)
            corpus.findings = [_ambiguity(file.path, part, mapped.ambiguity, source.pinned)]
            return corpus
        if error := mapped.unclear:
            doubt = f"it was taken for a table of questions, but its columns are ambiguous: {error}"
            rule = reading.COLUMNS_AMBIGUOUS
            corpus.findings.append(_to_pin(rule, file.path, part, doubt, error.proposal))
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


def _ambiguity(path: str, part: Part, error: AmbiguousKeysError, pinned: Pinned) -> Finding:
    one, other = error.readings
    doubt = (
        f'the key "{error.name}" is ambiguous: it can be {DESCRIPTIONS[one]} (key_reading '
        f'"{one}") or {DESCRIPTIONS[other]} ("{other}")'
    )
    return _to_pin(KEY_AMBIGUOUS, path, part, doubt, pinned.model_copy(update={"key_reading": one}))


def _to_pin(rule: Rule, path: str, part: Part, doubt: str, proposal: Pinned) -> Finding:
    """The mapping is one line of TOML, since most pages show a message as one line."""
    where = f"{path}#{part.sheet}" if part.sheet else path
    pins = ", ".join(f"{role} = {_toml(names)}" for role, names in proposal if names)
    line = f"{_toml(glob.escape(path.rpartition('/')[2]))} = {{ {pins} }}"
    fix = f"Under [corpora.mapping] in qwsync.toml, add and if need be {BEFORE_SETTING}"
    return rule.finding(f"{where}: {doubt}. {fix}{line}", [path])


def _toml(value: object) -> str:
    return _ALTERED.sub(lambda c: f"\\u{ord(c[0]):04x}", json.dumps(value, ensure_ascii=False))


def _left_out(corpus: Corpus) -> Iterator[Finding]:
    groups = defaultdict(list)
    for entry in corpus.entries:
        if isinstance(entry, LeftOut) and entry.reason != UNCLEAR:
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


_Originals = dict[tuple[bytes, Pinned], Corpus]  # by content; a copy pinned otherwise is no copy


def read_paths(paths: Sequence[Path], settings: CorporaSettings, assume: Assume) -> Library:
    assume = checked_assume(assume)
    files = find_files(paths, settings)
    originals: _Originals = {}
    outcomes: dict[str, Corpus | BadFileError | NoCorpusError] = {}
    # In this order the original of identical files is met first.
    for file in one_by_one("Reading question files", sorted(files, key=lambda file: file.path)):
        pinned = settings.pinned(file.location.absolute().as_posix())
        try:
            with collector_paused():
                outcomes[file.path] = (
                    _read_pulled(file, settings, assume)
                    if holds_pulled_questions(file.location)
                    else _read_file(file, pinned, assume, originals)
                )
        except (BadFileError, NoCorpusError) as error:
            outcomes[file.path] = type(error)(str(error))  # without the frames that hold its data
        except MemoryError:
            outcomes[file.path] = BadFileError("there is too little memory to read it; split it")
    return Library([_usable_or_not(file, outcomes[file.path]) for file in files])


def checked_assume(assume: Assume) -> Assume:
    lang = None if assume.lang is None else vocabulary.language(assume.lang)
    if lang is not None and not Plugin().lang_pattern.fullmatch(lang):
        raise QwsyncError(f'--assume-lang "{assume.lang}" is no language code such as en or pt-BR.')
    level = None if assume.difficulty is None else vocabulary.difficulty(assume.difficulty)
    if level is not None and level not in DIFFICULTIES:
        raise QwsyncError(f'--assume-difficulty "{assume.difficulty}" is not easy, normal or hard.')
    return Assume(lang, level)


def _read_file(file: Found, pinned: Pinned, assume: Assume, originals: _Originals) -> Corpus:
    data = load(file)
    identity = (hashlib.sha256(data).digest(), pinned)
    if identity in originals:
        return _copy_of(originals[identity], file)
    corpus = originals[identity] = corpus_of(file, source_of(file, data, pinned, assume.lang))
    prompts = (
        q for entry in corpus.entries if isinstance(entry, LeftOut) for q in entry.as_questions
    )
    for question in (*corpus.questions, *prompts):
        question.lang = question.lang or assume.lang
        question.difficulty = question.difficulty or assume.difficulty
    return corpus


def _read_pulled(folder: Found, settings: CorporaSettings, assume: Assume) -> Corpus:
    """All the questions of a pulled folder are one corpus."""
    corpus = Corpus(folder.path, folder.location, node="yaml", stem_field="stem", named=True)
    corpus.mapping = {"stem": "stem", "choices": "choices", "key": "answer"}
    for file in read_question_files(folder.location.parent, {})[0]:
        ref, fields = folder.path + file.ref.removeprefix(QUESTIONS), file.fields
        if settings.excludes(file.path):
            continue
        if fields is None or fields.correct_idx is None:
            reason = file.problem or "it has no answer"
            corpus.entries.append(
                LeftOut(ref, "unreadable", reason, fields.stem if fields else None)
            )
        else:
            question = question_of(ref, in_usual_words(fields))
            question.source_id = file.id or None
            question.lang = question.lang or assume.lang
            question.difficulty = question.difficulty or assume.difficulty
            corpus.entries.append(question)
    corpus.findings += _left_out(corpus)
    return corpus


def _copy_of(original: Corpus, file: Found) -> Corpus:
    def moved(text: str) -> str:
        return file.path + text.removeprefix(original.path)

    def moved_entry(entry: Question | LeftOut) -> Question | LeftOut:
        if isinstance(entry, Question):
            return replace(entry, ref=moved(entry.ref))
        prompts = tuple(replace(one, ref=moved(one.ref)) for one in entry.as_questions)
        return replace(entry, ref=moved(entry.ref), as_questions=prompts)

    return replace(
        original,
        path=file.path,
        location=file.location,
        named=file.named,
        identical_to=original.path,
        entries=list(map(moved_entry, original.entries)),
        findings=[
            finding.model_copy(
                update={"message": moved(finding.message), "refs": tuple(map(moved, finding.refs))}
            )
            for finding in original.findings
        ],
    )


def _usable_or_not(
    file: Found, outcome: Corpus | BadFileError | NoCorpusError
) -> Corpus | Unusable:
    if isinstance(outcome, Corpus):
        is_own = outcome.translations is not None or any(r.post_id for r in outcome.rows.values())
        if outcome.questions or is_own:
            return outcome
        skipped = Skipped(file.path, _why_no_questions(outcome), outcome.records)
        unusable = Unusable(skipped, file.location, file.named)
        if not outcome.identical_to:
            unusable.entries += [entry for entry in outcome.entries if isinstance(entry, LeftOut)]
            unusable.findings += outcome.findings
    else:
        unusable = Unusable(Skipped(file.path, str(outcome)), file.location, file.named)
    if isinstance(outcome, BadFileError):
        unusable.findings.append(FILE_UNREADABLE.finding(f"{file.path}: {outcome}.", [file.path]))
    # These name the cause and its fix for the whole file already.
    explained = {FILE_UNREADABLE.id, KEY_AMBIGUOUS.id, reading.COLUMNS_AMBIGUOUS.id}
    if file.named and not any(finding.rule in explained for finding in unusable.findings):
        message = f"{file.path} gives no questions: {unusable.skipped.reason}."
        unusable.findings.append(NO_QUESTIONS.finding(message, [file.path]))
    return unusable


def _why_no_questions(corpus: Corpus) -> str:
    if any(finding.rule == KEY_AMBIGUOUS.id for finding in corpus.findings):
        return "its keys are ambiguous"
    if reasons := Counter(e.reason for e in corpus.entries if isinstance(e, LeftOut)):
        cause, _, fix = reasons.most_common(1)[0][0].partition("; ")
        return (
            f"it was read as {corpus.read_as}, but no record is a question with choices and one "
            f"key (most often: {cause}); {fix or 'give each its choices and key'}"
        )
    return f"it was read as {corpus.read_as}, but no question is filled in"
