"""What an audit looked for, so that nothing counts as mended only because it was not checked."""

from functools import cached_property

from qwsync.audit.conformance import QUIZ_QUESTIONS_MISSING
from qwsync.audit.report import AuditReport
from qwsync.core.question import file_of
from qwsync.core.report import Finding
from qwsync.core.rules import bench, languages, live, matching, reading, rules_by_area
from qwsync.core.rules.questions import QUIZ_QUESTION_MISSING

# Not every run looks for these kinds of finding or advice. A run did so if it has this metric.
_METRIC_OF_KIND = {
    **{rule.id: f"drift.{rule.id}" for rule in bench.DRIFT_RULES},
    bench.PLUGIN_TABLE_MISSING.id: "index.rows",
    bench.VALIDATOR_DISAGREEMENT.id: "conformance.validator_failures",
    bench.CAPACITY_DISAGREEMENT.id: "suff.capacity_disagreements",
    matching.NEAR.id: "match.near",
    languages.WRONG_LANGUAGE.id: "lang.wrong",
    "probe_subject": "suff.subjects_advertised",
    "same_questions": "local.files",
    "identical_copies": "local.files",
    "not_corpora": "local.files",
}
_METRIC_OF_AREA = {"reading": "local.files", "leaks": "leak.items"}
_UNREAD = (reading.FILE_UNREADABLE.id, reading.KEY_AMBIGUOUS.id)


class Coverage:
    """What a run looked for. A finding that it did not look for must not count as gone."""

    def __init__(self, report: AuditReport) -> None:
        self._report = report

    def looked_for(self, kind: str, refs: tuple[str, ...] = ()) -> bool:
        """`kind` is a rule's id, or the start of a recommendation's key."""
        method, metrics = self._report.method, self._report.metrics
        if kind == bench.RECOUNT_DIFFERS.id:
            return method.recount is not None
        if kind == QUIZ_QUESTION_MISSING.id:
            return QUIZ_QUESTIONS_MISSING not in self._report.not_evaluated
        if kind == live.NO_SNAPSHOT.id:
            return method.source in ("mysql", "wp-cli")
        metric = _metric_of(kind)
        if metric and metric not in metrics:
            return False
        files = {file_of(ref) for ref in refs if not ref.isdecimal()}
        if files and "local.files" not in metrics:
            return False
        return kind in _UNREAD or not any(map(self._is_unread, files))

    def unchecked(self, findings: list[Finding]) -> list[Finding]:
        return [one for one in findings if not self.looked_for(one.rule, one.refs)]

    def why_unmeasured(self, key: str) -> str | None:
        """None for a key that was measured, or that is absent because it counts nothing."""
        report = self._report
        if key in report.metrics:
            return None
        if key in report.not_evaluated:
            return report.not_evaluated[key]
        measured, skipped = self._families
        for family in _families_of(key):
            if family in measured:
                return None
            if family in skipped:
                return skipped[family]
        return "this run's paths and flags do not ask for it"

    @cached_property
    def _families(self) -> tuple[set[str], dict[str, str]]:
        report = self._report
        measured = {family for key in report.metrics for family in _families_of(key)}
        skipped = {
            family: why for key, why in report.not_evaluated.items() for family in _families_of(key)
        }
        return measured, skipped

    def _is_unread(self, file: str) -> bool:
        return file in self._unread_files or file.rpartition("#")[0] in self._unread_files

    @cached_property
    def _unread_files(self) -> set[str]:
        return {ref for one in self._report.findings if one.rule in _UNREAD for ref in one.refs}


def _families_of(key: str) -> list[str]:
    """`a.b.c` is in `a.b`, then in `a`."""
    parts = key.split(".")
    return [".".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]


def _metric_of(kind: str) -> str | None:
    if kind in _METRIC_OF_KIND:
        return _METRIC_OF_KIND[kind]
    areas = rules_by_area()
    if kind in areas["flaws"]:
        return f"flaw.{kind}"
    return next((key for area, key in _METRIC_OF_AREA.items() if kind in areas[area]), None)
