"""The planner for a folder and for another site: from each question's sides to what is wanted."""

from collections.abc import Iterable
from dataclasses import replace

from qwsync.core.fields import FIELDS, Fields, changed_fields, question_of
from qwsync.core.merge import base_of
from qwsync.core.question import FileRef
from qwsync.core.rules.plans import RECORD_HELD
from qwsync.core.rules.sync import SITE_AHEAD
from qwsync.core.words import counted, excerpt, listed
from qwsync.plan.additions import Additions, NewRecord
from qwsync.plan.changes import SetAside
from qwsync.plan.checks import Checks, Storage, rejected
from qwsync.plan.conflicts import Referee, conflict_key, conflicts_in_words
from qwsync.plan.imports import rejections, set_aside
from qwsync.plan.labels import RecordLabels
from qwsync.plan.likeness import ImportKey
from qwsync.plan.links import KnownPosts, PackRecord, PostLink
from qwsync.plan.packs import Pack
from qwsync.plan.report import PlanMaker, PlanReport, screen_new_questions
from qwsync.plan.subjects import name_problem
from qwsync.plan.updates import Updates
from qwsync.plan.wanted import Outcome, Wanted, WantedQuestion, WantedSubject
from qwsync.sync.clone import is_from_folder
from qwsync.sync.sides import Settled, Sides, is_live, settle
from qwsync.sync.trees import MergedTree, ancestors, refuse_impossible

_VERDICTS = ("import", "skip")


class SyncPlanner:
    """The merged question passes the same checks as a pack's record."""

    def __init__(
        self, maker: PlanMaker, known: KnownPosts, referee: Referee, subjects: MergedTree, via: str
    ) -> None:
        """`via` is that of the changes to subjects."""
        self._maker, self._known, self._referee = maker, known, referee
        self._subjects, self._via = subjects, via
        self._is_folder = is_from_folder(via)
        self._our_name = "file" if self._is_folder else "source"
        self._checks = Checks(maker.config.plugin, Storage(maker.bench), maker.decisions)
        self._updates = Updates(known, self._checks, None)
        self._pack = Pack("", maker.output, [])
        self._refused = self._unstorable_subjects()
        self._outcomes: dict[str, Outcome] = {}  # by ref
        self._new: list[NewRecord] = []
        self._ahead: list[str] = []
        self._has_conflicts = False

    def _unstorable_subjects(self) -> dict[str, str]:
        subjects, refused = self._subjects, {}
        for key in subjects.changed:
            new, old = subjects.tree.get(key), subjects.theirs.get(key)
            is_named = new and not (old and (old.slug, old.name) == (new.slug, new.name))
            if new and is_named and (problem := name_problem(new, self._checks.storage)):
                refused[key] = problem
        for key in subjects.changed:
            if lost := refused.keys() & ancestors(key, subjects.tree) - subjects.theirs.keys():
                refused.setdefault(key, f"its ancestor {min(lost)} can't be created")
        for key in refused:
            subjects.keep_theirs(key)
        return refused

    def set_aside(self, entry: SetAside) -> None:
        self._outcomes[entry.ref] = entry

    def take(self, sides: Sides) -> None:
        settled = settle(sides, self._referee)
        if settled.conflicts:
            self._has_conflicts = True
            return self.set_aside(self._conflict(sides, settled))
        theirs = sides.theirs if is_live(sides.theirs) else None
        if settled.fields == theirs:
            return self._skip(sides, theirs)
        wanted = settled.fields or (theirs and replace(theirs, status="trash"))
        assert wanted
        record = PackRecord(self._pack, FileRef(sides.ref), None, None, via=sides.via)
        if problems := self._problems(sides, wanted):
            return self.set_aside(rejected(sides.ref, wanted, problems))
        if sides.post_id is None or sides.theirs is None:
            return self._create(sides, record, wanted)
        link = PostLink(
            self._known.posts[sides.post_id], wanted, base_of(sides.theirs), list(FIELDS)
        )
        outcome = replace(self._updates.outcome(record, link), ref=sides.ref)
        if isinstance(outcome, WantedQuestion) and sides.ours is None:
            stem = excerpt(wanted.stem, 60)
            outcome.reason = f"its {self._our_name} is deleted, so “{stem}” goes to the trash"
        elif isinstance(outcome, WantedQuestion) and sides.ours and sides.ours != wanted:
            outcome.reason += f", and keeps the site's {listed(changed_fields(sides.ours, wanted))}"
        self._outcomes[sides.ref] = outcome
        return None

    def _skip(self, sides: Sides, theirs: Fields | None) -> None:
        ours, post = (
            sides.ours if is_live(sides.ours) else None,
            self._known.posts.get(sides.post_id or 0),
        )
        name = self._known.described(post) if post else "its post"
        if ours == theirs:
            why = f"already on the bench as {name}" if ours else "in the trash"
        else:
            self._ahead.append(sides.ref)
            change = "deleted" if not theirs else "edited" if ours else "added"
            why = f"the site is ahead: {name} was {change} there"
        if sides.ours or theirs:
            self.set_aside(SetAside(sides.ref, "skip", why))

    def _conflict(self, sides: Sides, settled: Settled) -> SetAside:
        post = self._known.posts.get(sides.post_id or 0)
        name = self._known.described(post) if post else "a deleted post"
        name += sides.doubt and f", {sides.doubt}"
        reason = f"conflict with {name}: {conflicts_in_words(settled.conflicts, self._our_name)}"
        other = self._known.counterpart(post) if post else None
        return SetAside(
            sides.ref, "review", reason, settled.fields, other, settled.verdict_key, _VERDICTS
        )

    def _problems(self, sides: Sides, wanted: Fields) -> list[str]:
        problems, theirs = list(sides.problems), sides.theirs
        trees = self._subjects.tree, self._subjects.theirs
        unknown = [slug for slug in wanted.subjects if not any(slug in tree for tree in trees)]
        if unknown and not problems:
            problems.append(f"the site will have no subject {listed(unknown)}")
        statuses = FIELDS["status"].values
        if wanted.status not in (*statuses, theirs and theirs.status):
            problems.append(
                f"the status “{excerpt(wanted.status)}” is not one of {listed(statuses)}"
            )
        return problems

    def _create(self, sides: Sides, record: PackRecord, wanted: Fields) -> None:
        if problems := self._checks.problems(wanted):
            self.set_aside(rejected(sides.ref, wanted, problems))
            return
        record.question, record.key = question_of(sides.ref, wanted), ImportKey.parse(sides.key)
        is_wanted_back = sides.base is not None or self._referee.prefer == "ours"
        # A folder's new file may be a mere copy, but a source's post is a question of its own.
        stood_apart = sides.base is not None or (is_wanted_back and not self._is_folder)
        self._new.append(NewRecord(record, record.question, wanted, is_wanted_back, stood_apart))
        self.set_aside(SetAside(sides.ref, "skip", ""))  # holds its place in the order

    def report(
        self, command: str, ahead_advice: str, *, only_needed_subjects: bool = False
    ) -> PlanReport:
        if new := self._rightly_labelled() if self._new and self._is_folder else self._new:
            additions = Additions(self._known, self._checks, self._updates.wanted, new, True)
            self._outcomes |= {one.record.ref: additions.outcome(one) for one in new}
        outcomes, results = list(self._outcomes.values()), self._maker.results
        written = [one for one in outcomes if isinstance(one, WantedQuestion)]
        if only_needed_subjects:
            self._keep_needed_subjects(written)
        subjects = self._wanted_subjects(written)
        outcomes += self._subjects_set_aside()
        results.findings += rejections(outcomes, results.findings)
        if held := [one.ref for one in set_aside(outcomes, "review")]:
            message = f"{counted(len(held), 'record waits', 'records wait')} for a verdict."
            if self._has_conflicts or self._subjects.conflicts:
                ours = "files" if self._is_folder else "source"
                message += f" `--prefer {ours}` or `--prefer site` settles every conflict."
            results.findings.append(RECORD_HELD.finding(message, held))
        results.measure("plan.site_ahead", len(self._ahead))
        if self._ahead:
            message = (
                f"The site is ahead on {counted(len(self._ahead), 'question')}. {ahead_advice}"
            )
            results.findings.append(SITE_AHEAD.finding(message, self._ahead))
        contrasts = screen_new_questions(outcomes, self._maker)
        return self._maker.report(command, Wanted(outcomes, subjects), contrasts=contrasts)

    def _rightly_labelled(self) -> list[NewRecord]:
        """The new questions, less those that are held because their text is in another language."""
        records = [one.record for one in self._new]
        in_use = (post.lang for post in self._maker.bench.scanned)
        labels = RecordLabels(records, in_use, self._checks)
        labels.check(records)
        held = {one.record.ref: labels.hold(one.record, one.fields) for one in self._new}
        self._outcomes |= {ref: entry for ref, entry in held.items() if entry}
        self._maker.results.findings += labels.findings()
        return [one for one in self._new if not held[one.record.ref]]

    def _keep_needed_subjects(self, written: Iterable[WantedQuestion]) -> None:
        subjects = self._subjects
        used = {slug for one in written for slug in one.fields.subjects}
        needed = used.union(*(ancestors(slug, subjects.tree) for slug in used))
        for key in subjects.changed:
            if key in subjects.theirs or key not in needed:
                subjects.keep_theirs(key)
        subjects.conflicts, self._refused = {}, {}

    def _wanted_subjects(self, written: list[WantedQuestion]) -> dict[str, WantedSubject]:
        subjects, bench, edited = (
            self._subjects,
            self._maker.bench,
            {one.post_id for one in written},
        )
        staying = (post for post in self._known.posts.values() if post.id not in edited)
        in_use = {
            bench.slug_by_id[n] for p in staying if p.status != "trash" for n in p.subject_ids
        }
        in_use.update(
            slug for one in written if is_live(one.fields) for slug in one.fields.subjects
        )
        self._refused |= refuse_impossible(subjects, in_use)
        wanted = {}
        for key in subjects.changed:
            new = subjects.tree.get(key)
            reason = (
                "deleted here" if not new else "edited here" if key in subjects.theirs else "new"
            )
            wanted[key] = WantedSubject(new, reason, self._via)
        return wanted

    def _subjects_set_aside(self) -> Iterable[SetAside]:
        for key, why in self._refused.items():
            yield SetAside(FileRef(f"subject:{key}"), "reject", why)
        for key, conflicts in self._subjects.conflicts.items():
            reason = (
                f"conflict with the site's subject: {conflicts_in_words(conflicts, self._our_name)}"
            )
            ref, verdict = FileRef(f"subject:{key}"), conflict_key(key, conflicts)
            yield SetAside(ref, "review", reason, verdict_key=verdict, verdicts=_VERDICTS)
