"""The merge by field: our version of a question, the site's, and the base that they once shared."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from qwsync.core.fields import CONTENT, FIELDS, Fields, changed_fields

# By field name, its `Field.value` when the two sides last agreed. An absent field is not known.
Base = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Merged:
    fields: Fields  # the site's version with our changes
    conflicts: tuple[str, ...]  # changed on both sides to different values, or with no base
    ahead: tuple[str, ...]  # changed on the site alone


def merge(
    base: Base,
    ours: Fields,
    theirs: Fields,
    names: Iterable[str] = FIELDS,
    *,
    prefer_ours: bool = False,
) -> Merged:
    """Only the fields in `names` can change. A conflict keeps theirs, unless we prefer ours."""
    merged, conflicts, ahead = theirs, [], []
    for name in changed_fields(ours, theirs, names):
        field = FIELDS[name]
        mine, other = field.value(ours), field.value(theirs)
        if name in base and name == "subjects":
            merged = replace(merged, subjects=_with_changes(other, base[name], mine))
            ahead += [name] if merged.subjects != mine else []
        elif name in base and mine == base[name]:
            ahead.append(name)
        elif name in base and other == base[name]:
            merged = field.with_value(merged, mine)
        else:
            conflicts.append(name)
            merged = field.with_value(merged, mine) if prefer_ours else merged
    return Merged(merged, tuple(conflicts), tuple(ahead))


def base_of(fields: Fields, names: Iterable[str] = FIELDS) -> dict[str, Any]:
    return {name: FIELDS[name].value(fields) for name in names}


def advanced(base: Base, before: Fields, after: Fields) -> dict[str, Any]:
    """The base once our side's change from `before` to `after` has been applied to the site."""
    moved = {**base, **base_of(after, changed_fields(before, after))}
    if "subjects" in base:
        moved["subjects"] = _with_changes(base["subjects"], before.subjects, after.subjects)
    return moved


def base_from_digest(digest: str, versions: Iterable[Fields]) -> dict[str, Any]:
    """The base of which version 1 kept only a digest, or an empty one.

    It is found whenever each of its fields survives in one of the versions.
    """
    first, *others = versions
    options = {
        name: list(dict.fromkeys(FIELDS[name].value(one) for one in (first, *others)))
        for name in CONTENT
    }
    differing = [name for name in CONTENT if len(options[name]) > 1]
    for values in product(*(options[name] for name in differing)):
        candidate = first
        for name, value in zip(differing, values, strict=True):
            candidate = FIELDS[name].with_value(candidate, value)
        if candidate.digest == digest:
            return base_of(candidate, CONTENT)
    return {}


def _with_changes(
    members: Iterable[str], before: Iterable[str], after: Iterable[str]
) -> tuple[str, ...]:
    old, new = set(before), set(after)
    return tuple(sorted(set(members) - (old - new) | (new - old)))
