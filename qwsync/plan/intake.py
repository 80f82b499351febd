"""The files that a plan is made from, with every record that needs an action."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from qwsync.config import CorporaSettings
from qwsync.core.question import Question
from qwsync.core.report import Finding
from qwsync.corpus.library import read_paths
from qwsync.corpus.model import Assume, Corpus, LeftOut, Skipped, Unusable
from qwsync.plan.file import looks_like_plan

# A word of the file's name, or the whole name of a folder.
_REJECTIONS = re.compile(
    r"(?<![a-z])reject(ions?|ed|s)(?![a-z])[^/]*$|(^|/)reject(ions?|ed|s)/", re.IGNORECASE
)
_ONLY_IF_NAMED = "it is named like a list of rejections, so it is planned only when named itself"


@dataclass
class Pack:
    path: str
    entries: list[Question | LeftOut]
    empty: int = 0
    roles: frozenset[str] = frozenset()  # the fields that the file has a place for
    copy_of: str | None = None  # an earlier pack with the same bytes


@dataclass
class Intake:
    packs: list[Pack] = field(default_factory=list)  # in argument order
    left_out: list[Skipped] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def take_in(paths: Sequence[Path], settings: CorporaSettings, assume: Assume) -> Intake:
    intake = Intake()
    first_with_bytes: dict[str, str] = {}
    for file in read_paths(paths, settings, assume).files:
        if not file.named and file.location.is_file() and looks_like_plan(file.location):
            intake.left_out.append(Skipped(file.path, "it is a plan"))
        elif _REJECTIONS.search(file.path) and not file.named:
            intake.left_out.append(Skipped(file.path, _ONLY_IF_NAMED, file.records))
        elif isinstance(file, Corpus):
            first = first_with_bytes.setdefault(file.identical_to or file.path, file.path)
            _add_corpus(intake, file, None if first == file.path else first)
        else:
            _add_unusable(intake, file)
    return intake


def _add_corpus(intake: Intake, corpus: Corpus, copy_of: str | None) -> None:
    roles = frozenset(role.partition(" in ")[0] for role in corpus.mapping)
    intake.packs.append(Pack(corpus.path, corpus.entries, corpus.empty, roles, copy_of))
    if copy_of is None:
        intake.findings += corpus.findings


def _add_unusable(intake: Intake, file: Unusable) -> None:
    """A file that gives no questions still has records to reject."""
    intake.findings += file.findings
    if file.entries:
        intake.packs.append(Pack(file.path, list(file.entries), file.records - len(file.entries)))
    else:
        intake.left_out.append(file.skipped)
