"""One question's two sides and their base, and what the merge makes of them, deletion included."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from qwsync.core.fields import FIELDS, Fields
from qwsync.core.merge import Base, advanced, base_of, merge
from qwsync.core.question import Ref
from qwsync.core.report import Value
from qwsync.core.words import ref_in_words, where_they_differ
from qwsync.decisions import Decisions
from qwsync.plan.changes import CreateQuestion, QuestionChange
from qwsync.plan.likeness import short_hash

Winner = Literal["ours", "theirs"]
_SHOWN = 80  # characters of each version, in a message


@dataclass(slots=True)
class Sides:
    """Ours is the folder's, or the other site's. Subjects have the slugs of the site at hand."""

    ref: Ref
    ours: Fields | None  # None: absent
    theirs: Fields | None  # None: no post
    base: Base | None  # None: the question was never on both sides
    post_id: int | None = None
    key: str = ""  # the import key, should it be created
    via: str = ""
    problems: tuple[str, ...] = ()  # why ours can't be written to the site


class FieldConflict(Value):
    """Each version as people read it. None: deleted, or for the base not known."""

    field: str
    base: str | None
    ours: str | None
    site: str | None

    def __str__(self) -> str:
        versions = {"base": self.base, "here": self.ours, "site": self.site}
        texts = {side: text for side, text in versions.items() if text is not None}
        cut = zip(texts, where_they_differ([*texts.values()], _SHOWN), strict=True)
        shown = {"base": "unknown", "here": "deleted", "site": "deleted"}
        shown |= {side: f"“{text}”" for side, text in cut}
        return f"{self.field}: {', '.join(map(' '.join, shown.items()))}"


class Conflict(Value):
    ref: str
    post: int | None
    fields: list[FieldConflict]

    def __str__(self) -> str:
        post = f" (post {self.post})" if self.post and str(self.post) != self.ref else ""
        return f"{ref_in_words(self.ref)}{post}: {'; '.join(map(str, self.fields))}"


@dataclass(frozen=True, slots=True)
class Settled:
    fields: Fields | None  # what both sides are to hold; None: the question is to go
    conflicts: tuple[FieldConflict, ...] = ()  # if open, the fields are as ours would have them
    verdict_key: str = ""


@dataclass(frozen=True)
class Referee:
    """Settles conflicts as `--prefer` says, or else by the operator's verdicts."""

    prefer: Winner | None
    decisions: Decisions

    def winner(self, verdict_key: str) -> Winner | None:
        by_verdict: dict[str | None, Winner] = {"import": "ours", "skip": "theirs"}
        return self.prefer or by_verdict.get(self.decisions.verdict(verdict_key))

    def settle(self, sides: Sides) -> Settled:
        if sides.ours == sides.theirs and is_live(sides.ours):
            return Settled(sides.theirs)
        if_ours, if_theirs, names = _outcomes(sides)
        if not names:
            return Settled(if_ours)
        conflicts = tuple(_conflict(sides, name) for name in names)
        versions = [one and one.digest for one in (sides.ours, sides.theirs)]
        key = short_hash("sync", versions, [one.model_dump() for one in conflicts])
        if winner := self.winner(key):
            return Settled(if_ours if winner == "ours" else if_theirs)
        return Settled(if_ours, conflicts, key)


def base_after(base: Base | None, change: QuestionChange) -> Base:
    """The base once the site has applied a change from our side."""
    if isinstance(change, CreateQuestion):
        return base_of(change.after)
    return advanced(base or {}, change.before, change.after)


def is_live(fields: Fields | None) -> bool:
    return fields is not None and fields.status != "trash"


def _outcomes(sides: Sides) -> tuple[Fields | None, Fields | None, Iterable[str]]:
    """The result if ours wins, the result if theirs does, and the fields in conflict."""
    ours, theirs, base = sides.ours, sides.theirs, sides.base or {}
    was_gone = base.get("status") == "trash"
    if theirs and is_live(theirs):
        if ours:
            merged = merge(base, ours, theirs, prefer_ours=True)
            return merged.fields, merge(base, ours, theirs).fields, merged.conflicts
        if sides.base is None or was_gone:
            return theirs, theirs, ()
        return None, theirs, _changed(base, theirs)
    if not ours or not is_live(ours):
        return None, None, ()
    kept = merge(base, ours, theirs, prefer_ours=True).fields if theirs else ours
    kept = replace(kept, status=ours.status)
    if was_gone or (sides.base is None and theirs is None):
        return kept, kept, ()
    changed = _changed(base, ours)
    return kept if changed else None, None, changed


def _changed(base: Base, fields: Fields) -> list[str]:
    """Of a base that is only partly known, the status stands for the unknown fields."""
    names = [name for name in base if FIELDS[name].value(fields) != base[name]]
    return names or ([] if len(base) == len(FIELDS) else ["status"])


def _conflict(sides: Sides, name: str) -> FieldConflict:
    field, base = FIELDS[name], sides.base or {}
    either = sides.ours or sides.theirs
    assert either
    return FieldConflict(
        field=name,
        base=field.shown(field.with_value(either, base[name])) if name in base else None,
        ours=field.shown(sides.ours) if sides.ours else None,
        site=field.shown(sides.theirs) if sides.theirs and is_live(sides.theirs) else None,
    )


def with_slugs(fields: Fields, slugs: dict[str, str]) -> Fields:
    """With each subject that is a key of `slugs` replaced."""
    if slugs.keys().isdisjoint(fields.subjects):
        return fields
    return replace(fields, subjects=tuple(sorted({slugs.get(one, one) for one in fields.subjects})))
