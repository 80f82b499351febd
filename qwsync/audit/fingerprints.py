"""Groups of questions whose stems share a fingerprint: the `dup.*` counts."""

from collections import defaultdict

from qwsync.core.bench import Bench, Post
from qwsync.core.fingerprint import Variant, fingerprint, normalise
from qwsync.core.report import Results

Groups = dict[str, list[Post]]


def group_by_fingerprint(bench: Bench, variant: Variant) -> Groups:
    """Every scanned question that has a fingerprint. Members are in ID order."""
    groups: Groups = defaultdict(list)
    for post in bench.scanned:
        if key := fingerprint(post.stem, variant):
            groups[key].append(post)
    return groups


def published_fingerprints(groups: Groups) -> set[str]:
    return {key for key, group in groups.items() if _published(group)}


def measure_fingerprints(groups: Groups, variant: Variant, results: Results) -> None:
    repeated = [group for group in groups.values() if len(group) > 1]
    mixed = [group for group in repeated if 0 < _published(group) < len(group)]
    results.measure("dup.groups_total", len(repeated))
    results.measure("dup.groups_publish_only", sum(_published(group) > 1 for group in repeated))
    results.measure("dup.groups_publish_vs_draft", len(mixed))
    results.measure("dup.unique_fingerprints", len(groups))
    largest = sorted(repeated, key=lambda group: (-len(group), group[0].id))[:10]
    for rank, group in enumerate(largest, start=1):
        members = " ".join(f"{post.id}/{post.status}" for post in group)
        words = normalise(group[0].stem, variant)
        results.measure(f"dup.group{rank}", f'{len(group)}x [{members}] "{words}"')


def _published(group: list[Post]) -> int:
    return sum(post.status == "publish" for post in group)
