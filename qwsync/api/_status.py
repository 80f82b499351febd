"""`status`: audit a bench, and bring its folder of pages up to date."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from qwsync.api._audit import AuditJob
from qwsync.api._inputs import BenchArg, PathArg, PathsArg, as_paths, as_target
from qwsync.audit import status_folder
from qwsync.audit.baseline import Baseline
from qwsync.audit.history import (
    NextStatus,
    StatusHistory,
    StatusReport,
    advance,
    load_history,
)
from qwsync.audit.report import AuditReport
from qwsync.audit.sections import Scope
from qwsync.audit.status_folder import Folder, FolderUpdate, make_findable, numbered
from qwsync.audit.tracking import Notes
from qwsync.audit.webhook import URL_VARIABLE, Webhook, configured_webhook, message
from qwsync.config import config_path, load_config
from qwsync.core.errors import QwsyncError
from qwsync.corpus.model import Assume
from qwsync.decisions import load_decisions
from qwsync.pages.render import render, render_template

__all__ = ["status"]

_NOW = "now.md"


def run_status(
    path: Path,
    audit: Callable[[Baseline | None], AuditReport],
    notes: Notes,
    webhook: Webhook | None,
    moved: Mapping[str, str] | None = None,
) -> StatusReport:
    folder = Folder(path)
    # The audit is inside the lock, or a slow run could record an older state after a newer one.
    with folder.locked():
        history = load_history(folder.history_path)
        was_cut_short = history is not None and folder.is_unreported(history.runs[-1].page)
        report = audit(history.baseline if history else None)
        if history:
            what, advice = f"The history in {path}", "Give each site its own --dir."
            history.baseline.require_site(report.method.home_url, moved or {}, what, advice)
        step = _next_step(folder, history, report, notes, was_cut_short)

        now_name = _now_name(folder)
        warnings = _first_time_warnings(folder, history, now_name)
        changes = FolderUpdate(step.history.to_json(), step.report.page)
        _add_dated_page(step, folder, changes)
        warnings += _renew_now_page(step, folder, now_name, changes)
        folder.commit(changes)

        if webhook:
            if history and was_cut_short:
                folder.queue_message(history.runs[-1].page, message(history))
            if step.report.page:
                folder.queue_message(step.report.page, message(step.history))
            warnings += _send_queued(folder, webhook)
        folder.mark_all_reported()
    return step.report.model_copy(update={"now_page": str(path / now_name), "warnings": warnings})


def _send_queued(folder: Folder, webhook: Webhook) -> list[str]:
    for unsent in folder.unsent_messages():
        if problem := webhook.send(unsent.read_text("utf-8")):
            return [
                f"The webhook in {URL_VARIABLE} {problem}. The pages are written, "
                "and the next run sends the message again."
            ]
        unsent.unlink()
    return []


def _next_step(
    folder: Folder,
    history: StatusHistory | None,
    audit: AuditReport,
    notes: Notes,
    was_cut_short: bool,
) -> NextStatus:
    taken = frozenset(run.page for run in history.runs) if history else frozenset()
    stem = folder.free_stem(str(audit.generated_at.date()), ".md", ".json", taken=taken)
    missed = history.new_findings if history and was_cut_short else []
    return advance(history, audit, notes, f"{stem}.md", missed)


def _now_name(folder: Folder) -> str:
    """The page that qwsync wrote before, else the first name that is free."""
    free = None if folder.has(_NOW) else _NOW
    if status_folder.is_signed(folder.read(_NOW) or ""):
        return _NOW
    for name in (f"{stem}.md" for stem in numbered("now-qwsync")):
        if not folder.has(name):
            return free or name
        if status_folder.is_signed(folder.read(name) or ""):
            return name
    raise AssertionError("numbered() has no end")


def _first_time_warnings(folder: Folder, history: StatusHistory | None, now_name: str) -> list[str]:
    if history is None and folder.has(now_name):
        return [
            f"{folder.history_path} is missing, so the history starts again and "
            "recommendations are numbered anew. Check the ids in decisions.toml."
        ]
    if now_name != _NOW and not folder.has(now_name):
        return [f"{folder.path / _NOW} is yours and stays as it is; qwsync keeps {now_name}."]
    return []


def _add_dated_page(step: NextStatus, folder: Folder, changes: FolderUpdate) -> None:
    if page := step.report.page:
        changes.added[page.removesuffix(".md") + ".json"] = render(step.report, "json")
        changes.added[page] = status_folder.signed(render(step.report, "md"))
    # Every page is looked at, since a killed run can have left one without its banner.
    for run, successor in pairwise(step.history.runs):
        text = folder.read(run.page)
        if text and (with_banner := status_folder.superseded(text, successor.page)) != text:
            changes.replaced[run.page] = with_banner


def _renew_now_page(
    step: NextStatus, folder: Folder, name: str, changes: FolderUpdate
) -> list[str]:
    report, before = step.report, folder.read(name) or ""
    page = render_template(
        "status_now.md.j2", report=report, m=report.metrics, history=step.history
    )
    changes.replaced[name] = status_folder.with_notes(page, status_folder.notes_of(before))
    if not before or not status_folder.is_edited_outside_notes(before):
        return []
    copy = folder.free_stem(f"now-edited-{report.generated_at.date()}", ".md") + ".md"
    changes.added[copy] = before
    return [
        f"{folder.path / name} was edited outside its note markers. That version is kept as "
        f"{copy}; move what you need between the markers."
    ]


def status(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    dir: PathArg,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    near: bool = True,
    plugin_checks: bool = True,
    screens: bool = False,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> StatusReport:
    """Audit a bench, and bring the pages in `dir` up to date. The report fails on new findings."""
    settings, folder = load_config(config), Path(dir)
    job = AuditJob(
        as_paths(paths),
        as_target(bench),
        settings.request(lang, count, difficulty, type),
        Scope(near, screens),
        plugin_checks,
        Assume(assume_lang, assume_difficulty),
        settings,
        load_decisions(settings.folder),
    )
    settings.bench(job.target)  # a missing bench is refused before the folder is made
    notes = job.decisions.recommendations
    report = run_status(folder, job.run, notes, configured_webhook(), settings.moved)
    if config_path(config).exists() or notes:
        # The pages are written. Beside a read-only config, `audit` says that it lacks the ids.
        with suppress(QwsyncError):
            make_findable(folder, settings.folder)
    return report
