"""`audit`, which `status` runs too."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    read_library,
    without_password,
)
from qwsync.audit.baseline import (
    Baseline,
    load_baseline,
    record_keys,
    require_same_site,
    with_deltas,
)
from qwsync.audit.history import history_of_site
from qwsync.audit.report import AuditReport
from qwsync.audit.sections import Scope, run_audit
from qwsync.audit.sufficiency import require_language
from qwsync.audit.tracking import with_notes
from qwsync.bench.load import load_bench
from qwsync.config import Config, Target, load_config
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.corpus.model import Assume
from qwsync.decisions import Decisions, load_decisions
from qwsync.wordpress.process import redact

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
        site = load_bench(source, settings, ask_plugin=request if self.plugin_checks else None)
        # If the earlier run asked for this language too, it is not mistyped but lost.
        if earlier is None or earlier.method.request.lang.lower() != request.lang.lower():
            require_language(site, request, settings.plugin)
        report = run_audit(
            site, library, request, settings, self.scope, self.decisions, self._command_line()
        )
        if library is None:
            return report
        return report.model_copy(update={"record_keys": record_keys(library, report.findings)})

    def _command_line(self) -> str:
        """The command that repeats the audit, for its page. It holds no secret."""
        target, plugin = self.target, self.settings.plugin
        bench = target.bench or (None if target.wp else self.settings.default_bench)
        flags: dict[str, object] = {
            "--bench": bench and without_password(str(bench)),
            "--wp": target.wp and redact(target.wp),
            "--ssh": target.ssh and redact(target.ssh),
            "--prefix": target.prefix,
            "--assume-lang": self.assume.lang,
            "--assume-difficulty": self.assume.difficulty,
            "--baseline": self.baseline_file,
        }
        usual = Request(plugin.default_lang, plugin.default_count)
        for name, value in vars(self.request).items():
            if value != getattr(usual, name):
                flags[f"--{name}"] = value
        switches = {
            "--no-near": not self.scope.near,
            "--no-plugin-checks": not self.plugin_checks,
            "--screens": self.scope.screens,
        }
        words = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        words += [switch for switch, is_on in switches.items() if is_on]
        return shlex.join(["qwsync", "audit", *map(str, self.files), *words, "--format", "md"])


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
    require_same_site(earlier.method.home_url, report.method.home_url, str(baseline), advice)
    return with_deltas(report, earlier)


def _with_ids_and_statuses(report: AuditReport, job: AuditJob) -> AuditReport:
    notes = job.decisions.recommendations
    try:
        history = history_of_site(job.settings.folder, report.method.home_url)
    except (QwsyncError, OSError) as error:
        # A damaged history stops an audit only if statuses depend on the ids in it.
        if notes:
            raise QwsyncError(
                f"The ids in decisions.toml need the status history. {error}"
            ) from None
        history = None
    return with_notes(report, history.recommendations if history else None, notes)
