"""The table of findings that an audit and a plan both have, and the state of their posts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from qwsync.core.report import Finding, Rule, Severity
from qwsync.core.rules import all_rules
from qwsync.core.words import excerpt, listed
from qwsync.pages.escape import terminal
from qwsync.pages.html.page import is_post
from qwsync.pages.html.subjects import SubjectNames

_MOST_MESSAGE_CHARACTERS = 600


class FindingRow(NamedTuple):
    """A tuple, so that the page's JSON has no key names to repeat. findings.js reads it."""

    severity: Severity
    rule: str
    message: str
    refs: list[str]
    is_new: bool
    pair_anchor: str


def finding_rows(
    findings: list[Finding],
    names: SubjectNames,
    new: AbstractSet[Finding] = frozenset(),
    pair_anchors: Mapping[frozenset[str], str] | None = None,
) -> list[FindingRow]:
    return [
        FindingRow(
            severity=finding.severity,
            rule=finding.rule,
            message=terminal(excerpt(message_of(finding, names), _MOST_MESSAGE_CHARACTERS)),
            refs=[terminal(ref) for ref in finding.refs],
            is_new=finding in new,
            pair_anchor=(pair_anchors or {}).get(frozenset(finding.refs[:2]), ""),
        )
        for finding in findings
    ]


def message_of(finding: Finding, names: SubjectNames) -> str:
    """Without its place or its cut list of posts, since the page has them whole beside it."""
    message, posts = finding.message, f": {listed(finding.refs)}."
    own_words, quote, quoted = message.partition("“")
    if finding.refs:
        message = own_words.replace(posts, ".", 1) + quote + quoted
    if len(finding.refs) == 1 and message.startswith(place := f"{finding.refs[0]}: "):
        message = message.removeprefix(place)
        message = message[:1].upper() + message[1:]
    return names.in_message(finding.rule, message)


def rules_of(findings: list[Finding]) -> list[tuple[Rule, int]]:
    """Each rule, with the number of its findings."""
    uses = Counter(finding.rule for finding in findings)
    return [(all_rules()[rule_id], number) for rule_id, number in sorted(uses.items())]


def post_states(refs: Iterable[str], statuses: Mapping[int, str]) -> dict[str, str]:
    """For the posts that are not published. An ID that is gone, or is a page's, is `absent`."""
    states = {ref: statuses.get(int(ref), "absent") for ref in refs if is_post(ref)}
    return {ref: terminal(state) for ref, state in states.items() if state != "publish"}
