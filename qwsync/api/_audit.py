"""`audit`, which `status` runs too."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from qwsync.api._flags import bench_flags, flags, request_flags
from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    read_library,
)
from qwsync.audit.baseline import Baseline, load_baseline, with_deltas
from qwsync.audit.history import history_of_site
from qwsync.audit.recommendations import Arguments, Circumstances, command_for
from qwsync.audit.report import AuditReport
from qwsync.audit.same_findings import record_keys
from qwsync.audit.sections import Scope, run_audit
from qwsync.audit.sufficiency import require_language
from qwsync.audit.tracking import with_notes
from qwsync.bench.load import loading_bench
from qwsync.config import Config, Target, load_config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.invocation import command_line
from qwsync.core.report import Finding
from qwsync.corpus.model import Assume, Library
from qwsync.decisions import Decisions, load_decisions

__all__ = ["audit"]


@dataclass(frozen=True)
class AuditJob:
    files: list[Path]
    target: Target
    request: Request
    scope: Scope
    plugin_checks: bool
    assume: Assume
    settings: Config
    decisions: Decisions
    baseline_file: PathArg | None = None

    def run(self, earlier: Baseline | None) -> AuditReport:
        settings, request = self.settings, self.request
        source = settings.bench(self.target)
        library = read_library(self.files, settings, self.assume) if self.files else None
        ask_plugin = request if self.plugin_checks else None
        given = self._arguments()
        with ExitStack() as reading:
            site = reading.enter_context(
                loading_bench(source, settings, ask_plugin, details=library is not None)
            )
            # If the earlier run asked for this language too, it is not mistyped but lost.
            if earlier is None or earlier.method.request.lang.lower() != request.lang.lower():
                require_language(site, request, settings.plugin)
            report = run_audit(
                site,
                library,
                request,
                settings,
                self.scope,
                self.decisions,
                self._command_line(given),
                lambda files: self._left_out(files, site),
                wait_for_plugin=reading.close,
            )
        can_fill = library is not None and _can_fill_explanations(site, library)
        known = Circumstances(site, report.findings, can_fill)
        advice = [
            one.model_copy(update={"command": command_for(one, given, known)})
            for one in report.recommendations
        ]
        keys = record_keys(library, report.findings) if library is not None else {}
        return report.model_copy(update={"recommendations": advice, "record_keys": keys})

    def _left_out(self, library: Library, site: Bench) -> list[Finding]:
        from qwsync.plan.imports import find_left_out  # planners load only if there are files

        return find_left_out(library, site, self.settings, self.decisions, self.scope.near)

    def _arguments(self) -> Arguments:
        return Arguments(
            paths=list(map(str, self.files)),
            bench=bench_flags(self.target, self.settings),
            request=request_flags(self.request, self.settings),
            assume=flags(assume_lang=self.assume.lang, assume_difficulty=self.assume.difficulty),
        )

    def _command_line(self, given: Arguments) -> str:
        """The command that repeats the audit, for its page."""
        switches = {
            "--no-near": not self.scope.near,
            "--no-plugin-checks": not self.plugin_checks,
            "--screens": self.scope.screens,
        }
        words = [*given.paths, *given.bench, *given.assume, *flags(baseline=self.baseline_file)]
        words += [*given.request, *(switch for switch, is_on in switches.items() if is_on)]
        return command_line("audit", *words, "--format", "md")


def _can_fill_explanations(site: Bench, library: Library) -> bool:
    from qwsync.plan.repairs import can_fill_explanations

    return can_fill_explanations(site, library)


def audit(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    near: bool = True,
    plugin_checks: bool = True,
    screens: bool = False,
    baseline: PathArg | None = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> AuditReport:
    """Audit a bench, and compare the corpora under `paths` with it. Nothing is written.

    With `baseline`, an earlier JSON report, the result has `deltas` and fails only on new findings.
    """
    earlier = None if baseline is None else load_baseline(Path(baseline))
    settings = load_config(config)
    job = AuditJob(
        as_paths(paths),
        as_target(bench),
        settings.request(lang, count, difficulty, type),
        Scope(near, screens),
        plugin_checks,
        Assume(assume_lang, assume_difficulty),
        settings,
        load_decisions(settings.folder),
        baseline,
    )
    report = _with_ids_and_statuses(job.run(earlier), job)
    if earlier is None:
        return report
    advice = "Make a baseline from this bench, with --format json."
    earlier.require_site(report.method.home_url, settings.moved, str(baseline), advice)
    return with_deltas(report, earlier)


def _with_ids_and_statuses(report: AuditReport, job: AuditJob) -> AuditReport:
    notes = job.decisions.recommendations
    try:
        history = history_of_site(job.settings, report.method.home_url)
    except (QwsyncError, OSError) as error:
        # A damaged history stops an audit only if statuses depend on the ids in it.
        if notes:
            raise QwsyncError(
                f"The ids in decisions.toml need the status history. {error}"
            ) from None
        history = None
    return with_notes(report, history.recommendations if history else None, notes)
