"""The local corpora, and their overlap with the bench."""

from dataclasses import dataclass
from fractions import Fraction

from qwsync.audit.relations import Relation, StemSet, find_relations
from qwsync.core.fingerprint import Variant, fingerprint
from qwsync.core.report import NotEvaluated, Report, Results, Value
from qwsync.corpus.model import Corpus, Library, Skipped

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
