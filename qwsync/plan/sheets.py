"""Which post each row of an exported table stands for, and against which base it is merged.

Editors copy rows, keep backup sheets, pass one export to several people, and go on editing a sheet
after it was applied. So a row's post ID only suggests its post, and its stamp only starts its base.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from qwsync.core.bench import Post
from qwsync.core.fields import FIELDS, Fields, changed_fields, fields_of
from qwsync.core.merge import Base, advanced, base_of, merge
from qwsync.match.keys import text_key
from qwsync.plan.changes import Counterpart, SetAside
from qwsync.plan.checks import Checks
from qwsync.plan.likeness import (
    Kinship,
    has_new_answer,
    kinship,
    short_hash,
    stem_similarity,
    swaps_a_fact,
)
from qwsync.plan.links import (
    LIGHTLY_REWORDED,
    MOST_CANDIDATES,
    KnownPosts,
    Links,
    PackRecord,
    PostLink,
    ask_which,
    unlinked,
)
from qwsync.plan.tables import Stamp, exported_base, read_row, stamp_in, with_todays_slugs

_VIA_SHEET = "sheet"
_BARELY_REWORDED = 90


@dataclass(slots=True)
class _Claim:
    """A row that names a post."""

    record: PackRecord
    link: PostLink
    stored: Fields
    export: str | None  # of its stamp
    is_as_exported: bool

    @property
    def edits(self) -> list[str]:
        return _edits(self.link, self.stored)

    @property
    def kinship(self) -> Kinship:
        is_broken = not self.stored.stem.strip() or not self.stored.choices
        if is_broken or not {"stem", "choices"} & set(self.edits):
            return Kinship.SAME
        return kinship(self.link.fields, self.stored)

    @property
    def may_be_variant(self) -> bool:
        """Writers make a new question from an old one by changing a name, a year or the answer."""
        fields, edits = self.link.fields, self.edits
        return ("stem" in edits and swaps_a_fact(fields, self.stored)) or (
            "choices" in edits and has_new_answer(fields, self.stored)
        )


@dataclass
class _SheetRows:
    via: str  # names the export that it came from, and its file and sheet
    export: str
    claims: dict[int, list[_Claim]] = field(default_factory=dict)  # by post ID
    others: list[PackRecord] = field(default_factory=list)  # added rows, and copies made new
    ancestors: set[str] = field(default_factory=set)  # the applied plans whose edits it carries
    likely_ancestors: set[str] = field(default_factory=set)  # it carries most of their edits

    @cached_property
    def has_unedited_rows(self) -> bool:
        return any(claim.is_as_exported for claims in self.claims.values() for claim in claims)


class SheetLinker:
    def __init__(self, known: KnownPosts, checks: Checks, links: Links) -> None:
        self._known, self._checks, self._links = known, checks, links
        self._with_original: set[int] = set()  # posts with an unedited row in any sheet
        self.damaged: list[PackRecord] = []

    def link(self, records: Sequence[PackRecord]) -> None:
        by_sheet = defaultdict(list)
        for record in records:
            by_sheet[record.ref.rpartition(":")[0]].append(record)
        sheets = list(map(self._sheet, by_sheet.values()))
        claimed = (claim for one in sheets for claims in one.claims.values() for claim in claims)
        self._with_original = {claim.link.post.id for claim in claimed if claim.is_as_exported}
        edited: dict[int, list[_Claim]] = defaultdict(list)
        for sheet in sheets:
            for post_id, claims in sheet.claims.items():
                edited[post_id] += self._keepers(claims, sheet)
        for claims in edited.values():
            self._settle(claims)
        taken = set(edited)
        for sheet in sheets:
            self._link_added(sheet, taken)

    def _sheet(self, records: list[PackRecord]) -> _SheetRows:
        pack = records[0].pack
        stamps = [stamp_in(record.row, pack.path) if record.row else None for record in records]
        exports = Counter(stamp.export for stamp in stamps if stamp)
        export = max(exports, key=exports.__getitem__, default="")
        name = records[0].ref.rpartition(":")[0].removeprefix(pack.path)
        sheet = _SheetRows(
            f"{_VIA_SHEET}:{export}:{short_hash(str(pack.location.resolve()), name)}", export
        )
        for record, stamp in zip(records, stamps, strict=True):
            assert record.row
            record.via = sheet.via
            if post := self._known.posts.get(record.row.post_id or 0):
                sheet.claims.setdefault(post.id, []).append(self._claim(record, post, stamp))
            else:
                sheet.others.append(record)
        self._find_ancestors(sheet, records)
        for claim in (claim for claims in sheet.claims.values() for claim in claims):
            if claim.export == export:
                claim.link.base = self._advanced(claim.link.base, claim.link.post, sheet)
        return sheet

    def _claim(self, record: PackRecord, post: Post, stamp: Stamp | None) -> _Claim:
        assert record.row
        bench, stored = self._known.bench, self._known.fields(post)
        reading = read_row(record.row, stored)
        fields = reading.fields
        if stamp:
            if "subjects" in reading.names:
                fields = replace(fields, subjects=with_todays_slugs(stamp, bench, fields.subjects))
            earlier = [edit.before for _, edit in self._known.edits(post)[-3:]]
            base = exported_base(stamp, bench, post, [stored, fields, *earlier])
            if stamp.export == "v1" and (status := self._exported_status(post, fields.status)):
                base["status"] = status
        else:  # A table without the column sets its fields. A damaged stamp proves nothing.
            base = base_of(stored) if record.row.stamp is None else {}
        if reading.is_damaged:
            self.damaged.append(record)
        link = PostLink(post, fields, base, reading.names, reading.problems, reading.lost)
        return _Claim(record, link, stored, stamp and stamp.export, not _edits(link, stored))

    def _exported_status(self, post: Post, typed: str) -> str | None:
        """What a table of version 1, whose stamp omits it, had as the status. None: not known."""
        if post.status == "trash" or any(
            e.before.status == typed for _, e in self._known.edits(post)
        ):
            return typed
        if typed == "publish":
            return typed if self._known.history.was_published(post) else post.status
        return None if typed == "draft" and post.status != "draft" else post.status

    def _find_ancestors(self, sheet: _SheetRows, records: list[PackRecord]) -> None:
        """The plans that came from this sheet, or from the one that it was saved from.

        Another copy of the same export lacks their edits, and must not be taken to undo them.
        """
        kept: Counter[tuple[str, str]] = Counter()  # cells, by plan and via
        lacking: Counter[tuple[str, str]] = Counter()
        versions = self._versions(sheet, records)
        for post_id, rows in versions.items():
            edits = self._known.edits(self._known.posts[post_id])
            applied = [one for one in edits if self._is_of_export(one[1].via, sheet)]
            last = {name: edit for _, edit in applied for name in edit.names}
            for plan_id, edit in applied:
                for name in edit.names:
                    value = FIELDS[name].value
                    cells = list(map(value, rows))
                    is_kept = value(edit.after) in cells
                    is_lacking = not is_kept and value(edit.before) in cells and edit is last[name]
                    kept[plan_id, edit.via] += is_kept
                    lacking[plan_id, edit.via] += is_lacking
        has_new_edits = any(claim.edits for claims in sheet.claims.values() for claim in claims)
        for post in self._added_posts:
            plan_id, creation = self._known.creation(post) or ("", None)
            if creation and self._is_of_export(creation.via, sheet):
                kept[plan_id, creation.via] += post.id in versions
                lacking[plan_id, creation.via] += 0
        # A later plan's edits may have replaced all of an earlier one's.
        carried = {via for (_, via), count in kept.items() if count}
        for (plan_id, via), lacks in lacking.items():
            is_same_file = via == sheet.via and (via in carried or not lacks or not has_new_edits)
            if is_same_file or (via in carried and not lacks):
                sheet.ancestors.add(plan_id)
            elif 0 < lacks <= kept[plan_id, via]:
                sheet.likely_ancestors.add(plan_id)

    def _versions(self, sheet: _SheetRows, records: list[PackRecord]) -> dict[int, list[Fields]]:
        """By post ID, what the sheet's rows say of it. That includes the posts that rows became."""
        versions = {n: [one.link.fields for one in claims] for n, claims in sheet.claims.items()}
        for record in records:
            for kin, post, is_light in self._added_like(record):
                if record.row and (kin == Kinship.SAME or is_light):
                    reading = read_row(record.row, self._known.fields(post))
                    versions.setdefault(post.id, []).append(reading.fields)
        return versions

    @staticmethod
    def _is_of_export(via: str, sheet: _SheetRows) -> bool:
        return via.startswith(f"{_VIA_SHEET}:{sheet.export}:")

    def _advanced(self, base: Base, post: Post, sheet: _SheetRows) -> Base:
        for plan_id, edit in self._known.edits(post):
            if plan_id in sheet.ancestors and self._is_of_export(edit.via, sheet):
                base = advanced(base, edit.before, edit.after)
            elif plan_id in sheet.likely_ancestors:
                # An old value may have been typed back, or saved before the edit was made.
                base = {name: value for name, value in base.items() if name not in edit.names}
        return base

    def _keepers(self, claims: list[_Claim], sheet: _SheetRows) -> list[_Claim]:
        """Of one sheet's rows for a post, those that edit it. The most alike row keeps the post."""
        edited = []
        for claim in claims:
            if claim.link.problems or (claim.edits and not (claim.is_as_exported and claims[1:])):
                edited.append(claim)
            else:
                self._links[claim.record] = claim.link if len(claims) == 1 else unlinked(claim.link)
        has_original = len(edited) < len(claims)
        edited.sort(key=lambda one: (one.kinship, stem_similarity(one.link.fields, one.stored)))
        keepers: list[_Claim] = []
        for claim in reversed(edited):
            is_version = self._is_version(claim, sheet, is_alone=not has_original and not keepers)
            outcome: PostLink | SetAside | None = claim.link if is_version else None
            if is_version is None and not self._added_as(claim.record, sheet):
                outcome = ask_which(claim.record, claim.link, self._known, self._checks.decisions)
            if isinstance(outcome, PostLink):
                keepers.append(claim)
            elif outcome is None:
                sheet.others.append(claim.record)
            else:
                self._links[claim.record] = outcome
        return keepers

    def _is_version(self, claim: _Claim, sheet: _SheetRows, is_alone: bool) -> bool | None:
        """Whether an edited row is still its post's question. None where there is real doubt.

        `is_alone` says that no other row of its sheet stands for the post.
        """
        kin, has_original = claim.kinship, claim.link.post.id in self._with_original
        # A working sheet beside its backup has unedited rows. A sheet of new questions has none.
        is_copy = not is_alone or (has_original and not sheet.has_unedited_rows)
        if is_copy and kin >= Kinship.REWORDED and claim.may_be_variant:
            return None
        if kin == Kinship.SAME:
            return True
        similarity = stem_similarity(claim.link.fields, claim.stored)
        has_own_choices = len(claim.stored.choices) > 2
        if is_alone and not has_original:
            is_replaced = kin == Kinship.UNRELATED and {"stem", "choices"} <= set(claim.edits)
            return None if is_replaced else True
        if kin == Kinship.REWORDED:
            least = LIGHTLY_REWORDED if is_alone else _BARELY_REWORDED
            return (similarity >= least and has_own_choices) or None
        if kin == Kinship.DOUBTFUL and is_alone:  # the other sheet may be a backup
            return None
        # With the same choices and key, only the stem says that this is another question.
        is_half_new = has_own_choices and not {"stem", "choices"} <= set(claim.edits)
        return None if is_half_new and "stem" in claim.edits else False

    def _settle(self, claims: list[_Claim]) -> None:
        """Rows that edit one post in different ways are held until a verdict picks one."""
        results = [
            merge(
                one.link.base, one.link.fields, one.stored, one.link.names, prefer_ours=True
            ).fields
            for one in claims
        ]
        speaker = None
        for claim, result in zip(claims, results, strict=True):
            outcome: PostLink | SetAside | None = None
            rival = next((at for at, other in enumerate(results) if other != result), None)
            if rival is not None:
                other = Counterpart(claims[rival].record.ref, results[rival])
                reason = f"{other.ref} edits post {claim.link.post.id} in another way"
                key = short_hash("rival", result.digest, result.status, claim.stored.digest)
                outcome = self._checks.hold(claim.record.ref, result, reason, key, other)
            if outcome is None and speaker:
                reason = f"{speaker} stands for post {claim.link.post.id} already"
                outcome = SetAside(claim.record.ref, "skip", reason)
            speaker = speaker or (None if outcome else claim.record.ref)
            self._links[claim.record] = outcome or claim.link

    def _link_added(self, sheet: _SheetRows, taken: set[int]) -> None:
        """Rows that an earlier plan of a sheet has created. They have no post ID of their own."""
        found = [(one, match) for one in sheet.others if (match := self._added_as(one, sheet))]
        for record, (_, post) in sorted(found, key=lambda entry: -entry[1][0]):
            if post.id not in taken:
                taken.add(post.id)
                self._links[record] = self._added_link(record, post, sheet)

    def _added_as(self, record: PackRecord, sheet: _SheetRows) -> tuple[Kinship, Post] | None:
        for kin, post, is_light in self._added_like(record):
            assert record.question
            created = self._known.creation(post)
            is_ours = created is not None and created[0] in sheet.ancestors
            is_sure = is_ours and (is_light or not self._known.has_usual_choices(post))
            is_same_lang = record.question.lang in (None, post.lang) or is_ours
            if is_same_lang and (kin == Kinship.SAME or is_sure):
                return kin, post
        return None

    def _added_like(self, record: PackRecord) -> Iterator[tuple[Kinship, Post, bool]]:
        """Each added post that a row may be a version of, and whether their stems are close."""
        if record.question is None or not self._added_posts:
            return
        fields = fields_of(record.question)
        for key in (text_key(fields.stem), f"\0{fields.answer}"):
            for post, version in self._added_by_text.get(key, [])[:MOST_CANDIDATES]:
                if (kin := kinship(fields, version)) >= Kinship.REWORDED:
                    yield kin, post, stem_similarity(fields, version) >= LIGHTLY_REWORDED

    def _added_link(self, record: PackRecord, post: Post, sheet: _SheetRows) -> PostLink:
        assert record.row
        plan_id, creation = self._known.creation(post) or ("", None)
        assert creation
        reading = read_row(record.row, self._known.fields(post))
        # Its blank cells were filled in when it was created, and only --publish makes it live.
        typed = [n for n in reading.names if n != "status" or reading.fields.status != "publish"]
        names = [
            n for n in typed if n in ("explanation", "subjects") or FIELDS[n].texts(reading.fields)
        ]
        base: Base = {}
        if plan_id in sheet.ancestors:
            base = self._advanced(base_of(creation.after), post, sheet)
        return PostLink(post, reading.fields, base, names, (), reading.lost)

    @cached_property
    def _added_posts(self) -> list[Post]:
        imported = (self._known.posts[post_id] for post_id in self._known.key_of)
        creations = ((post, self._known.creation(post)) for post in imported)
        return [post for post, made in creations if made and made[1].via.startswith(_VIA_SHEET)]

    @cached_property
    def _added_by_text(self) -> dict[str, list[tuple[Post, Fields]]]:
        """Each version that a sheet gave such a post, under its stem and under its answer."""
        by_text = defaultdict(list)
        for post in self._added_posts:
            for _, change in self._known.history.changes_to(post.id):
                if change.via.startswith(_VIA_SHEET):
                    by_text[text_key(change.after.stem)].append((post, change.after))
                    by_text[f"\0{change.after.answer}"].append((post, change.after))
        return by_text


def _edits(link: PostLink, stored: Fields) -> list[str]:
    """The fields in which a row asks for something that the site has not."""
    differing = changed_fields(link.fields, stored, link.names)
    return [
        n for n in differing if n not in link.base or link.base[n] != FIELDS[n].value(link.fields)
    ]
