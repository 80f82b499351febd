"""`subjects suggest`, apart from the other commands on subjects because it loads numpy."""

from qwsync.api._change import plan_maker, saved
from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target, read_library
from qwsync.bench.load import load_bench
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.match.embeddings import embedder
from qwsync.plan.packs import Packs, packs_of
from qwsync.plan.report import PlanReport
from qwsync.plan.suggestions import SubjectAdvice, SuggestReport, report_suggestions

__all__ = ["subjects_suggest"]


def subjects_suggest(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    output: PathArg | None = None,
    fill_gaps: bool = False,
    accept_all: bool = False,
    embed: bool | None = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    config: PathArg | None = None,
) -> SuggestReport | PlanReport:
    """Propose subjects for the questions under `paths` and on any bench; see `suggestions`.

    With `output`, also write the plan that files the bench's questions. The bench is only read.
    """
    settings, files = load_config(config), as_paths(paths)
    request = settings.request(lang, count, difficulty, type)
    if accept_all and output is None:
        raise QwsyncError("--accept-all puts every suggestion in a plan. Add -o plan.json.")
    needs_bench = fill_gaps or output is not None or not files
    source = (settings.bench if needs_bench else settings.optional_bench)(as_target(bench))
    model, gaps_of = embedder(settings, embed), request if fill_gaps else None
    packs = packs_of(read_library(files, settings, Assume(None, None))) if files else Packs()
    if output is not None:
        maker = plan_maker(output, bench, settings, request)
        advice = SubjectAdvice(maker.bench, packs, settings, maker.decisions)
        rows = advice.rows(model, gaps_of, maker.results)
        return saved(maker, report_suggestions(maker, packs, rows, accept_all))
    decisions = load_decisions(settings.folder)
    site = load_bench(source, settings, details=bool(files)) if source else None
    results = Results(findings=list(site.origin.findings) if site else [])
    rows = SubjectAdvice(site, packs, settings, decisions).rows(model, gaps_of, results)
    return SuggestReport.of(results, suggestions=rows, skipped=packs.left_out)
