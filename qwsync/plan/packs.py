"""The files that a plan is made from, with every record that needs an action."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.core.rules.reading import RECORD_UNREADABLE, RECORD_UNSUPPORTED
from qwsync.corpus.model import (
    Corpus,
    LeftOut,
    Library,
    Skipped,
    TableRow,
    TranslationRow,
    Unusable,
)
from qwsync.corpus.pulled import holds_pulled_questions
from qwsync.plan.file import looks_like_plan

# A word of the file's name, or the whole name of a folder.
_REJECTIONS = re.compile(
    r"(?<![a-z])reject(ions?|ed|s)(?![a-z])[^/]*$|(^|/)reject(ions?|ed|s)/", re.IGNORECASE
)
_ONLY_ALONE = "it is part of a pulled folder, which is planned only when named by itself"
_ONLY_IF_NAMED = "it is named like a list of rejections, so it is planned only when named itself"


@dataclass(eq=False)
class Pack:
    path: str
    location: Path
    entries: list[Question | LeftOut]
    empty: int = 0
    rows: dict[str, TableRow] = field(default_factory=dict)  # see Corpus.rows
    roles: frozenset[str] = frozenset()  # the fields that the file has a place for
    translations: dict[str, TranslationRow] | None = None  # see Corpus.translations
    copy_of: str | None = None  # an earlier pack with the same bytes

    @cached_property
    def name(self) -> str:
        return PurePosixPath(self.path.removesuffix(".gz")).stem


@dataclass
class Packs:
    planned: list[Pack] = field(default_factory=list)  # in argument order
    left_out: list[Skipped] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # of reading them

    @property
    def questions(self) -> list[Question]:
        return [one for pack in self.planned for one in pack.entries if isinstance(one, Question)]


def packs_of(library: Library) -> Packs:
    packs = Packs()
    first_with_bytes: dict[str, str] = {}
    for file in library.files:
        if not file.named and file.location.is_file() and looks_like_plan(file.location):
            packs.left_out.append(Skipped(file.path, "it is a plan"))
        elif holds_pulled_questions(file.location):
            packs.left_out.append(Skipped(file.path, _ONLY_ALONE, file.records))
        elif _REJECTIONS.search(file.path) and not file.named:
            packs.left_out.append(Skipped(file.path, _ONLY_IF_NAMED, file.records))
        elif isinstance(file, Corpus):
            first = first_with_bytes.setdefault(file.identical_to or file.path, file.path)
            _add_corpus(packs, file, None if first == file.path else first)
        else:
            _add_unusable(packs, file)
    return packs


def _add_corpus(packs: Packs, corpus: Corpus, copy_of: str | None) -> None:
    pack = Pack(corpus.path, corpus.location, corpus.entries, corpus.empty, corpus.rows)
    pack.roles = frozenset(role.partition(" in ")[0] for role in corpus.mapping)
    pack.translations, pack.copy_of = corpus.translations, copy_of
    packs.planned.append(pack)
    if copy_of is None:
        # A row that names its post need not be a whole question: the planner judges it.
        judged = (
            (RECORD_UNREADABLE.id, RECORD_UNSUPPORTED.id)
            if corpus.rows or corpus.translations is not None
            else ()
        )
        packs.findings += [finding for finding in corpus.findings if finding.rule not in judged]


def _add_unusable(packs: Packs, file: Unusable) -> None:
    """A file that gives no questions still has records to reject."""
    packs.findings += file.findings
    if file.entries:
        empty = file.records - len(file.entries)
        packs.planned.append(Pack(file.path, file.location, list(file.entries), empty))
    else:
        packs.left_out.append(file.skipped)
