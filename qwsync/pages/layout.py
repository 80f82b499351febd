"""The parts that pages are made of, laid out as terminal text or as Markdown.

A template calls them as `page.table(…)` and so on, and thereby serves both forms. Each part comes
with blank lines around it; `render_template` drops those that are too many, and fits text
to the screen.
"""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from qwsync.core.question import Question
from qwsync.core.report import Finding, Report
from qwsync.core.words import BEFORE_SETTING, counted, excerpt, listed
from qwsync.pages import escape
from qwsync.pages.environment import figure
from qwsync.pages.escape import Escaped
from qwsync.pages.terminal import CELL_END, LITERAL, TO_THE_RIGHT

Body = Callable[[Any], str]  # the inside of a `{% call(item) … %}` block
Rows = list[list[str]]
_FIGURES = re.compile(r"\d[\d,.]*")
_FEW, _SOME = 3, 5  # of more than some that are alike, a few are shown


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
        rows = [line.split(CELL_END) for line in lines if line]
        return _apart(self._grid(columns, rows) if rows else "", self.more(items, most, noun))

    def command(self, purpose: str, line: str) -> Escaped:
        """A command to run next, on a line of its own so that it can be copied."""
        if self.is_markdown:
            return _apart(f"{self.escape(purpose)}: {self.code(line)}")
        return Escaped(f"{self.escape(purpose)}:\n  {self.code(line)}")

    def row(self, *cells: object) -> Escaped:
        shown = (figure(cell) if isinstance(cell, int) else cell for cell in cells)
        return Escaped(CELL_END.join(map(self.escape, shown)))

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

    def examples(
        self,
        items: Iterable[Any],
        told_by: str,
        most: int,
        noun: str,
        words: int | None = None,
        *,
        caller: Body,
    ) -> Escaped:
        """The call block's lines for each item. Text counts those that would read nearly alike.

        They do if their attribute `told_by`, or its first `words`, differs only in its figures.
        """
        lines: list[str] = []
        left = most
        alike = defaultdict(list)
        for at, item in enumerate(items):
            shape = tuple(_FIGURES.sub("", getattr(item, told_by)).split()[:words])
            alike[at if self.is_markdown else shape].append(item)
        for group in list(alike.values())[:most]:
            # What the last kinds need is set aside, so that the first can't crowd them out.
            shown = group[: max(1, min(_FEW if group[_SOME:] else _SOME, left - len(alike)))]
            left -= len(shown) - 1
            lines += (caller(item).strip("\n") for item in shown)
            if others := len(group) - len(shown):
                lines.append(f"… and {others:,} more like {'these' if shown[1:] else 'it'}.")
        unseen = [item for group in list(alike.values())[most:] for item in group]
        return Escaped("\n".join(filter(None, [*lines, self.more(unseen, 0, noun)])) + "\n")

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
        if isinstance(value, Escaped):
            return value
        words, lead, setting = escape.terminal(value).partition(BEFORE_SETTING)
        return Escaped(words + lead + (setting and TextLayout.code(setting)))

    @staticmethod
    def code(value: object) -> Escaped:
        return Escaped(f"{LITERAL}{escape.terminal(value)}{LITERAL}")

    def title(self, text: str) -> Escaped:
        return Escaped()  # whoever typed the command knows it

    def heading(self, text: str) -> Escaped:
        return _apart(self.escape(text))

    def strong(self, value: object) -> Escaped:
        return self.escape(value)

    def paragraph(self, text: str) -> Escaped:
        return _apart(self.escape(text))

    def figures(self, heading: str, rows: Iterable[tuple[str, str]]) -> Escaped:
        return _apart("\n".join(self.row(label, self._figure(key)) for label, key in rows))

    def findings(
        self, findings: Sequence[Finding] | None = None, caller: Body | None = None
    ) -> Escaped:
        def line(finding: Finding) -> str:
            shown = caller(finding).strip() if caller else self.escape(finding.message)
            return f"{finding.severity:7} {finding.rule}: {shown}"

        by_rule = defaultdict(list)
        for finding in self._report.findings if findings is None else findings:
            by_rule[finding.severity, finding.rule].append(finding)
        most = max(_FEW, 20 // max(len(by_rule), 1))
        groups = (
            self.examples(own, "message", most, "finding", caller=line) for own in by_rule.values()
        )
        return _apart("".join(groups).rstrip("\n"))

    def _grid(self, columns: Sequence[str], rows: Rows) -> str:
        headings = [re.sub("^>", TO_THE_RIGHT, self.escape(column)) for column in columns]
        return "\n".join(CELL_END.join(row) for row in (headings, *rows))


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
