"""The audit's page: one list of what to do, each item tied to its evidence."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from qwsync.audit.duplicates import PairRow
from qwsync.audit.recommendations import Recommendation
from qwsync.audit.report import AuditReport
from qwsync.core.report import Finding, all_refs
from qwsync.core.rules import all_rules
from qwsync.pages.differences import MarkedQuestion, side_by_side
from qwsync.pages.html.charts import change_charts, corpus_charts, screen_charts
from qwsync.pages.html.findings import finding_rows, message_of, post_states, rules_of
from qwsync.pages.html.page import is_post, render_page
from qwsync.pages.html.subjects import SubjectNames, subject_charts

_MOST_PAIRS = 100
_ABOUT_FILES = ("same_questions", "identical_copies", "not_corpora")


@dataclass(frozen=True)
class Comparison:
    anchor: str
    pair: PairRow
    sides: tuple[MarkedQuestion, MarkedQuestion]


@dataclass(frozen=True)
class EvidenceLink:
    """A link to a part of the page, with the only filters that are to be set there."""

    text: str
    target: str
    filters: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ToDo:
    advice: Recommendation
    severity: str  # error, warning, or advice where no finding stands behind it
    title: str
    detail: str
    evidence: EvidenceLink | None
    is_new: bool


def render_audit(report: AuditReport) -> str:
    request, deltas = report.method.request, report.deltas
    names, new, pairs = SubjectNames(report.subjects), _new_findings(report), _comparisons(report)
    anchors = {frozenset((one.pair.a, one.pair.b)): one.anchor for one in pairs}
    errors = [finding for finding in report.findings if finding.severity == "error"]
    shown = [*report.findings, *(deltas.gone_findings if deltas else ())]
    refs = set(all_refs(shown)).union(*anchors, *(one.refs for one in report.recommendations))
    return render_page(
        "audit",
        report.method.home_url,
        ("findings.js", "subjects.js"),
        report=report,
        m=report.metrics,
        request=request,
        names=names,
        message_of=message_of,
        errors=len(errors),
        errors_in_files=sum(bool(one.refs) and not any(map(is_post, one.refs)) for one in errors),
        posts_with_errors=sum(map(is_post, all_refs(errors))),
        to_do=_by_command(_ToDoList(report, names, new, anchors).items()),
        rows=finding_rows(report.findings, names, new, anchors),
        used_rules=rules_of(report.findings),
        states=post_states(sorted(refs), report.post_statuses),
        pairs=pairs,
        subjects=subject_charts(report, names),
        corpora=corpus_charts(report),
        changes=change_charts(deltas, request.count) if deltas else None,
        screens=screen_charts(report),
    )


def _comparisons(report: AuditReport) -> list[Comparison]:
    """The pairs that are errors come first, so that they are never the ones left out."""
    errors = (finding for finding in report.findings if finding.severity == "error")
    in_error = {(finding.rule, ref) for finding in errors for ref in finding.refs}
    ranked = sorted(report.pairs, key=lambda pair: (pair.relation, pair.b) not in in_error)
    return [
        Comparison(f"pair-{number}", pair, side_by_side(*pair.sides))
        for number, pair in enumerate(ranked[:_MOST_PAIRS], start=1)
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


def _by_command(items: list[ToDo]) -> list[list[ToDo]]:
    """Steps of one severity that one command serves stand together, where the first of them was."""
    groups: dict[tuple[str, str], list[ToDo]] = defaultdict(list)
    for item in items:
        groups[item.severity, item.advice.command or item.advice.key].append(item)
    return list(groups.values())


@dataclass
class _ToDoList:
    report: AuditReport
    names: SubjectNames
    new: set[Finding]
    pair_anchors: dict[frozenset[str], str]

    def items(self) -> list[ToDo]:
        """The recommendations in their order, and with their errors any error that has none."""
        by_key: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.report.findings:
            by_key[finding.rule].append(finding)
            by_key[f"{finding.rule}:{','.join(finding.refs)}"].append(finding)
        advised = {advice.kind for advice in self.report.recommendations}
        in_error = dict.fromkeys(
            one.rule for one in self.report.findings if one.severity == "error"
        )
        unadvised = [
            Recommendation(
                key=rule, text="", command=f"qwsync explain {rule}", refs=all_refs(by_key[rule])
            )
            for rule in in_error
            if rule not in advised
        ]
        items = [
            self._item(one, by_key["thin_pool" if one.kind == "thin_pool" else one.key])
            for one in (*unadvised, *self.report.to_do)
        ]
        return sorted(items, key=lambda item: item.severity != "error")

    def _item(self, advice: Recommendation, findings: list[Finding]) -> ToDo:
        title, stop, detail = self.names.in_message(advice.kind, advice.text).partition(". ")
        item = ToDo(
            advice=advice,
            severity=min((finding.severity for finding in findings), default="advice"),
            title=title + stop.strip(),
            detail=detail,
            evidence=self._evidence(advice, findings),
            is_new=not self.new.isdisjoint(findings),
        )
        if not findings or advice.kind == "thin_pool":
            return item
        # The advice's own text lists a few of the posts, and the page lists them all.
        rule, message = all_rules()[advice.kind], findings[0].message
        if advice.key != rule.id:  # about one pair
            return replace(item, title=advice.text, detail=message)
        says_more = len(findings) == 1 and not message.startswith(rule.what)
        title = message_of(findings[0], self.names) if says_more else rule.what
        return replace(item, title=title, detail=rule.fix)

    def _evidence(self, advice: Recommendation, findings: list[Finding]) -> EvidenceLink | None:
        kind, _, about = advice.key.partition(":")
        if kind == "thin_pool" and self.report.subjects:
            return EvidenceLink("See the subjects", "subjects", {"show": about or "short"})
        if kind == "probe_subject":
            return EvidenceLink("See the subject", "subjects", {"subject": about})
        if kind in _ABOUT_FILES and "local.on_bench" in self.report.metrics:
            return EvidenceLink("See the files", "corpora" if about else "file-notes")
        if about and (anchor := self.pair_anchors.get(frozenset(advice.refs[:2]))):
            return EvidenceLink("Compare them", anchor)
        if not findings:
            return None
        filters = {"rule": kind, "q": f"post {advice.refs[0]}"} if about else {"rule": kind}
        text = f"See the {len(findings):,} findings" if findings[1:] else "See the finding"
        return EvidenceLink(text, "findings", filters)
