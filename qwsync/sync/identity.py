"""When a post of one site, or a file, is the same question as a post of another site.

Folders and sites keep the tokens and keys, so the way that they are made must never change.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from qwsync.core.bench import Bench, Post
from qwsync.core.fields import Fields, post_fields
from qwsync.core.marks import import_mark
from qwsync.plan.history import is_present
from qwsync.plan.likeness import Kinship, identity_of, kinship, short_hash

_LENGTH = 12
_TOKEN = re.compile(f"[0-9a-f]{{{_LENGTH}}}")
_MOST_ALIKE = 50  # of one stem and answer, that are compared with a question


def make_token(*values: object) -> str:
    """A question's name wherever it is: its id in a pulled file, and the mark of its copies."""
    return short_hash(*values)[:_LENGTH]


def token_of_id(question_id: str) -> str:
    return question_id if _TOKEN.fullmatch(question_id) else make_token("id", question_id)


def key_of_token(token: str) -> str:
    """The import key under which a question is copied to a site."""
    return token + short_hash("copy", token)[_LENGTH:] + short_hash("named", token)


def token_of_key(key: str) -> str:
    return key[:_LENGTH] if key == key_of_token(key[:_LENGTH]) else make_token("key", key)


@dataclass(slots=True, eq=False)
class Version:
    """A question as one side has it, with all that can tell where it came from."""

    fields: Fields
    token: str
    is_marked: bool  # the token was given to it, and is not merely made from its post
    post_id: int = 0
    guid: str = ""
    created: str = ""  # empty where unknown, and for a draft, whose date moves with each save
    modified: str = ""
    is_new: bool = False  # since the two sides last agreed

    @property
    def key(self) -> str:
        mark = import_mark(self.guid)
        return mark.key if mark else key_of_token(self.token)


def versions_of(bench: Bench) -> list[Version]:
    """Of the bench's questions, the trash included."""
    versions, taken = [], set()
    for post in filter(is_present, bench.posts):
        version = _version(bench, post)
        if (version.token, version.is_marked) in taken:  # a plugin copied the post with its guid
            version.token = make_token(version.token, post.id)
        taken.add((version.token, version.is_marked))
        versions.append(version)
    return versions


def _version(bench: Bench, post: Post) -> Version:
    dates, mark = bench.details and bench.details.dates.get(post.id), import_mark(post.guid)
    created = dates.created if dates and dates.created_gmt > "1" else ""
    token = token_of_key(mark.key) if mark else make_token(post.id, post.guid or created)
    fields, modified = post_fields(bench, post), dates.modified if dates else ""
    return Version(fields, token, bool(mark), post.id, post.guid, created, modified)


class Pairing:
    """Pairs each version with at most one of the other side. The surest step goes first."""

    def __init__(self, ours: Iterable[Version], theirs: Iterable[Version]) -> None:
        self.pairs: dict[Version, Version] = {}
        self.ours, self.theirs = list(ours), list(theirs)  # those that are left

    def by_origin(self, *, trust_guids: bool, guids_were_kept: bool = False) -> "Pairing":
        """By qwsync's marks, then by post ID and creation.

        `trust_guids` is false for two sites of one address, whose posts of one ID share a guid.
        `guids_were_kept` is true where posts that are paired already have shown so.
        """
        for marks in ((True, False), (False, True), (True, True)):
            ours = [one for one in self.ours if one.is_marked == marks[0]]
            theirs = [one for one in self.theirs if one.is_marked == marks[1]]
            if ours and theirs:
                self._match(ours, theirs, lambda one: one.token)
        by_id = {one.post_id: one for one in self.theirs if one.post_id}
        rivals = [(one, by_id[one.post_id]) for one in self.ours if one.post_id in by_id]
        # Cloning often replaces the address in every guid. If not, guids tell posts apart.
        kept = [a.guid == b.guid for a, b in rivals if a.fields.stem == b.fields.stem]
        guids_were_kept |= 2 * sum(kept) > len(kept)
        for one, other in rivals:
            is_same = _is_same_post(one, other, guids_were_kept, trust_guids)
            if is_same and other.post_id in by_id:
                self.pairs[one] = by_id.pop(other.post_id)
        self._drop_paired()
        return self

    def by_text(self) -> "Pairing":
        """Equal questions, however broken, then duplicates. The trash comes last."""
        for may_be_trash in (False, True):
            for key, fits in ((_content, None), (_stem_and_answer, _are_duplicates)):
                ours, theirs = (
                    [one for one in side if may_be_trash or one.fields.status != "trash"]
                    for side in (self.ours, self.theirs)
                )
                if ours and theirs:
                    self._match(ours, theirs, key, fits)
        return self

    def _match(
        self,
        ours: Sequence[Version],
        theirs: Sequence[Version],
        key: Callable[[Version], Hashable],
        fits: Callable[[Version, Version], bool] | None = None,
    ) -> None:
        by_key = defaultdict(list)
        for other in reversed(theirs):
            by_key[key(other)].append(other)
        for one in ours:
            alike = by_key.get(key(one), [])
            for back in range(1, min(len(alike), _MOST_ALIKE) + 1):
                if fits is None or fits(one, alike[-back]):
                    self.pairs[one] = alike.pop(-back)
                    break
        self._drop_paired()

    def _drop_paired(self) -> None:
        paired = set(self.pairs.values())
        self.ours = [one for one in self.ours if one not in self.pairs]
        self.theirs = [one for one in self.theirs if one not in paired]


def _content(version: Version) -> Hashable:
    fields = version.fields
    return fields.stem, fields.choices, fields.correct_idx, fields.lang


def _stem_and_answer(version: Version) -> Hashable:
    return identity_of(version.fields)[:2]


def _are_duplicates(one: Version, other: Version) -> bool:
    return identity_of(one.fields).matches(identity_of(other.fields))


def _is_same_post(one: Version, other: Version, guids_were_kept: bool, trust_guids: bool) -> bool:
    """Of two posts with one ID. An editor can change a date, and cloning can change a guid."""
    has_same_guid = one.guid == other.guid
    if has_same_guid and one.created == other.created and _content(one) == _content(other):
        return True
    if import_mark(one.guid) or import_mark(other.guid):
        return False  # the marks would have paired them
    kin = kinship(one.fields, other.fields)
    is_sure = has_same_guid and trust_guids and bool(one.guid)
    if (guids_were_kept and not has_same_guid) or (one.is_new and other.is_new and not is_sure):
        return kin == Kinship.SAME and one.created == other.created
    if not (one.created and other.created):
        return is_sure or kin >= Kinship.REWORDED
    if one.created != other.created:
        return kin > Kinship.UNRELATED if is_sure else kin == Kinship.SAME
    # Two posts can be made in one second, but one post can't be rewritten without being saved.
    least = Kinship.DOUBTFUL if has_same_guid else Kinship.REWORDED
    return is_sure or one.modified != other.modified or kin >= least
