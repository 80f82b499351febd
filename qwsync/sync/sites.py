"""Two sites side by side: which questions and subjects are the same, and how they differ."""

from collections import Counter
from collections.abc import Collection, Iterator

from pydantic import Field

from qwsync.audit.sections import measure_stock
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench, same_address
from qwsync.core.capacity import Request
from qwsync.core.fields import FIELDS, changed_fields
from qwsync.core.report import Report, Results, Value
from qwsync.core.rules.sync import SITES_DIFFER
from qwsync.core.words import counted, where_they_differ
from qwsync.plan.wanted import subject_tree
from qwsync.sync.identity import Pairing, Version, versions_of
from qwsync.sync.sides import is_live, with_slugs
from qwsync.sync.trees import rekeyed

Selection = tuple[Collection[int], Collection[int]]  # the posts that --where matches on each side


def pair_posts(ours: Bench, theirs: Bench, left: list[Version], right: list[Version]) -> Pairing:
    homes = ours.origin.home_url or "", theirs.origin.home_url or ""
    return Pairing(left, right).by_origin(trust_guids=not same_address(*homes, {}))


def renamed_subjects(
    ours: Bench, theirs: Bench, pairs: dict[Version, Version], *, is_ancestor: bool = False
) -> dict[str, str]:
    """Their slug for each of our subjects that they have under another.

    Both sides may have given one term ID to a new subject since they were cloned, so the name or
    the questions must bear the ID out, unless ours is an earlier state of theirs.
    """
    ours_only = {one.id: one for one in ours.subjects}
    our_slugs, their_slugs = set(ours.slug_by_id.values()), set(theirs.slug_by_id.values())
    rivals = [
        (ours_only[other.id], other)
        for other in theirs.subjects
        if other.id in ours_only
        and other.slug not in our_slugs
        and ours_only[other.id].slug not in their_slugs
    ]
    if not rivals or not (ours.origin.has_all_types and theirs.origin.has_all_types):
        return {}
    filed = Counter(slug for one in pairs for slug in one.fields.subjects)
    together = Counter(
        (slug, other_slug)
        for one, other in pairs.items()
        for slug in set(one.fields.subjects) - their_slugs
        for other_slug in other.fields.subjects
    )
    return {
        one.slug: other.slug
        for one, other in rivals
        if is_ancestor
        or one.name == other.name
        or 2 * together[one.slug, other.slug] > filed[one.slug]
    }


class Difference(Value):
    """`a` or `b` is null for what only the other side has."""

    a: str | None
    b: str | None
    fields: list[str]
    about: str = Field(default="", exclude=True)
    versions: list[tuple[str, str, str]] = Field(default_factory=list, exclude=True)  # field, a, b

    def shown(self, width: int | None) -> list[tuple[str, ...]]:
        return [(name, *where_they_differ(texts, width)) for name, *texts in self.versions]


class DiffReport(Report):
    command: str = "diff"
    changes: list[Difference]  # of questions, by post ID
    subject_changes: list[Difference]  # by slug
    playable_only_a: list[str]
    playable_only_b: list[str]
    names: tuple[str, str] = Field(exclude=True)


def compare(
    a: Bench,
    b: Bench,
    request: Request,
    plugin: Plugin,
    selection: Selection | None,
    results: Results,
) -> DiffReport:
    """A question in the trash counts as absent. With a selection, only questions are compared."""
    pairing = pair_posts(a, b, versions_of(a), versions_of(b)).by_text()
    slugs = renamed_subjects(a, b, pairing.pairs)
    rows: list[tuple[Version | None, Version | None]] = [*pairing.pairs.items()]
    rows += [(one, None) for one in pairing.ours] + [(None, one) for one in pairing.theirs]
    if selection:
        rows = [
            row
            for row in rows
            if any(one and one.post_id in ids for one, ids in zip(row, selection, strict=True))
        ]
    rows.sort(key=lambda row: [one.post_id for one in row if one])
    compared = [one for left, right in rows if (one := _question_difference(left, right, slugs))]
    changes = [one for one in compared if one.fields or not (one.a and one.b)]
    subjects = [] if selection else list(_subject_differences(a, b, slugs))
    on_a, on_b = ([] if selection else _playable(one, request, plugin) for one in (a, b))
    only_a = [slug for slug in on_a if slugs.get(slug, slug) not in on_b]
    only_b = sorted(set(on_b) - {slugs.get(slug, slug) for slug in on_a})
    kinds = [("diff.", changes, len(compared))]
    if not selection:
        kinds += [
            ("diff.subjects_", subjects, len(b.subjects) + sum(not one.b for one in subjects))
        ]
    for prefix, found, total in kinds:
        results.measure(f"{prefix}only_a", sum(one.b is None for one in found))
        results.measure(f"{prefix}only_b", sum(one.a is None for one in found))
        results.measure(f"{prefix}changed", sum(bool(one.fields) for one in found))
        results.measure(f"{prefix}same", total - len(found))
    results.findings += [*a.origin.findings, *b.origin.findings]
    if changes or subjects or only_a or only_b:
        sizes = counted(len(changes), "question"), counted(len(subjects), "subject")
        playable = ", and in what is playable" if only_a or only_b else ""
        results.findings.append(
            SITES_DIFFER.finding(f"They differ in {' and '.join(sizes)}{playable}.")
        )
    return DiffReport.of(
        results,
        changes=changes,
        subject_changes=subjects,
        playable_only_a=only_a,
        playable_only_b=only_b,
        names=(_name(a), _name(b)),
    )


def _name(bench: Bench) -> str:
    origin = bench.origin
    return origin.home_url if origin.kind == "wp-cli" and origin.home_url else origin.label


def _question_difference(
    left: Version | None, right: Version | None, slugs: dict[str, str]
) -> Difference | None:
    a, b = (one if one and is_live(one.fields) else None for one in (left, right))
    if not (either := a or b):
        return None
    names = changed_fields(with_slugs(a.fields, slugs), b.fields) if a and b else []
    if a and b and "title" in names and len({x.fields.title or x.fields.stem for x in (a, b)}) == 1:
        names.remove("title")  # it stayed as it was when the stem changed
    return Difference(
        a=str(a.post_id) if a else None,
        b=str(b.post_id) if b else None,
        fields=names,
        about=either.fields.stem,
        versions=[
            (name, FIELDS[name].shown(a.fields), FIELDS[name].shown(b.fields))
            for name in names
            if a and b
        ],
    )


def _subject_differences(a: Bench, b: Bench, slugs: dict[str, str]) -> Iterator[Difference]:
    ours, theirs = rekeyed(subject_tree(a), slugs), subject_tree(b)
    for key in sorted(ours.keys() | theirs.keys()):
        one, other = ours.get(key), theirs.get(key)
        if one != other:
            versions = [
                (part, getattr(one, part) or "", getattr(other, part) or "")
                for part in ("slug", "name", "parent")
                if one and other and getattr(one, part) != getattr(other, part)
            ]
            yield Difference(
                a=one.slug if one else None,
                b=other.slug if other else None,
                fields=[part for part, _, _ in versions],
                about=(other or ours[key]).name,
                versions=versions,
            )


def _playable(bench: Bench, request: Request, plugin: Plugin) -> list[str]:
    standings = measure_stock(bench, request, plugin, Results())
    return sorted(one.slug for one in standings if one.playable)
