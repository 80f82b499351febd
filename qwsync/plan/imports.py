"""Plan an import: one step for every record."""

from dataclasses import dataclass, field

from qwsync.audit.sections import measure_stock
from qwsync.config import Config
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request, Shortfall
from qwsync.core.fields import fields_of
from qwsync.core.gaps import fill_gaps
from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.corpus.model import LeftOut
from qwsync.decisions import Decisions
from qwsync.plan.changes import Changes
from qwsync.plan.exported import stamp_of
from qwsync.plan.intake import Intake, Pack
from qwsync.plan.keys import ImportKey, short_hash, source_of
from qwsync.plan.links import Linker
from qwsync.plan.model import WRITING, NewSubject, Step
from qwsync.plan.neighbours import Neighbours
from qwsync.plan.newcomers import Admission, Newcomer
from qwsync.plan.records import Checks, Record, rejected
from qwsync.plan.simulate import as_published, simulate
from qwsync.plan.site import Site
from qwsync.plan.storable import Storage
from qwsync.plan.subjects import SubjectResolver, Unresolved


@dataclass(frozen=True)
class Options:
    request: Request
    publish: bool = False
    fill_gaps: bool = False
    create_subjects: bool = False


@dataclass
class Proposal:
    """A plan's steps, with what its report tells beside them."""

    steps: list[Step]
    new_subjects: list[NewSubject] = field(default_factory=list)
    # What a later `--publish` would add for the drafts of earlier plans.
    waiting: list[Step] = field(default_factory=list)
    subjects: dict[str, str | Unresolved] = field(default_factory=dict)  # by the packs' text
    lacking: dict[str, Shortfall] | None = None  # with --fill-gaps

    @property
    def writes(self) -> list[Step]:
        return [step for step in self.steps if step.action in WRITING]


def plan_import(
    intake: Intake, bench: Bench, options: Options, config: Config, decisions: Decisions
) -> Proposal:
    site = Site(bench)
    resolver = SubjectResolver(bench.subjects, config.subjects.aliases, options.create_subjects)
    checks = Checks(config.plugin, Storage(bench), resolver, decisions)
    records = [
        Record(pack, entry, ImportKey.of(entry))
        for pack in intake.packs
        for entry in pack.entries
        if isinstance(entry, Question) and pack.copy_of is None
    ]
    steps, neighbours = _decide(records, site, checks, "publish" if options.publish else "draft")
    publishing = _publishing(steps, site, neighbours)
    lacking = None
    if options.fill_gaps:
        lacking = _keep_what_fills_gaps(steps, publishing, bench, checks, options)
    if options.publish:
        steps |= publishing
    proposal = Proposal(
        steps=[
            steps.get(entry.ref) or _unplanned(pack, entry)
            for pack in intake.packs
            for entry in pack.entries
        ],
        waiting=[] if options.publish else list(publishing.values()),
        subjects=resolver.outcomes,
        lacking=lacking,
    )
    used = {slug for step in proposal.writes if step.after for slug in step.after.fields.subjects}
    proposal.new_subjects = [term for term in resolver.new.values() if term.slug in used]
    return proposal


def _decide(
    records: list[Record], site: Site, checks: Checks, status: str
) -> tuple[dict[str, Step], Neighbours]:
    """Steps by ref. Updates come first, since new records are compared with their outcome."""
    links, changes = Linker(site, records).links, Changes(site, checks)
    steps: dict[str, Step] = {}
    newcomers = []
    for record in records:
        link = links.get(record)
        outcome = changes.step(record, link) if link else _checked(record, site, checks)
        if isinstance(outcome, Step):
            steps[outcome.ref] = outcome
        else:
            newcomers.append(outcome)
    updated = {
        step.post_id: step.after.fields for step in steps.values() if step.post_id and step.after
    }
    admission = Admission(site, updated, newcomers, checks)
    for newcomer in newcomers:
        steps[newcomer.record.question.ref] = admission.step(newcomer, status)
    return steps, admission.neighbours


def _checked(record: Record, site: Site, checks: Checks) -> Step | Newcomer:
    fields, problems = checks.resolved(fields_of(record.question))
    problems += checks.problems(fields, source_of(record.question, record.pack.path))
    if problems:
        return rejected(record, fields, problems)
    stamp = stamp_of(record.question, site.home_url)
    if stamp and stamp.post_id not in site.posts:
        reason = f"exported from post {stamp.post_id}, which has been removed from the site"
        if held := checks.hold(record, fields, reason, short_hash("removed", fields.digest)):
            return held
    return Newcomer(record, fields)


def _publishing(steps: dict[str, Step], site: Site, neighbours: Neighbours) -> dict[str, Step]:
    """By ref, what `--publish` makes of the steps that lead to one of qwsync's unedited drafts."""
    publishing = {}
    seen: set[int] = set()
    taken: set[int] = set()
    # Several records can lead to one draft. The one that updates it has to publish it too.
    for step in sorted(steps.values(), key=lambda step: step.action != "update"):
        post = site.posts.get(step.post_id or 0)
        if post is None or post.id in seen or not site.is_own_draft(post):
            continue
        seen.add(post.id)
        twins = [int(ref) for ref in neighbours.group(str(post.id)) if ref.isdecimal()]
        if any(twin in taken or site.posts[twin].status == "publish" for twin in twins):
            continue
        taken.add(post.id)
        if step.action == "update":
            changes: dict[str, object] = {"reason": f"{step.reason}, and publishes it"}
        else:
            state = site.state(post)
            reason = f"post {post.id} is an unedited draft that qwsync created"
            changes = {"action": "publish", "reason": reason, "before": state, "after": state}
        publishing[step.ref] = as_published(step.model_copy(update=changes))
    return publishing


def _keep_what_fills_gaps(
    steps: dict[str, Step],
    publishing: dict[str, Step],
    bench: Bench,
    checks: Checks,
    options: Options,
) -> dict[str, Shortfall]:
    """Turn every other write into a skip, and return what subjects still lack."""
    for ref, step in steps.items():
        if step.action == "update":
            steps[ref] = _not_needed(step, "an update, which --fill-gaps leaves for a full plan")
            publishing.pop(ref, None)
    drafts = list(publishing.values())
    offers = [step for step in steps.values() if step.action == "create"]
    # Drafts from an earlier plan count as supplied, or planning twice would fill a gap twice.
    supplied, offers = ([], drafts + offers) if options.publish else (drafts, offers)
    start = simulate(bench, supplied, list(checks.subjects.new.values()), checks.plugin)
    standings = measure_stock(start, options.request, checks.plugin, Results())
    filling = fill_gaps(
        [step.after.fields for step in offers if step.after],
        {one.slug: one.shortfall for one in standings},
        start.subjects,
        options.request,
        checks.plugin,
    )
    for position, step in enumerate(offers):
        if position not in filling.chosen:
            publishing.pop(step.ref, None)
            steps[step.ref] = _not_needed(step, "not needed to make a subject playable")
    return filling.lacking


def _not_needed(step: Step, reason: str) -> Step:
    return Step(ref=step.ref, action="skip", reason=reason, file=step.file)


def _unplanned(pack: Pack, entry: Question | LeftOut) -> Step:
    if isinstance(entry, LeftOut) and pack.copy_of is None:
        reason = f"{entry.kind}: {entry.reason}"
        return Step(ref=entry.ref, action="reject", reason=reason, file=pack.path)
    reason = f"the file is a copy of {pack.copy_of}"
    return Step(ref=entry.ref, action="skip", reason=reason, file=pack.path)
