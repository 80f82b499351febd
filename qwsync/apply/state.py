"""One reading of a site, as the plan at hand sees it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from qwsync.apply.journal import JournalEntry
from qwsync.audit.index import find_drift
from qwsync.bench.assemble import assemble
from qwsync.bench.live import selections_for
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, META_KEYS
from qwsync.bench.wpcli import read_wpcli
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Details, Post
from qwsync.core.errors import QwsyncError
from qwsync.core.fields import Fields, post_fields
from qwsync.core.marks import import_mark
from qwsync.core.rules import bench as drift_rules
from qwsync.core.rules.live import NO_SNAPSHOT
from qwsync.core.validator import violations
from qwsync.match.keys import text_key
from qwsync.plan.changes import CreateQuestion, CreateSubject, DeleteSubject, EditQuestion, Plan
from qwsync.plan.history import FROM_MARKS, SiteHistory, is_present
from qwsync.plan.likeness import identity_of
from qwsync.wordpress.runner import php_source

Command = Literal["apply", "rollback"]

_DRIFT_IN_WORDS = {
    drift_rules.PUBLISHED_NOT_INDEXED: "it is published, but not in the plugin's index",
    drift_rules.INDEXED_NOT_PUBLISHED: "it is not published, but still in the plugin's index",
    drift_rules.FIELD_MISMATCH: "its row in the plugin's index is stale",
    drift_rules.SUBJECT_MISMATCH: "its subject rows differ from its subjects",
    drift_rules.ORPHAN_SUBJECT_ROWS: "it has subject rows, but no row in the plugin's index",
}


class SiteState:
    """The bench and its history, with what lets PHP tell that they have not changed since."""

    def __init__(self, source: BenchSettings, config: Config) -> None:
        selections = selections_for(True, None, config.plugin.columns)
        rows = read_wpcli(source, config, None, selections, php_source("state", __package__))
        self._rows = rows
        if not rows.extra:
            raise QwsyncError(
                f"This WordPress does not serve the tables with the prefix {rows.origin.prefix}, "
                "so it can't write to them. Nothing was written."
            )
        self.plugin = config.plugin
        self.bench = assemble(rows, config.plugin)
        self.details = self.bench.details or Details()
        self.history = SiteHistory(self.bench)
        self.posts = {post.id: post for post in self.bench.posts}
        self.subjects = {subject.id: subject for subject in self.bench.subjects}
        self.difficulties = {one.slug for one in rows.terms if one.taxonomy == DIFFICULTY_TAXONOMY}
        self.undo_marks = {mark for mark in self.details.undo_marks if mark[0] in self.posts}
        self.marked_posts = {post_id for post_id, _ in self.undo_marks}
        # What php/state.php adds to a reading.
        self.checksum: int = rows.extra["checksum"]
        self.has_transactions: bool = rows.extra["termmeta_has_transactions"] and all(
            finding.rule != NO_SNAPSHOT.id for finding in rows.origin.findings
        )
        self.has_trash: bool = rows.extra["has_trash"]
        self.subject_creators: dict[int, str] = dict(rows.extra["creators"])  # term ID: plan id

    @cached_property
    def imported(self) -> dict[str, list[Post]]:
        """By import key, the posts that any plan created."""
        by_key = defaultdict(list)
        for post in self.bench.posts:
            if mark := import_mark(post.guid):
                by_key[mark.key].append(post)
        return dict(by_key)

    def copies_of(self, fields: Fields) -> list[Post]:
        """The posts of any status that ask the same question."""
        posts = self._by_stem.get(text_key(fields.stem))
        if not posts:
            return []
        identity = identity_of(fields)
        return [one for one in posts if identity.matches(identity_of(post_fields(self.bench, one)))]

    def index_fault(self, post: Post) -> str:
        """What is wrong with a post's index and subject rows, if anything."""
        if post.id in self.drift:
            return self.drift[post.id]
        if post.id in self._indexed_as_invalid and not violations(post, self.plugin):
            return "the plugin has indexed it as invalid, so no quiz will use it"
        return ""

    def row_hash(self, post: Post) -> str:
        """Of the stored rows, so that `qwsync_require_unchanged` need not decode them."""
        values = self._stored_texts[post.id] + [column.get(post.id, "") for column in self._meta]
        values += map(str, sorted(self._links[post.id]))
        return hashlib.sha256(b"\xff".join(value.encode() for value in values)).hexdigest()

    @cached_property
    def drift(self) -> dict[int, str]:
        assert self.bench.tables
        found = find_drift(self.bench, self.bench.tables)
        worst_last = reversed(_DRIFT_IN_WORDS.items())
        return {post_id: words for rule, words in worst_last for post_id in found[rule]}

    @cached_property
    def filed_under(self) -> dict[int, list[Post]]:
        """By term ID, the questions of every status but auto-draft."""
        by_term = defaultdict(list)
        for post in self.bench.posts:
            for term_id in post.subject_ids if post.status != "auto-draft" else ():
                by_term[term_id].append(post)
        return by_term

    @cached_property
    def _by_stem(self) -> dict[str, list[Post]]:
        by_stem = defaultdict(list)
        for post in filter(is_present, self.bench.posts):
            by_stem[text_key(post.stem)].append(post)
        return by_stem

    @cached_property
    def _indexed_as_invalid(self) -> set[int]:
        assert self.bench.tables
        return {row.question_id for row in self.bench.tables.index if not row.valid}

    @cached_property
    def _stored_texts(self) -> dict[int, list[str]]:
        return {
            row.id: [row.status, row.title, row.content, row.guid] for row in self._rows.questions
        }

    @cached_property
    def _meta(self) -> list[dict[int, str]]:
        return [self._rows.meta.first_values(key) for key in META_KEYS]

    @cached_property
    def _links(self) -> dict[int, list[int]]:
        links = defaultdict(list)
        for post_id, term_taxonomy_id in self._rows.links:
            links[post_id].append(term_taxonomy_id)
        return links


class PlanOnSite:
    """Ties a plan to a site: its events, its posts, and the term behind each of its slugs."""

    def __init__(
        self, plan: Plan, site: SiteState, command: Command, last_run: JournalEntry | None
    ) -> None:
        self.plan, self.site, self.command, self.last_run = plan, site, command, last_run
        self.events = {} if plan.command == FROM_MARKS else site.history.events(plan.id)
        self.edits = {one.post_id: one for one in plan.changes if isinstance(one, EditQuestion)}
        self.slugs = {slug for change in plan.changes for slug in change.slugs if slug}
        self.deleted_slugs = {one.slug for one in plan.changes if isinstance(one, DeleteSubject)}
        self.term_ids = self._find_terms()
        # A slug that the plan uses for one term may by now belong to another.
        self.slug_of = {
            term_id: f"{slug} (term {term_id})" if slug in self.term_ids else slug
            for term_id, slug in site.bench.slug_by_id.items()
        } | {term_id: slug for slug, term_id in self.term_ids.items()}

    def state_of(self, position: int) -> str | None:
        event = self.events.get(position)
        return event.state if event else None

    def fields(self, post: Post) -> Fields:
        """With the subjects under the plan's slugs."""
        slugs = sorted(self.slug_of[term_id] for term_id in post.subject_ids)
        return replace(post_fields(self.site.bench, post), subjects=tuple(slugs))

    def has_subject(self, slug: str) -> bool:
        return self.term_ids.get(slug) in self.site.subjects

    def created(self, post: Post) -> bool:
        mark = import_mark(post.guid)
        return mark is not None and mark.plan_id == self.plan.id

    @cached_property
    def has_marks(self) -> bool:
        """Whether the plan has left a mark on a post or a subject, as version 1 did too."""
        plan_ids = {plan_id for _, plan_id in self.site.undo_marks}
        plan_ids.update(self.site.subject_creators.values())
        return self.plan.id in plan_ids or any(map(self.created, self.site.bench.posts))

    def _find_terms(self) -> dict[str, int]:
        """New subjects go by slug, and so do all those of a plan that has no term IDs."""
        header = self.site.history.header(self.plan.id)
        known = (header.plan.term_ids if header else {}) | self.site.history.term_ids(self.plan)
        new = {one.slug for one in self.plan.changes if isinstance(one, CreateSubject)}
        for subject in self.site.bench.subjects:
            was_made_again = (
                subject.slug in new and known.get(subject.slug) not in self.site.subjects
            )
            if was_made_again or (subject.slug in self.slugs and subject.slug not in known):
                known[subject.slug] = subject.id
        if lost := self.slugs - known.keys():
            known |= self._renamed(lost, set(known.values()))
        return known

    def _renamed(self, lost: set[str], taken: set[int]) -> dict[str, int]:
        """Version 1 kept only slugs. A renamed subject is the one that its questions share."""
        filed: Counter[str] = Counter()
        votes: Counter[tuple[str, int]] = Counter()
        for post, fields in self._written_posts():
            for slug in lost.intersection(fields.subjects):
                filed[slug] += 1
                votes.update((slug, term_id) for term_id in post.subject_ids)
        found: dict[str, int] = {}
        for (slug, term_id), count in votes.most_common():
            if 2 * count > filed[slug] and slug not in found and term_id not in taken:
                found[slug] = term_id
                taken.add(term_id)
        return found

    def _written_posts(self) -> Iterator[tuple[Post, Fields]]:
        for change in self.plan.question_changes:
            if isinstance(change, CreateQuestion):
                posts = filter(self.created, self.site.imported.get(change.key, ()))
                yield from ((post, change.after) for post in posts)
            elif (change.post_id, self.plan.id) in self.site.undo_marks:
                yield self.site.posts[change.post_id], change.after
