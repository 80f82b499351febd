"""Planning a change to a site, and reviewing it."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from qwsync.api._flags import bench_flags
from qwsync.api._inputs import (
    BenchArg,
    PathArg,
    PathsArg,
    as_paths,
    as_target,
    as_texts,
    load_for_query,
    read_library,
)
from qwsync.api._languages import TranslateOptions, write_to_translate
from qwsync.api._sync import plan_folder, plan_from, pulled_folder, winner_of
from qwsync.api._where import Where
from qwsync.apply.journal import Journal
from qwsync.config import Config, Target, load_config
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.invocation import INVOCATION
from qwsync.corpus.library import checked_assume
from qwsync.corpus.model import Assume
from qwsync.decide.items import left_out_by
from qwsync.decide.sheet import write_review
from qwsync.decisions import load_decisions
from qwsync.export.output import ExportReport, export_to, form_of, may_be_export
from qwsync.export.questions import write_bench, write_creations
from qwsync.files import require_replaceable
from qwsync.plan.edits import BulkEdit, assignments, report_edit
from qwsync.plan.file import read_plan, require_plan_replaceable
from qwsync.plan.imports import ImportOptions
from qwsync.plan.packs import packs_of
from qwsync.plan.report import (
    ApplyRoute,
    PlanMaker,
    PlanReport,
    report_import,
    report_repairs,
    save_plan,
)

__all__ = ["edit", "export", "fix", "plan"]

_Report = TypeVar("_Report", bound=PlanReport)


def plan(
    paths: PathsArg = (),
    *,
    output: PathArg,
    bench: BenchArg = None,
    from_: BenchArg = None,
    base: BenchArg = None,
    where: str | None = None,
    prefer: str | None = None,
    publish: bool = False,
    fill_gaps: bool = False,
    create_subjects: bool = False,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> PlanReport:
    """Write to `output` what importing the files under `paths` would do. The bench is only read.

    `paths` may be one pulled folder. In their place, `from_` names another bench, and `base` a
    snapshot of when the two last agreed. `prefer` is "site", or else "files" or "source".
    """
    settings, files = load_config(config), as_paths(paths)
    request = settings.request(lang, count, difficulty, type)
    assume = checked_assume(Assume(assume_lang, assume_difficulty))
    winner = winner_of(prefer, "files" if from_ is None else "source")
    options = ImportOptions(
        request, publish, fill_gaps, create_subjects, prefer=winner, lang_is_given=bool(lang)
    )
    if from_ is not None:
        if files or publish or fill_gaps or assume != Assume():
            raise QwsyncError(
                "--from takes its questions as they are, so it goes with no PATH, --publish, "
                "--fill-gaps or --assume flag."
            )
        source = settings.bench(as_target(from_))
        earlier = None if base is None else settings.bench(as_target(base))
        query = None if where is None else Where(where, settings)
        maker = plan_maker(output, bench, settings, request, query)
        return saved(maker, plan_from(maker, source, earlier, query, winner))
    if not files or base is not None or where is not None:
        raise QwsyncError("Give question files, or --from BENCH. --base and --where need --from.")
    if folder := pulled_folder(files, fill_gaps):
        maker = plan_maker(output, bench, settings, request)
        return saved(maker, plan_folder(maker, folder, options, assume))
    packs = packs_of(read_library(files, settings, assume))
    maker = plan_maker(output, bench, settings, request)
    return saved(maker, report_import(maker, packs, options))


def fix(
    paths: PathsArg = (),
    *,
    output: PathArg,
    bench: BenchArg = None,
    sort_numbers: bool = False,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> PlanReport:
    """Write to `output` the repairs that have one safe answer. `paths` supply explanations."""
    settings = load_config(config)
    packs = packs_of(read_library(paths, settings, Assume(assume_lang, assume_difficulty)))
    maker = plan_maker(output, bench, settings)
    return saved(maker, report_repairs(maker, packs, sort_numbers))


def edit(
    query: str,
    *,
    output: PathArg,
    bench: BenchArg = None,
    set: Mapping[str, str] | str | Iterable[str] = (),
    add_subject: str | Iterable[str] = (),
    remove_subject: str | Iterable[str] = (),
    replace: tuple[str, str] | None = None,
    config: PathArg | None = None,
) -> PlanReport:
    """Write to `output` a plan that changes every question that matches a query.

    `set` is `{"status": "draft"}`, or texts such as `"status=draft"`.
    """
    settings = load_config(config)
    where = Where(query, settings)
    pairs = [f"{name}={set[name]}" for name in set] if isinstance(set, Mapping) else as_texts(set)
    change = BulkEdit(assignments(pairs), as_texts(add_subject), as_texts(remove_subject), replace)
    maker = plan_maker(output, bench, settings, where=where)
    posts = where.posts(maker.bench)
    maker.results.findings += where.findings
    return saved(maker, report_edit(maker, query, posts, change))


def plan_maker(
    output: PathArg,
    bench: BenchArg,
    settings: Config,
    request: Request | None = None,
    where: Where | None = None,
) -> PlanMaker:
    """How every command that makes a plan starts. `request` is the quiz that is forecast."""
    source = settings.bench(as_target(bench))
    require_plan_replaceable(Path(output))
    decisions = load_decisions(settings.folder)
    site = load_for_query(source, settings, where, details=True)
    request = request or settings.request(None, None, "prog", "mixed")
    route = _route_to_site(as_target(bench), settings)
    return PlanMaker(site, settings, decisions, request, Path(output), route)


def _route_to_site(target: Target, settings: Config) -> ApplyRoute:
    """Through the bench that was read, or else the only one that takes writes."""
    source = settings.bench(target)
    if source.wp:
        flags = INVOCATION.get().bench or bench_flags(target, settings)
        first = "" if source.writable else ", once the bench has writable = true in qwsync.toml"
        return ApplyRoute(tuple(flags), f"To carry it out{first}")
    match [name for name, one in settings.benches.items() if one.wp and one.writable]:
        case [name]:
            return ApplyRoute(("--bench", name), "To carry it out")
    return ApplyRoute()


def saved(maker: PlanMaker, report: _Report) -> _Report:
    return save_plan(report, maker.bench, Journal(maker.output).has_run)


def export(
    plan: PathArg | None = None,
    *,
    output: PathArg,
    bench: BenchArg = None,
    where: str | None = None,
    as_: str | None = None,
    translate: str | None = None,
    from_lang: str | None = None,
    fill_gaps: bool = False,
    count: int | None = None,
    embed: bool | None = None,
    config: PathArg | None = None,
) -> ExportReport:
    """Write a plan's review sheet or its new questions, or else a bench, to `output`.

    `as_` names the format, where the ending of `output` does not. With `translate`, the file is
    a sheet of the questions that this language lacks.
    """
    settings, file, target = load_config(config), Path(output), as_target(bench)
    form, plugin = form_of(file, as_, of_plan=plan is not None), settings.plugin
    to_translate = TranslateOptions(translate, from_lang, fill_gaps, count, embed)
    to_translate.check(form, of_plan=plan is not None)
    if plan is None:
        source = settings.bench(target)
        require_replaceable(file, "an export", may_be_export, source.file)
        selection = None if where is None else Where(where, settings)
        site = load_for_query(source, settings, selection, details=True)
        posts = selection.posts(site) if selection else None
        if translate is None:
            content, write = "bench", partial(write_bench, site, form, file, plugin, posts)
        else:
            content = "translation"
            write = partial(write_to_translate, site, posts, to_translate, form, file, settings)
        report = export_to(file, content, form, write)
        more = selection.findings if selection else []
        return report.model_copy(update={"findings": report.findings + more})
    if where is not None:
        raise QwsyncError("--where chooses among a bench's questions. A plan is exported whole.")
    if target != Target():
        raise QwsyncError("Give either a plan or a bench to export, not both.")
    require_replaceable(file, "an export", may_be_export, Path(plan))
    planned = read_plan(Path(plan))
    if form == "wxr":
        return export_to(file, "creations", form, lambda: write_creations(planned, file, plugin))
    items = left_out_by(planned)
    return export_to(file, "review", form, lambda: write_review(items, [str(plan)], form, file))
