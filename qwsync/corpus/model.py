"""What reading a file gives: every record, accounted for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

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
class Library:
    """All that was found under the paths given: in argument order, then by code point."""

    corpora: list[Corpus] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    file_findings: list[Finding] = field(default_factory=list)  # files that could not be read
    skipped_records: list[LeftOut] = field(default_factory=list)  # of files without a question

    @property
    def originals(self) -> list[Corpus]:
        return [corpus for corpus in self.corpora if corpus.identical_to is None]

    @property
    def entries(self) -> list[Question | LeftOut]:
        """Every record that is not empty or in a copy, also of a file that gives no question."""
        in_corpora = (entry for corpus in self.originals for entry in corpus.entries)
        return [*in_corpora, *self.skipped_records]

    @property
    def findings(self) -> list[Finding]:
        """A byte-identical copy does not repeat its original's findings."""
        return self.file_findings + [f for corpus in self.originals for f in corpus.findings]
