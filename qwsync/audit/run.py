"""Run every section of the audit."""

from dataclasses import dataclass

from qwsync.audit.conformance import measure_conformance
from qwsync.audit.duplicates import measure_duplicates
from qwsync.audit.fingerprints import (
    group_by_fingerprint,
    measure_fingerprints,
    published_fingerprints,
)
from qwsync.audit.index import measure_index
from qwsync.audit.inventory import Inventory, InventoryReport, measure_inventory
from qwsync.audit.pools import find_pools
from qwsync.audit.recommendations import recommend
from qwsync.audit.report import AuditReport, Method
from qwsync.audit.state import measure_state
from qwsync.audit.sufficiency import SubjectStanding, measure_sufficiency
from qwsync.audit.summary import one_sentence
from qwsync.audit.taxonomy import measure_taxonomy
from qwsync.core.assumptions import Plugin, assumptions
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.report import Results
from qwsync.core.versions import RELEASE
from qwsync.corpus.model import Library
from qwsync.screens.offline import screen_bench
from qwsync.settings.config import Config
from qwsync.settings.decisions import Decisions


@dataclass(frozen=True)
class Scope:
    """Which of the audit's dearer parts to run."""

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
) -> AuditReport:
    results = Results(findings=list(bench.origin.findings))
    subjects = measure_stock(bench, request, config.plugin, results)
    measure_conformance(bench, config.plugin, results)
    groups = group_by_fingerprint(bench, config.fingerprint)
    measure_fingerprints(groups, config.fingerprint, results)
    pairs = measure_duplicates(bench, groups, scope.near, decisions, results)
    contrasts = screen_bench(bench, config.flaws, results) if scope.screens else []

    inventory = Inventory([], [], [])
    if library is not None:
        on_bench = published_fingerprints(groups)
        inventory = measure_inventory(library, on_bench, config.fingerprint, results)
    return AuditReport.of(
        results,
        summary=one_sentence(results, request),
        method=_method(bench, request, config, command_line),
        subjects=subjects,
        pairs=pairs,
        contrasts=contrasts,
        recommendations=recommend(results.findings, subjects, request, inventory),
        **vars(inventory),
    )


def measure_stock(
    bench: Bench, request: Request, plugin: Plugin, results: Results
) -> list[SubjectStanding]:
    """The sections that count what the bench holds and what quizzes it can fill."""
    pools = find_pools(bench, request, plugin)
    measure_state(bench, results)
    measure_index(bench, results)
    measure_taxonomy(bench, pools, results)
    return measure_sufficiency(bench, pools, request, plugin, results)


def run_inventory(library: Library, bench: Bench | None, config: Config) -> InventoryReport:
    results = Results()
    on_bench = None
    if bench is not None:
        results.findings += bench.origin.findings
        on_bench = published_fingerprints(group_by_fingerprint(bench, config.fingerprint))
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
