"""Findings by rule for the overview, and one by one for the table."""

from dataclasses import dataclass
from typing import NamedTuple

from qwsync.audit.report import AuditReport
from qwsync.core.report import Finding, Rule, Severity, all_refs
from qwsync.core.rules import all_rules
from qwsync.core.words import excerpt
from qwsync.pages.escape import terminal
from qwsync.pages.html.pairs import Comparison

_MOST_MESSAGE_CHARACTERS = 600


@dataclass(frozen=True)
class Problem:
    """The findings of one rule at one severity."""

    rule: Rule
    severity: Severity
    findings: list[Finding]
    refs: tuple[str, ...]

    @property
    def own_words(self) -> str | None:
        """The first message, unless it only repeats the rule and lists the posts."""
        message = self.findings[0].message
        return None if message.startswith(self.rule.what) else message


class FindingRow(NamedTuple):
    """A tuple, so that the page's JSON has no key names to repeat. findings.js reads it."""

    severity: Severity
    rule: str
    message: str
    refs: list[str]
    is_new: bool
    pair_anchor: str


def problems(findings: list[Finding]) -> list[Problem]:
    """Errors first, and of those the ones that touch the most questions."""
    groups: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.severity), []).append(finding)
    found = [
        Problem(all_rules()[rule_id], severity, group, all_refs(group))
        for (rule_id, severity), group in groups.items()
    ]
    return sorted(found, key=lambda one: (one.severity != "error", -len(one.refs)))


def rows(report: AuditReport, comparisons: list[Comparison]) -> list[FindingRow]:
    new = _new_findings(report)
    anchors = {frozenset((one.pair.a, one.pair.b)): one.anchor for one in comparisons}
    return [
        FindingRow(
            severity=finding.severity,
            rule=finding.rule,
            message=terminal(excerpt(finding.message, _MOST_MESSAGE_CHARACTERS)),
            refs=[terminal(ref) for ref in finding.refs],
            is_new=finding in new,
            pair_anchor=anchors.get(frozenset(finding.refs[:2]), ""),
        )
        for finding in report.findings
    ]


def _new_findings(report: AuditReport) -> set[Finding]:
    """Deltas cut a finding that has grown down to its new refs. Here it is new as a whole."""
    if report.deltas is None:
        return set()
    new = set(report.deltas.new_findings)
    grown = {(cut.rule, ref) for cut in new.difference(report.findings) for ref in cut.refs}
    return new | {
        finding
        for finding in report.findings
        if any((finding.rule, ref) in grown for ref in finding.refs)
    }
