"""The audit in one sentence."""

from qwsync.core.capacity import Request
from qwsync.core.report import Finding, Results
from qwsync.core.rules import bench as rules
from qwsync.core.rules.validator import VALIDATOR_RULES
from qwsync.core.words import counted, listed

_INVALID = {rule.id for rule in (*VALIDATOR_RULES, rules.MISSING_META)}
_DRIFT = {rule.id for rule in rules.DRIFT_RULES}
_PER_FINDING = {
    "duplicate": ("duplicated question", "duplicated questions"),
    "conflict": ("pair with conflicting keys", "pairs with conflicting keys"),
}


def one_sentence(results: Results, request: Request) -> str:
    published = counted(results.count("conformance.published"), "published question")
    subjects = results.metrics.get("suff.subjects_advertised")
    playable = results.count("suff.subjects_can_satisfy")
    able = (
        f"{playable:,} of its {counted(subjects, 'subject')}"
        if isinstance(subjects, int)
        else counted(playable, "subject")
    )
    defects = _defects([finding for finding in results.findings if finding.severity == "error"])
    verdict = f"to fix: {listed(defects)}" if defects else "nothing that was checked is broken"
    return (
        f"The bench has {published}, and {able} can fill a quiz of {request.count} "
        f"in {request.lang}; {verdict}."
    )


def _defects(errors: list[Finding]) -> list[str]:
    def posts_under(rule_ids: set[str]) -> int:
        return len({ref for error in errors if error.rule in rule_ids for ref in error.refs})

    named = _INVALID | _DRIFT | _PER_FINDING.keys()
    tallies = [
        (posts_under(_INVALID), "invalid published question", "invalid published questions"),
        (posts_under(_DRIFT), "question wrong in the index", "questions wrong in the index"),
        *(
            (sum(error.rule == rule_id for error in errors), *nouns)
            for rule_id, nouns in _PER_FINDING.items()
        ),
    ]
    defects = [counted(*tally) for tally in tallies if tally[0]]
    others = [error.rule for error in errors if error.rule not in named]
    if others:
        noun = "other error" if defects else "error"
        defects.append(f"{counted(len(others), noun)} ({listed(sorted(set(others)), 3)})")
    return defects
