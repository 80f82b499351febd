"""Another site as the source of a plan: the two sides and the base of each question and subject."""

from collections.abc import Iterator

from qwsync.core.bench import Bench, Details
from qwsync.core.merge import Base, base_of
from qwsync.core.question import FileRef, PostRef
from qwsync.plan.likeness import short_hash
from qwsync.plan.links import KnownPosts
from qwsync.plan.wanted import subject_tree
from qwsync.sync.identity import Version, versions_of
from qwsync.sync.sides import Sides, base_after, is_live, with_slugs
from qwsync.sync.sites import Selection, pair_posts, renamed_subjects
from qwsync.sync.trees import Tree, after_change, rekeyed

SOURCE = "source"  # names its posts: source:357


class SourceSite:
    def __init__(self, source: Bench, known: KnownPosts, base: Bench | None) -> None:
        self._source, self._known, self._base, bench = source, known, base, known.bench
        self._ours, self._theirs = versions_of(source), versions_of(bench)
        self._base_of: dict[Version, Version] = {}  # for a post of either site
        self._base_slugs: dict[str, str] = {}
        self._pairs: dict[Version, Version] = {}
        self._slugs: dict[str, str] = {}
        olds = versions_of(base) if base else []
        if base:
            self._link_through(base, olds)
        paired = set(self._pairs.values())
        ours = [one for one in self._ours if one not in self._pairs]
        rest = pair_posts(source, bench, ours, [one for one in self._theirs if one not in paired])
        self._pairs |= rest.by_text().pairs
        self._slugs = renamed_subjects(source, bench, self._pairs) | self._slugs
        # Changes that were planned against this very base move it on.
        stamp = short_hash([one.fields.digest for one in olds]) if base else ""
        self.via = f"from {source.origin.home_url} {stamp}".rstrip()

    def _link_through(self, base: Bench, olds: list[Version]) -> None:
        links, slugs = [], []
        for site, versions in ((self._source, self._ours), (self._known.bench, self._theirs)):
            pairing = pair_posts(base, site, olds, versions)
            is_ancestor = any(old.post_id == new.post_id for old, new in pairing.pairs.items())
            links.append(pairing.by_text().pairs)
            slugs.append(renamed_subjects(base, site, links[-1], is_ancestor=is_ancestor))
            self._base_of |= {new: old for old, new in links[-1].items()}
        for one in (*self._ours, *self._theirs):
            one.is_new = one not in self._base_of
        self._pairs = {new: links[1][old] for old, new in links[0].items() if old in links[1]}
        self._base_slugs, on_bench = slugs[1], set(self._known.bench.slug_by_id.values())
        for old in base.slug_by_id.values():
            ours, theirs = (one.get(old, old) for one in slugs)
            if ours != theirs and ours not in on_bench:
                self._slugs[ours] = theirs

    def trees(self) -> tuple[Tree, Tree, Tree]:
        """The base, ours and theirs. With no base, a subject that only one side has is new."""
        bench = self._known.bench
        ours, theirs = rekeyed(subject_tree(self._source), self._slugs), subject_tree(bench)
        if self._base is None:
            return {}, ours, theirs
        base = rekeyed(subject_tree(self._base), self._base_slugs)
        for _, term_id, change in self._known.history.subject_changes():
            if change.via == self.via:
                after_change(base, bench.slug_by_id.get(term_id, change.slug), change)
        # An export of one post type lacks the subjects that no question has.
        return base, ours if self._source.origin.has_all_types else base | ours, theirs

    def sides(self, selection: Selection | None) -> Iterator[Sides]:
        """A selection applies to the source's questions, and to those only the bench has."""
        for one in self._ours:
            if selection is None or one.post_id in selection[0]:
                yield self._sides(one, self._pairs.get(one))
        paired = {other: one for one, other in self._pairs.items()}
        for other in self._theirs if self._base else ():
            if other not in paired and (selection is None or other.post_id in selection[1]):
                yield self._sides(None, other)

    def _sides(self, one: Version | None, other: Version | None) -> Sides:
        ours = with_slugs(one.fields, self._slugs) if one and is_live(one.fields) else None
        theirs = other.fields if other else None
        if self._base:
            base = self._advanced_base(one, other)
        elif one and other and ours and theirs and self._is_edited_last(one, other):
            base = base_of(theirs)
        else:
            base = {} if ours and theirs else None
        return Sides(
            ref=FileRef(f"{SOURCE}:{one.post_id}")
            if one
            else PostRef(other.post_id if other else 0),
            ours=ours,
            theirs=theirs,
            base=base,
            post_id=other.post_id if other else None,
            key=one.key if one and not other else "",
            via=self.via,
            doubt="which may be newer" if not self._base and is_live(theirs) else "",
        )

    def _advanced_base(self, one: Version | None, other: Version | None) -> Base | None:
        old = next(
            (self._base_of[new] for new in (one, other) if new and new in self._base_of), None
        )
        base: Base | None = base_of(with_slugs(old.fields, self._base_slugs)) if old else None
        history = self._known.history
        deleted = history.deleted.get(one.key) if one and not other else None
        post_id = other.post_id if other else deleted.post_id if deleted else 0
        for _, change in history.changes_to(post_id):
            if change.via == self.via:
                base = base_after(base, change)
        return base

    def _is_edited_last(self, one: Version, other: Version) -> bool:
        """Whether the source saved its post later. An edit of meta alone moves neither date."""
        ours = (self._source.details or Details()).dates.get(one.post_id)
        theirs = (self._known.bench.details or Details()).dates.get(other.post_id)
        if not (ours and theirs and ours.modified and theirs.modified):
            return False
        if min(ours.modified_gmt, theirs.modified_gmt) > "1":  # a new draft has zeros
            return ours.modified_gmt > theirs.modified_gmt
        return ours.modified > theirs.modified
