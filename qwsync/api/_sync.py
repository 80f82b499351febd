"""Two-way sync: `pull`, `diff`, and what `plan` does with a pulled folder or another site."""

from dataclasses import replace
from pathlib import Path

from qwsync.api._inputs import BenchArg, PathArg, as_target, load_for_query
from qwsync.api._where import Where
from qwsync.bench.load import load_bench
from qwsync.config import BenchSettings, load_config
from qwsync.core.bench import Bench, Subject
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.invocation import on_this_bench
from qwsync.core.report import Results
from qwsync.core.rules.questions import NO_MATCH
from qwsync.core.words import counted
from qwsync.corpus.model import Assume
from qwsync.corpus.pulled import QUESTIONS, SUBJECTS, is_pulled
from qwsync.decisions import load_decisions
from qwsync.plan.changes import SetAside
from qwsync.plan.conflicts import Referee, Winner
from qwsync.plan.imports import ImportOptions
from qwsync.plan.links import KnownPosts
from qwsync.plan.report import PlanMaker, PlanReport
from qwsync.sync.folder import PulledFolder
from qwsync.sync.planner import SyncPlanner
from qwsync.sync.pull import Pull, PullReport
from qwsync.sync.sides import is_live
from qwsync.sync.sites import DiffReport, Selection, compare
from qwsync.sync.source import SourceSite
from qwsync.sync.store import require_pullable
from qwsync.sync.trees import merge_trees

__all__ = ["diff", "pull"]


def pull(
    folder: PathArg,
    *,
    bench: BenchArg = None,
    prefer: str | None = None,
    config: PathArg | None = None,
) -> PullReport:
    """Merge the bench's questions and subjects into `folder`. The bench is only read.

    `prefer` is "site" or "files", and settles every conflict.
    """
    settings = load_config(config)
    referee = Referee(winner_of(prefer, "files"), load_decisions(settings.folder))
    source = settings.bench(as_target(bench))
    require_pullable(Path(folder))
    site = load_bench(source, settings, details=True)
    with collector_paused():
        return Pull(PulledFolder(Path(folder), KnownPosts(site), settings), referee).run()


def diff(
    a: BenchArg,
    b: BenchArg,
    *,
    where: str | None = None,
    lang: str | None = None,
    count: int | None = None,
    difficulty: str = "prog",
    type: str = "mixed",
    config: PathArg | None = None,
) -> DiffReport:
    """Compare two benches. `where` keeps the questions that match on either side."""
    settings, results = load_config(config), Results()
    request = settings.request(lang, count, difficulty, type)
    query = None if where is None else Where(where, settings)
    sources = [settings.bench(as_target(one)) for one in (a, b)]
    one, other = (load_for_query(source, settings, query, details=True) for source in sources)
    with collector_paused():
        selection = _selection(query, one, other, results)
        return compare(one, other, request, settings.plugin, selection, results)


def winner_of(prefer: str | None, ours: str) -> Winner | None:
    """`ours` is what `--prefer` calls the side that is not the site."""
    winners: dict[str | None, Winner | None] = {None: None, ours: "ours", "site": "theirs"}
    if prefer not in winners:
        raise QwsyncError(f"Here --prefer takes {ours} or site, not {prefer}.")
    return winners[prefer]


def pulled_folder(paths: list[Path], fill_gaps: bool) -> Path | None:
    """The pulled folder that `plan` is given, if any. A part of one would be taken for a pack."""
    for path in paths:
        if is_pulled(path) and (len(paths) > 1 or fill_gaps):
            raise QwsyncError(f"{path} is a pulled folder. Plan it alone, without --fill-gaps.")
        if is_pulled(path):
            return path
        for inner in (whole := path.absolute(), *whole.parents):
            if inner.name in (QUESTIONS, SUBJECTS) and is_pulled(inner.parent):
                raise QwsyncError(f"{path} is part of a pulled folder. Plan all of {inner.parent}.")
    return None


@collector_paused()
def plan_folder(maker: PlanMaker, path: Path, options: ImportOptions, assume: Assume) -> PlanReport:
    planner = _take_folder(maker, path, Referee(options.prefer, maker.decisions), options, assume)
    advice = f"`{on_this_bench('pull', path)}` brings them to the folder."
    return planner.report(f"plan {path.resolve().name}", advice)


def _take_folder(
    maker: PlanMaker, path: Path, referee: Referee, options: ImportOptions, assume: Assume
) -> SyncPlanner:
    """Apart from the forecast, so that the folder's files are out of memory by then."""
    known = KnownPosts(maker.bench)
    folder = PulledFolder(path, known, maker.config, options.create_subjects)
    tree, slots = folder.tree, folder.slots
    missing = sum(is_live(slot.bases[-1].fields) for slot in slots.by_token.values() if slot.bases)
    if missing and not folder.files:
        raise QwsyncError(
            f"{path} has lost all of its {counted(missing, 'question file')}, so nothing was "
            "planned. Restore them from git. To empty the site, use `qwsync edit all`."
        )
    subjects = merge_trees(tree.base, tree.ours, tree.theirs, referee)
    planner = SyncPlanner(maker, known, referee, subjects, tree.via)
    for _, sides in folder.sides(assume, options.publish):
        subjects.tree |= folder.resolver.new
        planner.take(sides)
    for file in (*slots.unreadable, *slots.in_doubt):
        planner.set_aside(SetAside(file.ref, "reject", file.problem or "its id is repeated"))
    maker.results.findings += folder.findings()
    return planner


@collector_paused()
def plan_from(
    maker: PlanMaker,
    source: BenchSettings,
    base: BenchSettings | None,
    query: Where | None,
    prefer: Winner | None,
) -> PlanReport:
    site = load_for_query(source, maker.config, query, details=True)
    earlier = load_bench(base, maker.config, details=True) if base else None
    known, referee = KnownPosts(maker.bench), Referee(prefer, maker.decisions)
    other = SourceSite(site, known, earlier)
    planner = SyncPlanner(maker, known, referee, merge_trees(*other.trees(), referee), other.via)
    selection = _selection(query, site, maker.bench, maker.results)
    for sides in other.sides(selection):
        planner.take(sides)
    maker.results.findings += [*site.origin.findings, *(earlier.origin.findings if earlier else ())]
    command = f"plan --from {site.origin.home_url or site.origin.label}"
    return planner.report(command, "The plan keeps that.", only_needed_subjects=query is not None)


def _selection(query: Where | None, a: Bench, b: Bench, results: Results) -> Selection | None:
    if query is None:
        return None
    sides = _with_subjects_of(b, a), _with_subjects_of(a, b)
    on_a, on_b = ({post.id for post in query.posts(one)} for one in sides)
    # One side alone may well have no match.
    found = (one for one in query.findings if one.rule != NO_MATCH.id or not (on_a or on_b))
    results.findings += dict.fromkeys(found)
    return on_a, on_b


def _with_subjects_of(other: Bench, bench: Bench) -> Bench:
    """A query may name a subject that only the other side has. Here it is an empty one."""
    names = {(one.slug, one.name) for one in bench.subjects}
    lacking = (one for one in other.subjects if (one.slug, one.name) not in names)
    empty = (Subject(id=-one.id, slug=one.slug, name=one.name, parent=0) for one in lacking)
    return replace(bench, subjects=[*bench.subjects, *empty])
