"""One question's two sides and their base, and what the merge makes of them, deletion included."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from qwsync.core.fields import FIELDS, Fields
from qwsync.core.merge import Base, advanced, base_of, merge
from qwsync.core.question import Ref
from qwsync.plan.changes import CreateQuestion, QuestionChange
from qwsync.plan.conflicts import FieldConflict, Referee, conflict_key, field_conflicts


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
    doubt: str = ""  # why there is no base, for a conflict to say of the post


@dataclass(frozen=True, slots=True)
class Settled:
    fields: Fields | None  # what both sides are to hold; None: the question is to go
    conflicts: tuple[FieldConflict, ...] = ()  # if open, the fields are as ours would have them
    verdict_key: str = ""


def settle(sides: Sides, referee: Referee) -> Settled:
    ours, theirs = sides.ours, sides.theirs if is_live(sides.theirs) else None
    if ours and ours == theirs:
        return Settled(theirs)
    if_ours, if_theirs, names = _outcomes(sides)
    if not names:
        return Settled(if_ours)
    conflicts = tuple(field_conflicts(names, sides.base or {}, ours, theirs))
    # A verdict on a deletion is about the whole question that would go.
    at_stake = [] if ours and theirs else [one.digest for one in (ours, theirs) if one]
    key = conflict_key([sides.post_id, *at_stake], conflicts)
    if winner := referee.winner(key):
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


def with_slugs(fields: Fields, slugs: dict[str, str]) -> Fields:
    """With each subject that is a key of `slugs` replaced."""
    if slugs.keys().isdisjoint(fields.subjects):
        return fields
    return replace(fields, subjects=tuple(sorted({slugs.get(one, one) for one in fields.subjects})))
