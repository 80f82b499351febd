"""The parts that pages are made of, laid out as terminal text or as Markdown.

A template calls them as `page.table(…)` and so on, and thereby serves both forms. Each part comes
with blank lines around it; `render_template` drops those that are too many.
"""

import textwrap
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from qwsync.core.question import Question
from qwsync.core.report import Finding, Report
from qwsync.core.words import counted, excerpt, listed
from qwsync.pages import escape
from qwsync.pages.environment import figure
from qwsync.pages.escape import Escaped

Body = Callable[[Any], str]  # the inside of a `{% call(item) … %}` block
Rows = list[list[str]]
_CELL_END = "\t"  # no escaped value holds one
_TEXT_WIDTH = 100
_BEFORE_SETTINGS = "qwsync.toml:\n"  # what follows in a message keeps its lines, to be pasted


class PageLayout(ABC):
    is_markdown: ClassVar[bool]

    def __init__(self, report: Report) -> None:
        self._report = report

    @staticmethod
    @abstractmethod
    def escape(value: object) -> Escaped: ...

    @staticmethod
    @abstractmethod
    def code(value: object) -> Escaped: ...

    @abstractmethod
    def title(self, text: str) -> Escaped: ...

    @abstractmethod
    def heading(self, text: str) -> Escaped: ...

    @abstractmethod
    def strong(self, value: object) -> Escaped: ...

    @abstractmethod
    def paragraph(self, text: str) -> Escaped: ...

    @abstractmethod
    def figures(self, heading: str, rows: Iterable[tuple[str, str]]) -> Escaped:
        """A table of metrics, from (label, key). One that was not evaluated says so."""

    @abstractmethod
    def findings(
        self, findings: Sequence[Finding] | None = None, caller: Body | None = None
    ) -> Escaped:
        """The report's findings, or those given. A call block words each one's message."""

    @abstractmethod
    def _grid(self, columns: Sequence[str], rows: Rows) -> str: ...

    def table(
        self,
        columns: Sequence[str],
        items: Iterable[object],
        most: int | None = None,
        noun: str = "row",
        *,
        caller: Body,
    ) -> Escaped:
        """A call block gives each item's `row`, or none. A column named ">…" is aligned right."""
        items = list(items)
        lines = (caller(item).strip(" \n") for item in items[:most])
        rows = [line.split(_CELL_END) for line in lines if line]
        return _apart(self._grid(columns, rows) if rows else "", self.more(items, most, noun))

    def command(self, purpose: str, line: str) -> Escaped:
        """A command to run next, on a line of its own so that it can be copied."""
        if self.is_markdown:
            return _apart(f"{self.escape(purpose)}: {self.code(line)}")
        return Escaped(f"{self.escape(purpose)}:\n  {self.escape(line)}")

    def row(self, *cells: object) -> Escaped:
        shown = (figure(cell) if isinstance(cell, int) else cell for cell in cells)
        return Escaped(_CELL_END.join(map(self.escape, shown)))

    def record(self, cells: dict[str, object]) -> Escaped:
        """A table of one row of numbers, by heading."""
        columns = [f">{heading}" for heading in cells]
        return self.table(columns, [cells], caller=lambda _: self.row(*cells.values()))

    def bullets(
        self, items: Iterable[object], most: int | None = None, lead: str = "", *, caller: Body
    ) -> Escaped:
        """A list with one line from the call block for each item, or nothing if there is none."""
        items = list(items)
        lines = [f"- {caller(item).strip()}" for item in items[:most]]
        if left_out := len(items) - len(lines):
            lines.append(f"- … and {left_out:,} more.")
        return _apart(lead if items else "", "\n".join(lines))

    def more(self, items: Sequence[object], most: int | None, noun: str) -> Escaped:
        if most is None or len(items) <= most:
            return Escaped()
        left_out = counted(len(items) - most, f"more {noun}")
        return Escaped(f"… and {left_out}; {self.code('--format json')} has them all.")

    def not_evaluated(self, prefix: str = "") -> Escaped:
        """The keys that start with `prefix` and were not evaluated, by reason."""
        keys = defaultdict(list)
        for key, reason in self._report.not_evaluated.items():
            if key.startswith(prefix):
                keys[reason.rstrip(".")].append(self.code(key))
        return self.bullets(
            sorted(keys),
            lead="Not evaluated:",
            caller=lambda reason: f"{listed(keys[reason], 16)}: {self.escape(reason)}.",
        )

    def _figure(self, key: str) -> str:
        if key in self._report.not_evaluated:
            return "not evaluated"
        return self.escape(figure(self._report.metrics.get(key, 0)))


class TextLayout(PageLayout):
    is_markdown = False

    @staticmethod
    def escape(value: object) -> Escaped:
        return value if isinstance(value, Escaped) else Escaped(escape.terminal(value))

    code = escape

    def title(self, text: str) -> Escaped:
        return Escaped()  # whoever typed the command knows it

    def heading(self, text: str) -> Escaped:
        return _apart(self.escape(text))

    def strong(self, value: object) -> Escaped:
        return self.escape(value)

    def paragraph(self, text: str) -> Escaped:
        return _apart(textwrap.fill(self.escape(text), _TEXT_WIDTH, break_on_hyphens=False))

    def figures(self, heading: str, rows: Iterable[tuple[str, str]]) -> Escaped:
        cells = [[self.escape(label), self._figure(key)] for label, key in rows]
        return _apart(_aligned(cells, [False, False]))

    def findings(
        self, findings: Sequence[Finding] | None = None, caller: Body | None = None
    ) -> Escaped:
        findings, most = self._report.findings if findings is None else findings, 20
        lines = []
        for finding in findings[:most]:
            words, lead, settings = finding.message.partition(_BEFORE_SETTINGS)
            shown = caller(finding).strip() if caller else self.escape(words + lead.strip())
            lines.append(f"{finding.severity:7} {finding.rule}: {shown}")
            lines += [] if caller else [f"  {self.escape(one)}" for one in settings.splitlines()]
        return _apart("\n".join([*lines, self.more(findings, most, "finding")]))

    def _grid(self, columns: Sequence[str], rows: Rows) -> str:
        headings = [self.escape(column.removeprefix(">")) for column in columns]
        return _aligned([[*headings], *rows], [column.startswith(">") for column in columns])


class MarkdownLayout(PageLayout):
    is_markdown = True

    @staticmethod
    def escape(value: object) -> Escaped:
        return escape.markdown(value)

    @staticmethod
    def code(value: object) -> Escaped:
        return escape.code(value)

    def title(self, text: str) -> Escaped:
        return _apart(f"# {self.escape(text)}, {self._report.generated_at.date()}")

    def heading(self, text: str) -> Escaped:
        return _apart(f"## {self.escape(text)}")

    def strong(self, value: object) -> Escaped:
        return Escaped(f"**{self.escape(value)}**")

    def paragraph(self, text: str) -> Escaped:
        return _apart(self.escape(text))

    def figures(self, heading: str, rows: Iterable[tuple[str, str]]) -> Escaped:
        cells = [[self.escape(label), self._figure(key), self.code(key)] for label, key in rows]
        return _apart(self._grid([heading, ">Figure", "Key"], cells))

    def findings(
        self, findings: Sequence[Finding] | None = None, caller: Body | None = None
    ) -> Escaped:
        def row(finding: Finding) -> str:
            message = Escaped(caller(finding).strip()) if caller else finding.message
            return self.row(finding.severity, self.code(finding.rule), message)

        findings = self._report.findings if findings is None else findings
        table = self.table(["Severity", "Rule", "Finding"], findings, 100, "finding", caller=row)
        return _apart("## Findings", table if findings else "No findings.")

    def question(self, question: Question) -> Escaped:
        """On one line, with its ref and its choices."""
        stem = self.escape(f"{question.ref}: {excerpt(question.stem, 600)}")
        return Escaped(" · ".join(filter(None, (stem, self.choices(question, 200)))))

    def choices(self, question: Question, most: int = 1000) -> Escaped:
        """On one line, with the right one in bold."""
        shown = (
            (self.strong if at == question.correct_idx else self.escape)(excerpt(choice, most))
            for at, choice in enumerate(question.choices)
        )
        return Escaped(" · ".join(shown))

    def _grid(self, columns: Sequence[str], rows: Rows) -> str:
        headings: list[str] = [self.escape(column.removeprefix(">")) for column in columns]
        head, *body = (f"| {' | '.join(row)} |" for row in (headings, *rows))
        rule = "".join("|--:" if column.startswith(">") else "|---" for column in columns)
        return "\n".join([head, f"{rule}|", *body])


def _apart(*blocks: str) -> Escaped:
    return Escaped("".join(f"\n\n{block}\n\n" for block in blocks if block))


def _aligned(rows: Rows, to_the_right: Sequence[bool]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if is_right else str.ljust for is_right in to_the_right]
    padded = (
        [pad(cell, width) for cell, width, pad in zip(row, widths, pads, strict=True)]
        for row in rows
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
