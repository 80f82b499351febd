"""Listing a site's subjects, and planning changes to them. The bench is only read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from qwsync.api._change import plan_maker, saved
from qwsync.api._flags import bench_flags, request_flags
from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    as_texts,
    read_library,
)
from qwsync.audit.subjects import SubjectsReport, list_subjects
from qwsync.bench.load import load_bench
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.plan.packs import Packs, packs_of
from qwsync.plan.report import PlanReport
from qwsync.plan.tidying import Tidying, TidyReport

if TYPE_CHECKING:
    from qwsync.plan.suggestions import SuggestReport

__all__ = [
    "subjects_create",
    "subjects_delete",
    "subjects_list",
    "subjects_merge",
    "subjects_move",
    "subjects_rename",
    "subjects_roll_up",
    "subjects_suggest",
]


def subjects_list(
    *,
    bench: BenchArg = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    config: PathArg | None = None,
) -> SubjectsReport:
    """Each subject's pools and shortfall, as `subjects`, and the likely `twins`."""
    settings, target = load_config(config), as_target(bench)
    request = settings.request(lang, count, difficulty, type)
    site = load_bench(settings.bench(target), settings)
    flags = bench_flags(target, settings), request_flags(request, settings)
    return list_subjects(site, request, settings.plugin, *flags)


def subjects_merge(
    slugs: str | Iterable[str],
    *,
    into: str,
    output: PathArg,
    bench: BenchArg = None,
    config: PathArg | None = None,
) -> TidyReport:
    """Plan to give the subjects' questions and children to `into`, and to delete them."""
    if not (named := as_texts(slugs)):
        raise QwsyncError("Name the subjects to merge.")
    maker = plan_maker(output, bench, load_config(config))
    return saved(maker, Tidying(maker).merge(named, into))


def subjects_move(
    slug: str,
    *,
    under: str | None = None,
    top: bool = False,
    output: PathArg,
    bench: BenchArg = None,
    config: PathArg | None = None,
) -> TidyReport:
    """Plan to give a subject another parent, or none."""
    if top == (under is not None):
        raise QwsyncError("Say where it goes: either --under SLUG or --top.")
    maker = plan_maker(output, bench, load_config(config))
    return saved(maker, Tidying(maker).move(slug, under))


def subjects_rename(
    subject: str,
    *,
    name: str | None = None,
    slug: str | None = None,
    output: PathArg,
    bench: BenchArg = None,
    config: PathArg | None = None,
) -> TidyReport:
    """Plan to give a subject a new `name`, a new `slug`, or both."""
    if name is None and slug is None:
        raise QwsyncError("Say what to change: --name, --slug or both.")
    maker = plan_maker(output, bench, load_config(config))
    return saved(maker, Tidying(maker).rename(subject, name, slug))


def subjects_create(
    name: str,
    *,
    under: str | None = None,
    slug: str | None = None,
    output: PathArg,
    bench: BenchArg = None,
    config: PathArg | None = None,
) -> TidyReport:
    """Plan a new subject. Without `slug`, one is made of the name."""
    maker = plan_maker(output, bench, load_config(config))
    return saved(maker, Tidying(maker).create(name, under, slug))


def subjects_delete(
    slugs: str | Iterable[str] = (),
    *,
    empty: bool = False,
    output: PathArg,
    bench: BenchArg = None,
    config: PathArg | None = None,
) -> TidyReport:
    """Plan to delete these empty subjects or, with `empty`, every branch that has no question."""
    named = as_texts(slugs)
    if empty == bool(named):
        raise QwsyncError("Either name the subjects to delete, or give --empty.")
    maker = plan_maker(output, bench, load_config(config))
    tidying = Tidying(maker)
    return saved(maker, tidying.delete_empty() if empty else tidying.delete(named))


def subjects_roll_up(
    *,
    output: PathArg,
    bench: BenchArg = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    config: PathArg | None = None,
) -> TidyReport:
    """Plan to file each question under its subjects' ancestors too. The request is forecast."""
    settings = load_config(config)
    maker = plan_maker(output, bench, settings, settings.request(lang, count, difficulty, type))
    return saved(maker, Tidying(maker).roll_up())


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
) -> "SuggestReport | PlanReport":
    """Propose subjects for the questions under `paths` and on any bench; see `suggestions`.

    With `output`, also write the plan that files the bench's questions. The bench is only read.
    """
    # They load numpy, which the other commands do without.
    from qwsync.match.embeddings import embedder
    from qwsync.plan.suggestions import SubjectAdvice, SuggestReport, report_suggestions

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
        return saved(maker, report_suggestions(maker, advice, rows, accept_all))
    decisions = load_decisions(settings.folder)
    site = load_bench(source, settings, details=bool(files)) if source else None
    results = Results(findings=list(site.origin.findings) if site else [])
    advice = SubjectAdvice(site, packs, settings, decisions)
    rows = advice.rows(model, gaps_of, results)
    return SuggestReport.of(results, suggestions=rows, skipped=packs.left_out, notes=advice.notes)
