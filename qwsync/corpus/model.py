"""What reading a file gives: every record, accounted for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from qwsync.core.question import Question
from qwsync.core.report import Finding


@dataclass(frozen=True)
class Assume:
    """`--assume-lang` and `--assume-difficulty`: for questions that have none."""

    lang: str | None = None
    difficulty: str | None = None


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A record that is neither empty nor a usable question."""

    ref: str
    kind: Literal["unsupported", "unreadable"]
    reason: str
    stem: str | None = None
    # A matching item, as one question per prompt with all its answers as the choices.
    as_questions: tuple[Question, ...] = ()


@dataclass(slots=True)
class TableRow:
    """A row of a table that `export` wrote, as typed. What has no column is absent, or None."""

    is_cells: bool  # a spreadsheet may have converted them, unlike the values of JSON
    is_unicode: bool  # False where the file may have been saved in a code page
    post_id: int | None = None
    site: str = ""
    stamp: str | None = None  # see plan/tables.py
    cells: dict[str, str] = field(default_factory=dict)  # by the name of a field with one text
    options: dict[int, str] = field(default_factory=dict)  # by position
    lists_all_options: bool = False  # they stand in one list, not in a column each
    key: str | None = None
    subjects: tuple[str, ...] | None = None
    problem: str | None = None


class TranslationStamp(NamedTuple):
    """What a row to translate was made from."""

    post_id: int
    lang: str  # to translate into
    choices: int
    key: int
    digest: str  # of the original's text


@dataclass(frozen=True, slots=True)
class TranslationRow:
    """A filled row of a translator's sheet. Each side is a stem, choices and an explanation."""

    stamp: TranslationStamp
    site: str
    typed: tuple[str, ...]
    shown: tuple[str, ...]  # of the original


@dataclass
class Corpus:
    """A file that holds questions."""

    path: str  # relative to the folder given, or as given; every ref starts with it
    location: Path
    node: str
    stem_field: str
    mapping: dict[str, str] = field(default_factory=dict)  # our field: where the file has it
    entries: list[Question | LeftOut] = field(default_factory=list)  # in the file's order
    empty: int = 0
    rows: dict[str, TableRow] = field(default_factory=dict)  # by a ref without its path
    # Likewise. None unless it is a sheet to translate.
    translations: dict[str, TranslationRow] | None = None
    read_as: str = ""  # the format or the place of its records, for messages
    identical_to: str | None = None  # the path of the original, for a byte-identical copy
    named: bool = False  # given as an argument itself, not found in a folder
    findings: list[Finding] = field(default_factory=list)

    @property
    def questions(self) -> list[Question]:
        return [entry for entry in self.entries if isinstance(entry, Question)]

    @property
    def records(self) -> int:
        return len(self.entries) + self.empty


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str
    records: int = 0  # of a file in which every record is empty or left out


@dataclass
class Unusable:
    """A file that gives no question."""

    skipped: Skipped
    location: Path
    named: bool
    entries: list[LeftOut] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.skipped.path

    @property
    def records(self) -> int:
        return self.skipped.records


@dataclass
class Library:
    """All that was found under the paths given: in argument order, then by code point."""

    files: list[Corpus | Unusable] = field(default_factory=list)

    @property
    def corpora(self) -> list[Corpus]:
        return [file for file in self.files if isinstance(file, Corpus)]

    @property
    def originals(self) -> list[Corpus]:
        return [corpus for corpus in self.corpora if corpus.identical_to is None]

    @property
    def skipped(self) -> list[Skipped]:
        return [file.skipped for file in self._unusable]

    @property
    def entries(self) -> list[Question | LeftOut]:
        """Every record that is not empty or in a copy, also of a file that gives no question."""
        in_corpora = [entry for corpus in self.originals for entry in corpus.entries]
        return in_corpora + [entry for file in self._unusable for entry in file.entries]

    @property
    def findings(self) -> list[Finding]:
        """A byte-identical copy does not repeat its original's findings."""
        of_unusable = [finding for file in self._unusable for finding in file.findings]
        return of_unusable + [finding for corpus in self.originals for finding in corpus.findings]

    @property
    def _unusable(self) -> list[Unusable]:
        return [file for file in self.files if isinstance(file, Unusable)]
