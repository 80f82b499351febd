"""Run every section of the audit, and sum it up in one sentence."""

from collections.abc import Callable
from dataclasses import dataclass

from qwsync.audit.conformance import measure_conformance
from qwsync.audit.duplicates import (
    group_by_fingerprint,
    measure_duplicates,
    measure_fingerprints,
    published_fingerprints,
)
from qwsync.audit.index import measure_index
from qwsync.audit.inventory import Inventory, InventoryReport, measure_inventory
from qwsync.audit.labels import measure_labels
from qwsync.audit.languages import Stock, measure_languages
from qwsync.audit.recommendations import recommend
from qwsync.audit.records import FindLeftOut, measure_records
from qwsync.audit.report import AuditReport, Method
from qwsync.audit.state import Pools, find_pools, measure_state, measure_taxonomy
from qwsync.audit.sufficiency import PLAYABLE_IN, SubjectStanding, measure_sufficiency
from qwsync.config import Config
from qwsync.core.assumptions import Plugin, assumptions
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.report import Finding, Results
from qwsync.core.rules import bench as rules
from qwsync.core.rules.validator import VALIDATOR_RULES
from qwsync.core.versions import RELEASE
from qwsync.core.words import counted, listed
from qwsync.corpus.model import Library
from qwsync.decisions import Decisions
from qwsync.screens.offline import screen_bench

_INVALID = {rule.id for rule in (*VALIDATOR_RULES, rules.MISSING_META)}
_DRIFT = {rule.id for rule in rules.DRIFT_RULES}
_LEFT_OUT = {"record_rejected", "record_held", "record_unreadable"}
_PER_FINDING = {
    "duplicate": ("duplicated question", "duplicated questions"),
    "conflict": ("pair with conflicting keys", "pairs with conflicting keys"),
    "wrong_language": ("question with a wrong language", "questions with a wrong language"),
    "playable_lost": ("subject that is no longer playable", "subjects that are no longer playable"),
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
    elsewhere = [
        f"{len(slugs):,} in {key.removeprefix(PLAYABLE_IN)}"
        for key, slugs in results.metrics.items()
        if key.startswith(PLAYABLE_IN) and isinstance(slugs, list)
    ]
    others = f" ({listed(elsewhere, 5)})" if elsewhere else ""
    defects = _defects([finding for finding in results.findings if finding.severity == "error"])
    verdict = f"to fix: {listed(defects)}" if defects else "nothing that was checked is broken"
    return (
        f"The bench has {published}, and {able} can fill a quiz of {request.count} "
        f"in {request.lang}{others}; {verdict}."
    )


def _defects(errors: list[Finding]) -> list[str]:
    def refs_under(rule_ids: set[str]) -> int:
        return len({ref for error in errors if error.rule in rule_ids for ref in error.refs})

    named = _INVALID | _DRIFT | _LEFT_OUT | _PER_FINDING.keys()
    tallies = [
        (refs_under(_INVALID), "invalid published question", "invalid published questions"),
        (refs_under(_DRIFT), "question wrong in the index", "questions wrong in the index"),
        (refs_under(_LEFT_OUT), "record that can't be imported", "records that can't be imported"),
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


@dataclass(frozen=True)
class Scope:
    """Which of the audit's slower parts to run."""

    near: bool = True
    screens: bool = False


def run_audit(
    bench: Bench,
    library: Library | None,
    request: Request,
    config: Config,
    scope: Scope,
    decisions: Decisions,
    command_line: str,
    find_left_out: FindLeftOut | None = None,
    wait_for_plugin: Callable[[], None] = lambda: None,
) -> AuditReport:
    results = Results(findings=list(bench.origin.findings))
    pools = _measure_holdings(bench, request, config.plugin, results)
    # The slow sections run now, while the plugin is at its checks, but are reported after those.
    later = Results()
    groups = group_by_fingerprint(bench, config.fingerprint)
    measure_fingerprints(groups, config.fingerprint, later)
    pairs = measure_duplicates(bench, groups, scope.near, decisions, later)
    questions = bench.questions
    languages = measure_languages(questions, Stock(bench, pools, request, config.plugin), later)
    measure_labels(questions, bench, config.plugin, decisions, later, read_texts=scope.near)
    wait_for_plugin()

    subjects = measure_sufficiency(bench, pools, request, config.plugin, results)
    measure_conformance(bench, config.plugin, results)
    results.extend(later)
    contrasts = screen_bench(bench, config.flaws, decisions, results) if scope.screens else []

    inventory = Inventory([], [], [])
    if library is not None:
        on_bench = published_fingerprints(bench, config.fingerprint)
        inventory = measure_inventory(library, on_bench, config.fingerprint, results)
        if find_left_out:
            measure_records(library, find_left_out, request.lang, results)
    return AuditReport.of(
        results,
        summary=one_sentence(results, request),
        method=_method(bench, request, config, command_line),
        subjects=subjects,
        languages=languages,
        pools=pools,
        post_statuses={post.id: post.status for post in bench.posts},
        pairs=pairs,
        contrasts=contrasts,
        recommendations=recommend(results.findings, subjects, request, inventory),
        **vars(inventory),
    )


def measure_stock(
    bench: Bench, request: Request, plugin: Plugin, results: Results
) -> list[SubjectStanding]:
    """The sections that count what the bench holds and what quizzes it can fill."""
    pools = _measure_holdings(bench, request, plugin, results)
    return measure_sufficiency(bench, pools, request, plugin, results)


def _measure_holdings(bench: Bench, request: Request, plugin: Plugin, results: Results) -> Pools:
    measure_state(bench, results)
    measure_index(bench, results)
    pools = find_pools(bench, request, plugin)
    measure_taxonomy(bench, pools, results)
    return pools


def run_inventory(library: Library, bench: Bench | None, config: Config) -> InventoryReport:
    results = Results()
    on_bench = None
    if bench is not None:
        results.findings += bench.origin.findings
        on_bench = published_fingerprints(bench, config.fingerprint)
    inventory = measure_inventory(library, on_bench, config.fingerprint, results)
    return InventoryReport.of(results, **vars(inventory))


def _method(bench: Bench, request: Request, config: Config, command_line: str) -> Method:
    origin = bench.origin
    detected = list(origin.detected)
    if bench.tables is None:
        detected.append(
            "Without the plugin's tables, pools and capacity come from the term assignments "
            "of valid published questions."
        )
    return Method(
        source=origin.kind,
        bench=origin.label,
        home_url=origin.home_url,
        prefix=origin.prefix,
        version=RELEASE,
        command_line=command_line,
        request=request,
        fingerprint=config.fingerprint,
        recount=origin.recount,
        detected=detected,
        assumptions=assumptions(config.plugin),
    )
