"""One reading of the site, with what lets the far side tell that it still holds."""

import hashlib
from collections import defaultdict
from functools import cached_property

from qwsync.audit.index import find_drift
from qwsync.bench.assemble import assemble
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, META_KEYS, PostRow, SiteRows
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Post
from qwsync.core.fields import post_digest
from qwsync.core.marks import import_mark
from qwsync.core.rules import bench as drift_rules
from qwsync.core.rules.live import NO_SNAPSHOT
from qwsync.core.validator import violations
from qwsync.plan.model import State

_DRIFT_IN_WORDS = {
    drift_rules.PUBLISHED_NOT_INDEXED: "it is published, but not in the plugin's index",
    drift_rules.INDEXED_NOT_PUBLISHED: "it is not published, but still in the plugin's index",
    drift_rules.FIELD_MISMATCH: "its row in the plugin's index is stale",
    drift_rules.SUBJECT_MISMATCH: "its subject rows differ from its subjects",
    drift_rules.ORPHAN_SUBJECT_ROWS: "it has subject rows, but no row in the plugin's index",
}


class Reading:
    def __init__(self, rows: SiteRows, plugin: Plugin) -> None:
        self.bench = assemble(rows, plugin)
        self.plugin = plugin
        self.posts = {post.id: post for post in self.bench.posts}
        self._rows = rows

    @cached_property
    def has_transactions(self) -> bool:
        """Without them, a killed run can leave a question between two states."""
        return all(finding.rule != NO_SNAPSHOT.id for finding in self.bench.origin.findings)

    @cached_property
    def difficulties(self) -> set[str]:
        return {term.slug for term in self._rows.terms if term.taxonomy == DIFFICULTY_TAXONOMY}

    def imported_as(self, key: str | None) -> list[Post]:
        """The posts that any plan created under an import key."""
        return self._by_key.get(key or "", [])

    def is_in(self, state: State, post: Post) -> bool:
        return post.status == state.status and post_digest(self.bench, post) == state.digest

    def index_fault(self, post: Post) -> str:
        """What is wrong with a post's index and subject rows, if anything."""
        if post.id in self._drift:
            return self._drift[post.id]
        if post.id in self._indexed_as_invalid and not violations(post, self.plugin):
            return "the plugin has indexed it as invalid, so no quiz will use it"
        return ""

    @property
    def census(self) -> str:
        """Equal to `qwsync_census` in php/checks.php until a question appears or disappears."""
        ids = [post.id for post in self.bench.posts if post.status != "auto-draft"]
        return f"{len(ids)}:{sum(ids)}"

    def seal(self, post: Post) -> str:
        """A hash of the stored rows, which php/checks.php can repeat without decoding them."""
        row = self._post_rows[post.id]
        values = [row.status, row.title, row.content, row.guid]
        values += [column.get(post.id, "") for column in self._meta]
        values += map(str, sorted(self._links[post.id]))
        return hashlib.sha256(b"\xff".join(value.encode() for value in values)).hexdigest()

    @cached_property
    def _by_key(self) -> dict[str, list[Post]]:
        by_key = defaultdict(list)
        for post in self.bench.posts:
            if mark := import_mark(post.guid):
                by_key[mark.key].append(post)
        return by_key

    @cached_property
    def _drift(self) -> dict[int, str]:
        assert self.bench.tables
        found = find_drift(self.bench, self.bench.tables)
        worst_last = reversed(_DRIFT_IN_WORDS.items())
        return {post_id: words for rule, words in worst_last for post_id in found[rule]}

    @cached_property
    def _indexed_as_invalid(self) -> set[int]:
        assert self.bench.tables
        return {row.question_id for row in self.bench.tables.index if not row.valid}

    @cached_property
    def _post_rows(self) -> dict[int, PostRow]:
        return {row.id: row for row in self._rows.questions}

    @cached_property
    def _meta(self) -> list[dict[int, str]]:
        return [self._rows.meta.first_values(key) for key in META_KEYS]

    @cached_property
    def _links(self) -> dict[int, list[int]]:
        links = defaultdict(list)
        for post_id, term_taxonomy_id in self._rows.links:
            links[post_id].append(term_taxonomy_id)
        return links
