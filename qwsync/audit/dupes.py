"""The `dupes` report: related questions within and between files and a bench."""

import textwrap
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from pydantic import Field

from qwsync.audit.duplicates import PairRow, report_pairs
from qwsync.core.bench import Bench
from qwsync.core.question import Question
from qwsync.core.report import Finding, Report, Results
from qwsync.core.words import excerpt
from qwsync.corpus.model import Library, Skipped
from qwsync.decisions import Decisions
from qwsync.match.pairs import find_pairs

_MOST_URGENT_FIRST = ("conflict", "duplicate", "near", "same_stem")
_LONGEST_TEXT = 600


@dataclass(frozen=True)
class Shown:
    """A pair on the page. The first pair of a group of duplicates stands for the group."""

    pair: PairRow
    more_copies: int

    def columns(self, width: int) -> list[tuple[str, str]]:
        """The two questions line by line, with their choices level."""
        a, b = self.pair.sides
        parts = [
            (textwrap.wrap(a.ref, width), textwrap.wrap(b.ref, width)),
            (_wrapped(a.stem, width), _wrapped(b.stem, width)),
            (_choice_lines(a, width), _choice_lines(b, width)),
        ]
        return [line for left, right in parts for line in zip_longest(left, right, fillvalue="")]


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(excerpt(text, _LONGEST_TEXT), width)


def _choice_lines(question: Question, width: int) -> list[str]:
    return [
        f"{'*' if at == question.correct_idx and not number else ' '} {line}"
        for at, choice in enumerate(question.choices)
        for number, line in enumerate(_wrapped(choice, width - 2))
    ]


class DupesReport(Report):
    command: str = "dupes"
    pairs: list[PairRow]
    skipped: list[Skipped] = Field(exclude=True)
    decisions_file: str = Field(exclude=True)

    @property
    def shown(self) -> list[Shown]:
        sizes = Counter((pair.a, pair.key) for pair in self.pairs)
        firsts: dict[tuple[str, str], PairRow] = {}
        for pair in self.pairs:
            firsts.setdefault((pair.a, pair.key), pair)
        shown = [Shown(pair, sizes[group] - 1) for group, pair in firsts.items()]
        return sorted(
            shown, key=lambda one: (_MOST_URGENT_FIRST.index(one.pair.relation), -one.pair.score)
        )

    @property
    def other_findings(self) -> list[Finding]:
        """Those about reading, which the pairs don't show."""
        return [finding for finding in self.findings if finding.rule not in _MOST_URGENT_FIRST]


def run_dupes(
    library: Library, bench: Bench | None, decisions: Decisions, decisions_file: str
) -> DupesReport:
    """The bench comes first, so that a post is the first member of its group."""
    results = Results(findings=list(library.findings))
    questions: list[Question] = []
    published: set[str] = set()
    if bench is not None:
        results.findings += bench.origin.findings
        questions += map(bench.question, bench.scanned)
        published = {str(post.id) for post in bench.published}
    for corpus in library.corpora:
        questions += corpus.questions
    results.measure("match.questions", len(questions))
    pairs = report_pairs(find_pairs(questions), published, True, decisions, results)
    return DupesReport.of(
        results, pairs=pairs, skipped=library.skipped, decisions_file=decisions_file
    )
