"""Read every question file under some paths."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qwsync.core.assumptions import Plugin
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.question import DIFFICULTIES, Question
from qwsync.core.rules.reading import FILE_UNREADABLE, KEY_AMBIGUOUS, NO_QUESTIONS
from qwsync.corpus import vocabulary
from qwsync.corpus.assemble import corpus_of
from qwsync.corpus.files import Found, find_files, load, source_of
from qwsync.corpus.model import Assume, Corpus, LeftOut, Library, Skipped, Unusable
from qwsync.corpus.records import BadFileError, NoCorpusError
from qwsync.settings.corpora import CorporaSettings, Pinned

_Originals = dict[tuple[bytes, Pinned], Corpus]  # by content; a copy pinned otherwise is no copy


def read_paths(paths: Sequence[Path], settings: CorporaSettings, assume: Assume) -> Library:
    assume = _checked(assume)
    files = find_files(paths, settings)
    originals: _Originals = {}
    outcomes: dict[str, Corpus | BadFileError | NoCorpusError] = {}
    # In this order the original of identical files is met first.
    for file in sorted(files, key=lambda file: file.path):
        pinned = settings.pinned(file.location.absolute().as_posix())
        try:
            with collector_paused():
                outcomes[file.path] = _read_file(file, pinned, assume, originals)
        except (BadFileError, NoCorpusError) as error:
            outcomes[file.path] = type(error)(str(error))  # without the frames that hold its data
        except MemoryError:
            outcomes[file.path] = BadFileError("there is too little memory to read it; split it")
    return Library([_shelved(file, outcomes[file.path]) for file in files])


def _checked(assume: Assume) -> Assume:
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
    corpus = originals[identity] = corpus_of(file, source_of(file, data, pinned))
    prompts = (
        q for entry in corpus.entries if isinstance(entry, LeftOut) for q in entry.as_questions
    )
    for question in (*corpus.questions, *prompts):
        question.lang = question.lang or assume.lang
        question.difficulty = question.difficulty or assume.difficulty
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


def _shelved(file: Found, outcome: Corpus | BadFileError | NoCorpusError) -> Corpus | Unusable:
    if isinstance(outcome, Corpus):
        if outcome.questions:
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
    if file.named and not unusable.findings:
        message = f"{file.path} gives no questions: {unusable.skipped.reason}."
        unusable.findings.append(NO_QUESTIONS.finding(message, [file.path]))
    return unusable


def _why_no_questions(corpus: Corpus) -> str:
    if any(finding.rule == KEY_AMBIGUOUS.id for finding in corpus.findings):
        return "its keys are ambiguous"
    if corpus.entries:
        return "every record in it is unreadable or unsupported"
    return "it has headings, but no question is filled in"
