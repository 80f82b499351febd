"""The planner for imports: one outcome for every record of some packs and tables."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from qwsync.audit.sections import measure_stock
from qwsync.config import Config
from qwsync.core.bench import Bench, same_address
from qwsync.core.capacity import Request, Shortfall
from qwsync.core.collector import collector_paused
from qwsync.core.fields import CONTENT, changed_fields, fields_of
from qwsync.core.gaps import fill_gaps
from qwsync.core.question import FileRef, PostRef, Question, parse_ref
from qwsync.core.report import Finding, Results, Severity
from qwsync.core.rules import plans as rules
from qwsync.core.words import counted, excerpt, listed
from qwsync.corpus.model import LeftOut, Library
from qwsync.decisions import Decisions
from qwsync.plan.additions import Additions, NewRecord
from qwsync.plan.changes import NeverPublished, SetAside
from qwsync.plan.checks import Checks, Storage, rejected
from qwsync.plan.conflicts import Winner
from qwsync.plan.damage import without_mojibake
from qwsync.plan.forecast import simulate
from qwsync.plan.labels import RecordLabels
from qwsync.plan.likeness import ImportKey
from qwsync.plan.links import KnownPosts, Links, PackLinker, PackRecord, PostLink
from qwsync.plan.packs import Pack, Packs, packs_of
from qwsync.plan.sheets import SheetLinker
from qwsync.plan.subjects import SubjectResolver
from qwsync.plan.tables import status_in
from qwsync.plan.translations import TranslationLinker
from qwsync.plan.updates import Updates
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion, WantedSubject, changes_for


@dataclass(frozen=True)
class ImportOptions:
    request: Request
    publish: bool = False
    fill_gaps: bool = False
    create_subjects: bool = False
    near: bool = True
    prefer: Winner | None = None
    lang_is_given: bool = True  # else translations are forecast in their own language


class ImportPlanner:
    """`wanted` is the result. The other public attributes are for the plan's report."""

    @collector_paused()
    def __init__(
        self,
        packs: Packs,
        bench: Bench,
        options: ImportOptions,
        config: Config,
        decisions: Decisions,
    ) -> None:
        self._known, self._options, self._moved = KnownPosts(bench), options, config.moved
        self._checks = Checks(config.plugin, Storage(bench), decisions)
        self.subjects = SubjectResolver(
            bench.subjects,
            config.subjects.aliases,
            self._checks.storage if options.create_subjects else None,
            self._known.history.former_slugs,
        )
        self.findings: list[Finding] = []
        self.lacking: dict[str, Shortfall] | None = None  # with --fill-gaps
        self._outcomes: dict[str, Outcome] = {}  # by ref
        self._post_of: dict[PackRecord, int] = {}  # of the records that are on the bench
        self._foreign: dict[tuple[str, str], list[PackRecord]] = defaultdict(list)  # by file, site

        records = self._records(packs)
        self.labels = RecordLabels(records, (post.lang for post in bench.scanned), self._checks)
        publishing = self._publishing(self._decide(records))
        self.findings += self.labels.findings()
        if options.fill_gaps:
            self._keep_what_fills_gaps(publishing)
        if options.publish:
            self._outcomes |= publishing
        # What a later `--publish` would add for the drafts of earlier plans.
        self.waiting = [] if options.publish else list(publishing.values())
        self.wanted = self._with_new_subjects(
            [self._outcome(pack, entry) for pack in packs.planned for entry in pack.entries]
        )

    def _records(self, packs: Packs) -> list[PackRecord]:
        records, home_url = [], self._known.bench.origin.home_url or ""
        is_here: dict[str, bool] = {"": True}
        for pack in (pack for pack in packs.planned if pack.copy_of is None):
            for entry in pack.entries:
                question = entry if isinstance(entry, Question) else None
                row = pack.rows.get(entry.ref.removeprefix(pack.path))
                question = _ungarbled(question) if question and row and row.is_cells else question
                key = ImportKey.of(question) if question else None
                record = PackRecord(pack, FileRef(entry.ref), question, key)
                if row:
                    if row.site not in is_here:
                        is_here[row.site] = same_address(row.site, home_url, self._moved)
                    if is_here[row.site]:
                        record.row = row
                    else:
                        self._foreign[pack.path, row.site].append(record)
                if question or record.row:
                    records.append(record)
        return records

    def _decide(self, records: list[PackRecord]) -> Additions:
        """Updates come first, since new records are compared with their outcome."""
        known, links = self._known, Links()
        sheets = SheetLinker(known, self._checks, links)
        sheets.link([record for record in records if record.row])
        self._link_translations(records, links)
        unlinked = [record for record in records if record.question and record not in links]
        PackLinker(known, self._checks.decisions, links).link(unlinked)
        if self._options.near:
            self.labels.check(record for record in records if record not in links)
        updates, new_records = Updates(known, self._checks, self.subjects, self._options.prefer), []
        for record in records:
            link = links.get(record)
            if isinstance(link, PostLink):
                self._outcomes[record.ref] = updates.outcome(record, link)
                self._post_of[record] = link.post.id
            elif isinstance(new := link or self._checked(record), NewRecord):
                new_records.append(new)
            elif new:
                self._outcomes[record.ref] = new
        additions = Additions(known, self._checks, updates.wanted, new_records, self._options.near)
        for one in new_records:
            self._outcomes[one.record.ref] = additions.outcome(one)
        self._post_of |= additions.same_as
        self._note_damage(sheets.damaged)
        for (path, site), rows in self._foreign.items():
            self._note_other_site(path, site, rows)
        return additions

    def _link_translations(self, records: list[PackRecord], links: Links) -> None:
        linker = TranslationLinker(self._known, self._checks, self._moved)
        for record in records:
            rows = record.pack.translations
            row = rows.get(record.ref.removeprefix(record.pack.path)) if rows else None
            if row and (link := linker.link(record, row)):
                links[record] = link

    def _checked(self, record: PackRecord) -> NewRecord | SetAside | None:
        row = record.row
        if record.question is None:
            if row and row.post_id and not row.problem:
                return SetAside(record.ref, "reject", f"the site has no post {row.post_id} to edit")
            return None
        is_draft = not self._options.publish or (row is not None and status_in(row) == "draft")
        status = "draft" if is_draft else "publish"
        named = record.question.subjects
        slugs, problems = self.subjects.slugs_for(sorted(named), named if record.translates else ())
        fields = fields_of(record.question, status, record.source, slugs)
        problems += self._checks.problems(fields)
        problems += [row.problem] if row and row.problem else []
        if problems:
            return rejected(record.ref, fields, problems)
        return self.labels.hold(record, fields) or NewRecord(record, record.question, fields)

    def _publishing(self, additions: Additions) -> dict[str, WantedQuestion]:
        """By ref, what `--publish` makes of the records that lead to qwsync's unedited drafts."""
        known = self._known
        publishing: dict[str, WantedQuestion] = {}
        edits = (one for one in self._outcomes.values() if isinstance(one, WantedQuestion))
        live = {one.post_id for one in edits if one.fields.status == "publish"}
        live.update(post.id for post in known.bench.published)
        # Several records can lead to one draft. The one that updates it has to publish it too.
        records = sorted(self._post_of, key=lambda one: self._action(one.ref) == "skip")
        seen: set[int] = set()
        for record in records:
            post, outcome = known.posts[self._post_of[record]], self._outcomes[record.ref]
            is_first = post.id not in seen
            seen.add(post.id)
            is_held = self._action(record.ref) in ("review", "reject") or _asks_for_draft(record)
            if not is_first or is_held or not known.is_own_draft(post):
                continue
            copies = map(parse_ref, additions.neighbours.group(str(post.id)))
            if any(isinstance(ref, PostRef) and ref.id in live for ref in copies):
                continue
            if isinstance(outcome, SetAside):
                reason = f"post {post.id} is an unedited draft that qwsync created"
                outcome = WantedQuestion(record.ref, reason, known.fields(post), post.id)
            else:
                outcome = replace(outcome, reason=f"{outcome.reason}, and publishes it")
            if outcome.fields.status == "draft":
                live.add(post.id)
                published = replace(outcome.fields, status="publish")
                publishing[record.ref] = replace(
                    outcome, fields=published, needs=(NeverPublished(),)
                )
        return publishing

    def _action(self, ref: str) -> str:
        outcome = self._outcomes[ref]
        return outcome.action if isinstance(outcome, SetAside) else "write"

    def _keep_what_fills_gaps(self, publishing: dict[str, WantedQuestion]) -> None:
        """Turn every other write into a skip, and note what subjects still lack."""
        bench, plugin, request = self._known.bench, self._checks.plugin, self._options.request
        offers = []
        for outcome in [one for one in self._outcomes.values() if isinstance(one, WantedQuestion)]:
            if outcome.post_id is None:
                offers.append(outcome)
            else:
                reason = "an update, which --fill-gaps leaves for a full plan"
                self._outcomes[outcome.ref] = SetAside(outcome.ref, "skip", reason)
                publishing.pop(outcome.ref, None)
        drafts = list(publishing.values())
        # Drafts from an earlier plan count as supplied, or planning twice would fill a gap twice.
        supplied, offers = ([], drafts + offers) if self._options.publish else (drafts, offers)
        subjects = {slug: WantedSubject(new) for slug, new in self.subjects.new.items()}
        start = simulate(bench, changes_for(bench, Wanted([*supplied], subjects)), plugin)
        standings = measure_stock(start, request, plugin, Results())
        shortfalls = {one.slug: one.shortfall for one in standings}
        filling = fill_gaps(
            [one.fields for one in offers], shortfalls, start.subjects, request, plugin
        )
        for position, offer in enumerate(offers):
            if position not in filling.chosen:
                publishing.pop(offer.ref, None)
                reason = "not needed to make a subject playable"
                self._outcomes[offer.ref] = SetAside(offer.ref, "skip", reason)
        self.lacking = filling.lacking

    def _outcome(self, pack: Pack, entry: Question | LeftOut) -> Outcome:
        if pack.copy_of is not None:
            return SetAside(FileRef(entry.ref), "skip", f"the file is a copy of {pack.copy_of}")
        if isinstance(entry, LeftOut) and entry.ref not in self._outcomes:
            return SetAside(FileRef(entry.ref), "reject", f"{entry.kind}: {entry.reason}")
        return self._outcomes[entry.ref]

    def _with_new_subjects(self, outcomes: list[Outcome]) -> Wanted:
        written = (one for one in outcomes if isinstance(one, WantedQuestion))
        used = {slug for one in written for slug in one.fields.subjects}
        new = {slug: WantedSubject(one) for slug, one in self.subjects.new.items() if slug in used}
        return Wanted(outcomes, new)

    def _note_damage(self, records: list[PackRecord]) -> None:
        if refs := [record.ref for record in records]:
            message = (
                f"A spreadsheet has damaged {counted(len(refs), 'row')} ({listed(refs, 3)}). "
                "That is not taken for an edit."
            )
            self.findings.append(rules.SPREADSHEET_DAMAGE.finding(message, refs))

    def _note_other_site(self, path: str, site: str, records: list[PackRecord]) -> None:
        known = self._known
        differing: list[str] = []
        for record in records:
            post = known.posts.get(self._post_of.get(record, 0))
            if not (record.question and post and self._action(record.ref) == "skip"):
                continue
            if names := changed_fields(fields_of(record.question), known.fields(post), CONTENT):
                differing.append(record.ref)
                reason = f"from another site, so {known.described(post)} keeps its {listed(names)}"
                self._outcomes[record.ref] = SetAside(record.ref, "skip", reason)
        here = known.bench.origin.home_url or "this site"
        left = f", and {counted(len(differing), 'row differs', 'rows differ')} from it" * bool(
            differing
        )
        message = (
            f"{path} was exported from {site}, not from {here}. It edits nothing on this "
            f"site{left}. To bring that site's questions here, use `qwsync plan --from`. If the "
            f"site has moved, add to qwsync.toml under [moved]: {moved_line(site, here)}"
        )
        severity: Severity = "error" if differing else "warning"
        refs = differing or [path]
        self.findings.append(rules.TABLE_FROM_ANOTHER_SITE.finding(message, refs, severity))


def _ungarbled(question: Question) -> Question:
    stem, explanation = question.stem, question.explanation
    return replace(
        question,
        stem=without_mojibake(stem),
        choices=tuple(map(without_mojibake, question.choices)),
        explanation=explanation and without_mojibake(explanation),
    )


def _asks_for_draft(record: PackRecord) -> bool:
    """Whether it is a row that an editor added to a table, with `draft` as its status."""
    row = record.row
    return row is not None and row.post_id is None and status_in(row) == "draft"


def moved_line(old: str, new: str) -> str:
    """For `[moved]` in qwsync.toml. A JSON string is a TOML string too."""
    return " = ".join(json.dumps(url, ensure_ascii=False) for url in (old, new))


def rejections(outcomes: list[Outcome], told: Iterable[Finding]) -> list[Finding]:
    """`told` are the findings of reading, which name the records that could not be read."""
    unread = {ref for finding in told for ref in finding.refs}
    refs_by_reason = defaultdict(list)
    for one in set_aside(outcomes, "reject"):
        if one.record or one.ref not in unread:
            refs_by_reason[one.reason].append(one.ref)
    return [
        rules.RECORD_REJECTED.finding(
            f"{counted(len(refs), 'record')} ({listed(refs, 2)}): {why}.", refs
        )
        for why, refs in refs_by_reason.items()
    ]


def set_aside(outcomes: list[Outcome], action: str) -> list[SetAside]:
    return [one for one in outcomes if isinstance(one, SetAside) and one.action == action]


def _asks(held: SetAside) -> str:
    return f" It asks “{excerpt(held.record.stem, 160)}”" if held.record else ""


def find_left_out(
    library: Library, bench: Bench, config: Config, decisions: Decisions, near: bool
) -> list[Finding]:
    """For an audit: what a plan of these files would reject or hold, all as errors."""
    packs = packs_of(library)
    options = ImportOptions(config.request(None, None, "prog", "mixed"), near=near)
    planner = ImportPlanner(packs, bench, options, config, decisions)
    outcomes = planner.wanted.questions
    errors = (finding for finding in packs.findings if finding.severity == "error")
    held = [
        rules.RECORD_HELD.finding(f"{one.ref}: {one.reason}.{_asks(one)}", [one.ref], "error")
        for one in set_aside(outcomes, "review")
    ]
    return [*rejections(outcomes, errors), *held, *planner.findings]
