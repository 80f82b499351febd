"""The local corpora, how they relate to each other, and their overlap with the bench."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Literal

from qwsync.core.fingerprint import Variant, fingerprint
from qwsync.core.report import NotEvaluated, Report, Results, Value
from qwsync.core.words import counted, listed
from qwsync.corpus.model import Corpus, Library, Skipped

NEAR_SUBSET_SHARE = 0.95
# One stock stem in a thousand files would make half a million pairs.
MOST_FILES_PAIRED = 100

Kind = Literal["same_questions", "subset_chain", "near_subset", "overlap", "internal_duplicates"]


@dataclass(frozen=True, eq=False)
class StemSet:
    path: str
    fingerprints: frozenset[str]
    repeats: int  # records whose fingerprint an earlier record of the file has

    def __len__(self) -> int:
        return len(self.fingerprints)

    def __str__(self) -> str:
        return f"{self.path} ({len(self):,})"


_Group = tuple[StemSet, ...]  # a group and a pair are ordered from the smallest file up
_Pair = tuple[StemSet, StemSet]


class Relation(Value):
    kind: Kind
    files: tuple[str, ...]
    shared: int  # stems in all of the files; for internal duplicates, the repeats
    text: str


def find_relations(sets: list[StemSet]) -> list[Relation]:
    """Files with equal stems are compared with the others once, as the first of them."""
    alike: dict[frozenset[str], list[StemSet]] = defaultdict(list)
    for one in sets:
        if one.fingerprints:
            alike[one.fingerprints].append(one)
    relations = [_same_questions(group) for group in alike.values() if len(group) > 1]

    distinct = sorted((group[0] for group in alike.values()), key=len)
    holders = _holders(distinct)
    common = {stem: group for stem, group in holders.items() if len(group) > MOST_FILES_PAIRED}
    shared = _shared_stems(holders, common)
    inside = {pair for pair, count in shared.items() if count == len(pair[0])}
    relations += [_subset_chain(chain) for chain in _chains(distinct, inside)]
    relations += [_crowd(group, stems) for group, stems in _largest_first(common.values())]
    relations += _overlaps({pair: count for pair, count in shared.items() if pair not in inside})
    for one in sets:
        if one.repeats:
            text = f"{one.path} has {counted(one.repeats, 'record')} with an earlier one's stem."
            relations.append(_relation("internal_duplicates", [one], one.repeats, text))
    return relations


def _relation(kind: Kind, sets: list[StemSet], shared: int, text: str) -> Relation:
    return Relation(kind=kind, files=tuple(one.path for one in sets), shared=shared, text=text)


def _same_questions(group: list[StemSet]) -> Relation:
    size = len(group[0])
    paths = listed([one.path for one in group])
    text = f"{paths} hold the same {counted(size, 'question')} in different bytes."
    return _relation("same_questions", group, size, text)


def _subset_chain(chain: list[StemSet]) -> Relation:
    text = f"All of {chain[0]} is in {', and all of that in '.join(map(str, chain[1:]))}."
    return _relation("subset_chain", chain, len(chain[0]), text)


def _crowd(group: _Group, stems: int) -> Relation:
    paths = listed([one.path for one in group], 3)
    text = f"{counted(stems, 'stem is', 'stems are')} in each of {paths}."
    return _relation("overlap", list(group), stems, text)


def _largest_first(groups: Iterable[_Group]) -> list[tuple[_Group, int]]:
    counts = Counter(groups)
    return sorted(counts.items(), key=lambda one: (-len(one[0]), [file.path for file in one[0]]))


def _holders(by_size: list[StemSet]) -> dict[str, _Group]:
    """For each stem that several files hold, those files."""
    holders: dict[str, list[StemSet]] = defaultdict(list)
    for one in by_size:
        for stem in one.fingerprints:
            holders[stem].append(one)
    return {stem: tuple(group) for stem, group in holders.items() if len(group) > 1}


def _shared_stems(holders: dict[str, _Group], common: dict[str, _Group]) -> Counter[_Pair]:
    """All the stems that a pair shares, for each pair that shares one that is not common."""
    shared: Counter[_Pair] = Counter()
    groups = Counter(group for stem, group in holders.items() if stem not in common)
    for group, stems in groups.items():
        for pair in combinations(group, 2):
            shared[pair] += stems
    common_in: dict[StemSet, set[str]] = defaultdict(set)
    for stem, group in common.items():
        for one in group:
            common_in[one].add(stem)
    for small, large in shared:
        shared[small, large] += len(common_in[small] & common_in[large])
    return shared


def _chains(by_size: list[StemSet], inside: set[_Pair]) -> list[list[StemSet]]:
    """Chains that between them name each step from a file to a next larger one that holds it."""
    place = {one: at for at, one in enumerate(by_size)}
    holders: dict[StemSet, list[StemSet]] = {one: [] for one in by_size}
    for small, large in sorted(inside, key=lambda pair: place[pair[1]]):
        holders[small].append(large)
    steps = {
        one: [big for big in larger if not any((between, big) in inside for between in larger)]
        for one, larger in holders.items()
    }
    chains = []
    for start in by_size:
        while steps[start]:
            chain = [start]
            while steps[chain[-1]]:
                chain.append(steps[chain[-1]].pop(0))
            chains.append(chain)
    return chains


def _overlaps(shared: dict[_Pair, int]) -> list[Relation]:
    """Near-subsets, then other overlaps. A file is called a near-subset once, of the smallest."""
    near: dict[StemSet, Relation] = {}
    others = []
    ranked = sorted(shared, key=lambda p: (-shared[p], len(p[1]), p[0].path, p[1].path))
    for small, large in ranked:
        count = shared[small, large]
        if count >= NEAR_SUBSET_SHARE * len(small) and small not in near:
            text = f"{count:,} of the {len(small):,} stems of {small.path} are in {large}."
            near[small] = _relation("near_subset", [small, large], count, text)
        else:
            text = f"{small} and {large} share {counted(count, 'stem')}."
            others.append(_relation("overlap", [small, large], count, text))
    return [*near.values(), *others]


_BENCH_KEYS = ("local.on_bench", "bench.distinct", "bench.not_local", "union.distinct")


class FileRow(Value):
    path: str
    node: str
    stem_field: str
    records: int
    non_empty: int
    unique: int
    on_bench: int | None  # None without a bench
    share_pct: float | None
    identical_to: str | None


@dataclass(frozen=True)
class Inventory:
    files: list[FileRow]
    skipped: list[Skipped]
    relations: list[Relation]


class InventoryReport(Report):
    command: str = "inventory"
    files: list[FileRow]
    skipped: list[Skipped]
    relations: list[Relation]


def measure_inventory(
    library: Library, on_bench: set[str] | None, variant: Variant, results: Results
) -> Inventory:
    """`on_bench` holds the fingerprints of the bench's published questions."""
    sets = {corpus.path: _stem_set(corpus, variant) for corpus in library.originals}
    local = {key for one in sets.values() for key in one.fingerprints}
    results.measure("local.files", len(library.corpora))
    results.measure("local.corpora", len(sets))
    results.measure("local.distinct", len(local))
    if on_bench is None:
        results.skip(_BENCH_KEYS, NotEvaluated("no bench was given"))
    else:
        results.measure("local.on_bench", len(local & on_bench))
        results.measure("bench.distinct", len(on_bench))
        results.measure("bench.not_local", len(on_bench - local))
        results.measure("union.distinct", len(local | on_bench))
    results.findings += library.findings

    files = [
        _file_row(corpus, sets[corpus.identical_to or corpus.path], on_bench)
        for corpus in library.corpora
    ]
    return Inventory(files, library.skipped, find_relations(list(sets.values())))


def _stem_set(corpus: Corpus, variant: Variant) -> StemSet:
    keys = [key for entry in corpus.entries if (key := fingerprint(entry.stem or "", variant))]
    distinct = frozenset(keys)
    return StemSet(corpus.path, distinct, repeats=len(keys) - len(distinct))


def _file_row(corpus: Corpus, stems: StemSet, on_bench: set[str] | None) -> FileRow:
    shared = None if on_bench is None else len(stems.fingerprints & on_bench)
    return FileRow(
        path=corpus.path,
        node=corpus.node,
        stem_field=corpus.stem_field,
        records=corpus.records,
        non_empty=sum(bool(entry.stem) for entry in corpus.entries),
        unique=len(stems),
        on_bench=shared,
        share_pct=None if shared is None else percent(shared, len(stems)),
        identical_to=corpus.identical_to,
    )


def percent(part: int, whole: int) -> float:
    """To one decimal, halves to even. A float would put some halves on the wrong side."""
    return float(round(Fraction(100 * part, whole), 1)) if whole else 0.0
