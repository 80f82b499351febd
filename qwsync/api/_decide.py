"""Giving verdicts: one at a time, or through a sheet."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from qwsync.api._inputs import BenchArg, PathArg, as_target, load_for_query
from qwsync.api._where import Where
from qwsync.config import Config, Target, load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.invocation import INVOCATION, command_line
from qwsync.core.report import Report, Results
from qwsync.core.rules.export import VERDICT_UNUSED
from qwsync.core.words import counted, listed
from qwsync.decide import items
from qwsync.decide.items import Item
from qwsync.decide.sheet import SheetVerdicts, read_verdicts, write_review
from qwsync.decide.store import Stored, store
from qwsync.decide.turns import Ask, go_through
from qwsync.decisions import FILE_NAME, Decisions, load_decisions
from qwsync.export.output import export_to, may_be_export
from qwsync.files import require_replaceable
from qwsync.plan.changes import Plan
from qwsync.plan.file import read_plan

__all__ = ["decide"]

_OF_A_BENCH = ("--bench", "--wp", "--ssh", "--prefix")
_FIX = ("fix", "-o", "fix.json")


class DecideReport(Report):
    command: str = "decide"
    path: str = Field(exclude=True)  # of decisions.toml
    next_command: str | None = Field(default=None, exclude=True)  # that acts on the verdicts
    flags: int = Field(default=0, exclude=True)  # of a plan's new questions, if not gone through
    plan_file: str | None = Field(default=None, exclude=True)
    is_of_bench: bool = Field(default=False, exclude=True)


def decide(
    sheet: PathArg | None = None,
    *,
    plan: PathArg | None = None,
    bench: BenchArg = None,
    where: str | None = None,
    flags: bool = False,
    ask: Ask | None = None,
    to_sheet: PathArg | None = None,
    config: PathArg | None = None,
) -> Report:
    """Store verdicts in decisions.toml. A filled `sheet` gives all of its verdicts, or none.

    Without one, the items are what `plan` holds, or else a bench's pairs and flags; with `flags`,
    only the flags of either. They are written to `to_sheet`, or put to `ask` one at a time.
    """
    settings, target = load_config(config), as_target(bench)
    names_bench = target != Target() or where is not None
    if sheet is not None:
        if names_bench or plan or flags or to_sheet:
            raise QwsyncError("A filled sheet is read whole, so give nothing beside it.")
        return _from_sheet(Path(sheet), settings)
    if plan is not None and names_bench:
        raise QwsyncError("Give either a plan, or a bench with or without --where.")
    if to_sheet is not None:
        _check_sheet_file(Path(to_sheet))
    decisions, results = load_decisions(settings.folder), Results()
    planned = None if plan is None else read_plan(Path(plan))
    if planned is None:
        found = _of_bench(target, where, flags, settings, decisions, results)
    elif flags:
        found = items.flags_of_plan(planned, settings.flaws, decisions)
    else:
        found = items.held_by(planned)
    waiting = items.still_open(found, decisions)
    if to_sheet is not None:
        file = Path(to_sheet)
        form = file.suffix.lower()[1:]
        source = [str(plan)] if planned else INVOCATION.get().bench
        written = export_to(file, "review", form, lambda: write_review(waiting, source, form, file))
        return written.model_copy(update={"findings": written.findings + results.findings})
    if ask is None:
        raise QwsyncError("Pass `ask` to give verdicts one at a time, or `to_sheet`.")
    given, undecided = go_through(waiting, ask, settings.folder)
    _measure(Stored(len(given)), undecided, results)
    report = DecideReport.of(results, path=str(settings.folder / FILE_NAME))
    if planned is None:
        judged = ((one.kind, given[one.key].verdict) for one in waiting if one.key in given)
        needs_fix = any(items.calls_for_fix(*one) for one in judged)
        command = command_line(*_FIX, *INVOCATION.get().bench) if needs_fix else None
        return report.model_copy(update={"next_command": command, "is_of_bench": True})
    others = [] if flags else items.flags_of_plan(planned, settings.flaws, decisions)
    is_outdated = bool(given) or len(waiting) < len(items.still_open(found, Decisions()))
    return report.model_copy(
        update={
            "next_command": _plan_command(planned, str(plan)) if is_outdated else None,
            "flags": len(items.still_open(others, decisions)),
            "plan_file": str(plan),
        }
    )


def _check_sheet_file(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise QwsyncError(f"A review sheet's name ends in .xlsx or .csv, and {path.name} does not.")
    require_replaceable(path, "an export", may_be_export)


def _of_bench(
    target: Target,
    query: str | None,
    only_flags: bool,
    settings: Config,
    decisions: Decisions,
    results: Results,
) -> list[Item]:
    from qwsync.api._languages import surveyor_of
    from qwsync.match.embeddings import embedder

    where, source = None if query is None else Where(query, settings), settings.bench(target)
    details = not only_flags  # they tell which posts are translations
    site = load_for_query(source, settings, where, details=details)
    posts = where.posts(site) if where else site.scanned
    results.findings += [*site.origin.findings, *(where.findings if where else ())]
    rules = where.rules if where else ()
    surveyor = None
    if not only_flags:
        is_multilingual = len({post.lang for post in site.scanned}) > 1
        model = embedder(settings, None, multilingual=True) if is_multilingual else None
        surveyor = surveyor_of(site, settings, model)
    return items.of_bench(site, posts, rules, settings, decisions, surveyor)


def _from_sheet(path: Path, settings: Config) -> DecideReport:
    marked, results = read_verdicts(path), Results()
    _measure(store(marked.verdicts, settings.folder), marked.undecided, results)
    if marked.unused:
        what = f"{counted(len(marked.unused), 'verdict')} not stored ({listed(marked.unused, 5)})"
        message = f"{what}: no verdict settles such a row."
        results.findings.append(VERDICT_UNUSED.finding(message, marked.unused))
    return DecideReport.of(
        results,
        path=str(settings.folder / FILE_NAME),
        is_of_bench=marked.is_of_bench,
        next_command=_command_after(marked),
    )


def _measure(stored: Stored, undecided: int, results: Results) -> None:
    results.measure("decide.added", stored.added)
    results.measure("decide.changed", stored.changed)
    results.measure("decide.unchanged", stored.unchanged)
    results.measure("decide.undecided", undecided)


def _command_after(marked: SheetVerdicts) -> str | None:
    """A sheet can name a plan or a bench, but never a program for the operator to run."""
    match marked.source:
        case [path] if marked.verdicts and os.path.isfile(path):  # noqa: PTH113 - never raises
            with suppress(QwsyncError):  # then the page says to make the plan again
                return _plan_command(read_plan(Path(path)), path)
        case words if marked.is_of_bench and marked.needs_fix:
            given = dict(zip(words[::2], words[1::2], strict=False))
            if given.get("--wp", "wp") != "wp":
                given["--wp"] = "COMMAND"
            bench = (word for flag in _OF_A_BENCH if flag in given for word in (flag, given[flag]))
            return command_line(*_FIX, *bench)
    return None


def _plan_command(plan: Plan, path: str) -> str | None:
    return command_line(*plan.typed, "-o", path) if plan.typed else None
