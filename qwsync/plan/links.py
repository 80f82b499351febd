"""Which post a record of a pack was imported as, and what the two last agreed on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from qwsync.core.bench import Bench, Post
from qwsync.core.fields import CONTENT, FIELDS, Fields, fields_of, post_digest, post_fields
from qwsync.core.marks import import_mark
from qwsync.core.merge import Base, advanced, base_from_digest, base_of
from qwsync.core.question import FileRef, Original, PostRef, Question
from qwsync.corpus.model import TableRow
from qwsync.decisions import Decisions
from qwsync.plan.changes import Counterpart, CreateQuestion, EditQuestion, SetAside
from qwsync.plan.history import SiteHistory, is_present
from qwsync.plan.likeness import (
    NO_ID,
    ImportKey,
    Kinship,
    has_new_answer,
    kinship,
    short_hash,
    stem_similarity,
)
from qwsync.plan.packs import Pack

VIA_PACK = "pack"
# An id that more posts share, such as a constant in an `id` column, identifies nothing.
MOST_CANDIDATES = 50
LIGHTLY_REWORDED = 75  # the similarity of two stems, of 100


@dataclass(slots=True, eq=False)
class PackRecord:
    pack: Pack
    ref: FileRef
    question: Question | None  # None for a row that only edits a post
    key: ImportKey | None
    row: TableRow | None = None  # in a table that was exported from this site
    via: str = VIA_PACK
    translates: Original | None = None

    @property
    def source(self) -> str:
        """What a created post gets as its source: the record's own, else its file's name."""
        own = self.question.source if self.question else None
        return own or self.pack.name


@dataclass(slots=True)
class PostLink:
    """A record as a version of a post: one side of a merge, with the base."""

    post: Post
    fields: Fields  # with the subjects as the record names them
    base: Base
    names: Sequence[str]  # the fields that the record speaks for
    problems: Sequence[str] = ()
    lost: str | None = None  # a character that a spreadsheet took from an edited cell


Links = dict[PackRecord, PostLink | SetAside]  # A record that is absent is a new question.


class KnownPosts:
    """A bench's questions, with what qwsync remembers of importing them."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.history = SiteHistory(bench)
        self.posts = {post.id: post for post in bench.posts if is_present(post)}
        self.key_of: dict[int, ImportKey] = {}
        self.by_id: dict[str, list[Post]] = defaultdict(list)
        self.by_content: dict[str, list[Post]] = defaultdict(list)
        for post in self.posts.values():
            if mark := import_mark(post.guid):
                key = self.key_of[post.id] = ImportKey.parse(mark.key)
                self.by_content[key.content].append(post)
                if key.named != NO_ID:
                    self.by_id[key.named].append(post)

    def fields(self, post: Post) -> Fields:
        return post_fields(self.bench, post)

    def counterpart(self, post: Post) -> Counterpart:
        return Counterpart(PostRef(post.id), self.fields(post))

    def creation(self, post: Post) -> tuple[str, CreateQuestion] | None:
        """The change that created a post, with its plan's id."""
        plan_id, first = next(iter(self.history.changes_to(post.id)), ("", None))
        if isinstance(first, CreateQuestion) and first.key == str(self.key_of.get(post.id)):
            return plan_id, first
        return None

    def edits(self, post: Post) -> list[tuple[str, EditQuestion]]:
        changes = self.history.changes_to(post.id)
        return [(plan_id, one) for plan_id, one in changes if isinstance(one, EditQuestion)]

    def imported_base(self, post: Post, *versions: Fields) -> Base:
        """The post as its own record last had it. `versions` help where only a digest is left."""
        edits, via = [edit for _, edit in self.edits(post)], VIA_PACK
        if created := self.creation(post):
            base, via = base_of(created[1].after, CONTENT), created[1].via
        elif post.written is None:
            return {}
        elif post.written.digest == post_digest(self.bench, post):
            base = base_of(self.fields(post), CONTENT)
        else:
            versions += (self.fields(post), *(edit.before for edit in edits[:3]))
            base = base_from_digest(post.written.digest, versions)
        for edit in edits:
            if edit.via == via:
                base = advanced(base, edit.before, edit.after)
        return base

    def is_unedited(self, post: Post) -> bool:
        base, now = self.imported_base(post), base_of(self.fields(post), CONTENT)
        return all(name in base and base[name] == value for name, value in now.items())

    def is_own_draft(self, post: Post) -> bool:
        """Whether qwsync created it, and nobody has edited, retitled or ever published it."""
        is_waiting = post.status == "draft" and not self.history.was_published(post)
        is_ours = post.id in self.key_of and post.title is None and post.written is not None
        return is_waiting and is_ours and self.is_unedited(post)

    def described(self, post: Post) -> str:
        if post.status == "draft" and self.history.was_published(post):
            return f"post {post.id} (moved back to draft on the site)"
        if post.status == "draft" and post.title is not None and post.id in self.key_of:
            return f"post {post.id} (a draft that was retitled on the site)"
        states = {"publish": "", "trash": " (in the trash)"}
        return f"post {post.id}{states.get(post.status, f' ({post.status})')}"

    def has_usual_choices(self, post: Post) -> bool:
        """Such as True and False, or the continents: they don't tell which question it is."""
        choices = self.bench.question(post).choices
        is_numbers = all(choice.isdigit() for choice in choices)
        return len(choices) < 3 or is_numbers or self._choice_sets[frozenset(choices)] > 1

    @cached_property
    def _choice_sets(self) -> Counter[frozenset[str]]:
        return Counter(frozenset(self.bench.question(post).choices) for post in self.posts.values())


def ask_which(
    record: PackRecord, link: PostLink, known: KnownPosts, decisions: Decisions
) -> PostLink | SetAside | None:
    """Holds a record that may be an edit of a post, or another question. None: it is another."""
    other = known.counterpart(link.post)
    key = short_hash("which", other.fields.stem, link.fields.stem, link.fields.answer)
    reason = f"may be an edit of {known.described(link.post)}, or another question"
    match decisions.verdict(key):
        case "same":
            return link
        case "keep both":
            return None
        case "skip":
            return SetAside(record.ref, "skip", f"{reason}; the verdict is skip")
    reason += ": `same` updates the post, and `keep both` adds a question"
    return SetAside(record.ref, "review", reason, link.fields, other, key, ("keep both", "same"))


@dataclass(slots=True)
class _Offer:
    record: PackRecord
    link: PostLink
    kinship: Kinship


class PackLinker:
    """An id only suggests a post. The texts, and the rest of the file, must bear it out.

    Each post gets at most one record: the earlier file's, and within a file the most alike.
    """

    def __init__(self, known: KnownPosts, decisions: Decisions, links: Links) -> None:
        self._known, self._decisions, self._links = known, decisions, links
        self._speakers = {
            link.post.id: record
            for record, link in links.items()
            if isinstance(link, PostLink) and link.names
        }
        self._keys: set[ImportKey | None] = set()

    def link(self, records: Sequence[PackRecord]) -> None:
        self._keys = {record.key for record in records}
        by_pack = defaultdict(list)
        for record in records:
            by_pack[record.pack].append(record)
        for of_pack in by_pack.values():
            self._link_by_id([offer for record in of_pack for offer in self._offers(record)])
            for record in of_pack:
                if record not in self._links:
                    self._link_by_content(record)

    def _offers(self, record: PackRecord) -> list[_Offer]:
        assert record.question and record.key
        posts = self._known.by_id.get(record.key.named, [])
        if not posts or len(posts) > MOST_CANDIDATES:
            return []
        fields, roles = fields_of(record.question), record.pack.roles
        names = [n for n in CONTENT if n in roles or FIELDS[n].texts(fields)]
        links = (
            PostLink(post, fields, self._known.imported_base(post, fields), names)
            for post in posts
            if not self._is_anothers(record.key, post)
        )
        return [_Offer(record, link, self._kinship(record, link)) for link in links]

    def _is_anothers(self, key: ImportKey, post: Post) -> bool:
        """Another record with this id asks exactly what the post asks. This one may be a question
        that was held when the post was made, so it must not overwrite it."""
        as_it_stands = ImportKey(ImportKey.of(self._known.bench.question(post)).content, key.named)
        return as_it_stands != key and as_it_stands in self._keys

    def _kinship(self, record: PackRecord, link: PostLink) -> Kinship:
        if self._known.key_of[link.post.id] == record.key:
            return Kinship.SAME
        stored = imported = self._known.fields(link.post)
        for name in link.base.keys() & {"stem", "choices"}:
            imported = FIELDS[name].with_value(imported, link.base[name])
        closest = max(kinship(link.fields, stored), kinship(link.fields, imported))
        # A translation often keeps its original's id and choices.
        if stored.lang and link.fields.lang not in (None, stored.lang, link.base.get("lang")):
            is_relabelled = closest == Kinship.SAME and link.fields.source
            return Kinship.SAME if is_relabelled else Kinship.UNRELATED
        return closest

    def _link_by_id(self, offers: list[_Offer]) -> None:
        def closeness(offer: _Offer) -> tuple[Kinship, bool]:
            return offer.kinship, self._known.key_of[offer.link.post.id] == offer.record.key

        # By the post's source: how closely each record matches the best post under its id.
        best: dict[tuple[str | None, PackRecord], Kinship] = {}
        offers.sort(key=closeness, reverse=True)
        for offer in offers:
            best.setdefault((offer.link.post.source, offer.record), offer.kinship)
        tally = Counter((source, kin) for (source, _), kin in best.items())
        for offer in offers:
            if offer.record in self._links or offer.link.post.id in self._speakers:
                continue
            counts = {kin: tally[offer.link.post.source, kin] for kin in Kinship}
            if outcome := self._judged(offer, counts):
                self._links[offer.record] = outcome
                self._speakers[offer.link.post.id] = offer.record

    def _judged(self, offer: _Offer, counts: dict[Kinship, int]) -> PostLink | SetAside | None:
        record, link = offer.record, offer.link
        if offer.kinship == Kinship.UNRELATED:
            return None
        others = sum(counts.values()) - 1
        if offer.kinship == Kinship.SAME:
            # Many packs ask "Which of these is a mammal?", so the rest must bear out a new answer.
            is_borne_out = 2 * (counts[Kinship.SAME] - 1) >= others
            is_as_imported = self._known.key_of[link.post.id] == record.key
            stored = self._known.fields(link.post)
            if is_borne_out or is_as_imported or not has_new_answer(link.fields, stored):
                return link
            return ask_which(record, link, self._known, self._decisions)
        is_same_pack = 2 * counts[Kinship.SAME] >= max(others, 1)
        is_other_pack = 2 * counts[Kinship.UNRELATED] > others or link.post.source != record.source
        is_light = stem_similarity(link.fields, self._known.fields(link.post)) >= LIGHTLY_REWORDED
        has_own_choices = not self._known.has_usual_choices(link.post)
        if offer.kinship == Kinship.REWORDED:
            if is_same_pack and (is_light or has_own_choices):
                return link
            has_same_choices = set(link.fields.choices) == set(
                self._known.fields(link.post).choices
            )
            if not is_other_pack and is_light and has_own_choices and has_same_choices:
                return link
        if is_same_pack or (not is_other_pack and (is_light or has_own_choices)):
            return ask_which(record, link, self._known, self._decisions)
        return None

    def _link_by_content(self, record: PackRecord) -> None:
        """A post that was made from this very text, whatever an editor has made of it since."""
        assert record.question and record.key
        for post in self._known.by_content.get(record.key.content, ()):
            if self._known.key_of[post.id] == record.key or not self._known.is_unedited(post):
                self._links[record] = PostLink(post, fields_of(record.question), {}, ())
                return


def unlinked(link: PostLink) -> PostLink:
    """The link of a record that is known to be a post, but has nothing to say about it."""
    return replace(link, names=(), problems=(), lost=None)
