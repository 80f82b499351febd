"""The merge of two trees of subjects: by name, slug and parent.

In all three trees a subject goes by its slug on the site at hand, or by its own if it is not there.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from qwsync.plan.changes import DeleteSubject, EditSubject, SubjectChange, SubjectFields
from qwsync.plan.conflicts import FieldConflict, Referee, conflict_key

Tree = dict[str, SubjectFields]
_PARTS = ("slug", "name", "parent")


@dataclass
class MergedTree:
    theirs: Tree
    tree: Tree = field(default_factory=dict)  # a subject in conflict stays as the site has it
    conflicts: dict[str, list[FieldConflict]] = field(default_factory=dict)

    def keep_theirs(self, key: str) -> None:
        self.tree.pop(key, None)
        if key in self.theirs:
            self.tree[key] = self.theirs[key]

    @property
    def changed(self) -> list[str]:
        return [
            key for key in self.tree | self.theirs if self.tree.get(key) != self.theirs.get(key)
        ]


def merge_trees(base: Tree, ours: Tree, theirs: Tree, referee: Referee) -> MergedTree:
    merged = MergedTree(theirs)
    for key in ours | theirs:
        versions = base.get(key), ours.get(key), theirs.get(key)
        if_ours, if_theirs, conflicts = _outcomes(*versions)
        winner = referee.winner(conflict_key(key, conflicts)) if conflicts else "ours"
        if winner is None:
            merged.conflicts[key] = conflicts
        if result := {"ours": if_ours, "theirs": if_theirs, None: versions[2]}[winner]:
            merged.tree[key] = result
    # Changes that are sound on each side can be impossible together. Only the site's can stand.
    while impossible := set(_impossible(merged)):
        for key in sorted(impossible):
            merged.keep_theirs(key)
            parents = (_part(tree.get(key), "parent") for tree in (base, ours, theirs))
            conflicts = [_conflict("parent", *parents)]
            if referee.winner(conflict_key(key, conflicts)) is None:
                merged.conflicts.setdefault(key, conflicts)
    return merged


def _outcomes(
    base: SubjectFields | None, ours: SubjectFields | None, theirs: SubjectFields | None
) -> tuple[SubjectFields | None, SubjectFields | None, list[FieldConflict]]:
    if ours in (base, theirs):
        return theirs, theirs, []
    if theirs == base:
        return ours, ours, []
    if_ours, if_theirs, conflicts = ours, theirs, []
    for part in _PARTS:
        old, mine, other = (_part(one, part) for one in (base, ours, theirs))
        if if_ours and mine == old and theirs:
            if_ours = replace(if_ours, **{part: getattr(theirs, part)})
        elif if_theirs and other == old and ours:
            if_theirs = replace(if_theirs, **{part: getattr(ours, part)})
        elif old not in (mine, other) and mine != other:
            conflicts.append(_conflict(part, old, mine, other))
    return if_ours, if_theirs, conflicts


def _part(subject: SubjectFields | None, part: str) -> str | None:
    return (getattr(subject, part) or "") if subject else None


def _conflict(part: str, base: str | None, ours: str | None, site: str | None) -> FieldConflict:
    return FieldConflict(field=part, base=base, ours=ours, site=site)


def _impossible(merged: MergedTree) -> Iterator[str]:
    """Our changes that leave a subject without its parent, or under itself."""
    tree, changed = merged.tree, set(merged.changed)
    for key, subject in tree.items():
        if subject.parent and subject.parent not in tree:
            yield from changed & {subject.parent if subject.parent in merged.theirs else key}
        elif key in changed and key in ancestors(key, tree):
            yield key


def ancestors(key: str, tree: Mapping[str, SubjectFields]) -> list[str]:
    line: dict[str, None] = {}
    while key in tree and (key := tree[key].parent or "") and key not in line:
        line[key] = None
    return list(line)


def refuse_impossible(merged: MergedTree, in_use: Collection[str]) -> dict[str, str]:
    """Take back the changes that no plan can make, and say why."""
    refused, theirs = {}, merged.theirs
    slugs = Counter(subject.slug for subject in merged.tree.values())
    for key in merged.changed:
        new = merged.tree.get(key)
        if new is None and key in in_use:
            refused[key] = (
                "it still has questions: file them elsewhere first, or plan "
                f"`qwsync subjects merge {key} --into SLUG`"
            )
            kept = [key, *ancestors(key, theirs)]
            merged.tree |= {one: theirs[one] for one in kept if one not in merged.tree}
        elif new and new.slug != key and (new.slug in theirs or slugs[new.slug] > 1):
            refused[key] = f"another subject has the slug {new.slug}: free it in an earlier plan"
            merged.tree[key] = replace(new, slug=key)
    return refused


def rekeyed(tree: Tree, keys: Mapping[str, str]) -> Tree:
    return {
        keys.get(key, key): replace(one, parent=one.parent and keys.get(one.parent, one.parent))
        for key, one in tree.items()
    }


def after_change(base: Tree, key: str, change: SubjectChange) -> None:
    """Move a base on by a change from our side that the site has applied."""
    if isinstance(change, DeleteSubject):
        base.pop(key, None)
    elif isinstance(change, EditSubject) and key in base:
        new = {part: getattr(change.after, part) for part in _PARTS}
        moved = {part: v for part, v in new.items() if v != getattr(change.before, part)}
        base[key] = replace(base[key], **moved)
    else:
        base[key] = change.after
