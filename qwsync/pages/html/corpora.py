"""The charts of corpora: what they share with the bench, and with each other."""

from dataclasses import dataclass

from qwsync.audit.inventory import FileRow, Relation
from qwsync.audit.report import AuditReport
from qwsync.pages.html.bars import Bar, stacked


@dataclass(frozen=True)
class FileBar:
    file: FileRow
    bar: Bar


@dataclass(frozen=True)
class Overlap:
    """Files laid one above the other, so that the stems they share line up."""

    relation: Relation
    files: list[FileBar]


@dataclass(frozen=True)
class CorpusCharts:
    bench_only: int
    both: int
    files_only: int
    whole: Bar
    files: list[FileBar]
    overlaps: list[Overlap]


def corpus_charts(report: AuditReport) -> CorpusCharts | None:
    local, both, bench_only = (
        report.metrics.get(key) for key in ("local.distinct", "local.on_bench", "bench.not_local")
    )
    if not (isinstance(local, int) and isinstance(both, int) and isinstance(bench_only, int)):
        return None
    parts = [("deep", bench_only), ("main", both), ("rest", local - both)]
    originals = [file for file in report.files if not file.identical_to]
    originals.sort(key=lambda file: -file.unique)
    by_path = {file.path: file for file in originals}
    between_files = [relation for relation in report.relations if len(relation.files) > 1]
    return CorpusCharts(
        bench_only=bench_only,
        both=both,
        files_only=local - both,
        whole=stacked(parts, local + bench_only),
        files=[_against_bench(file) for file in originals],
        overlaps=[
            _overlap(relation, [by_path[path] for path in relation.files])
            for relation in between_files
        ],
    )


def _against_bench(file: FileRow) -> FileBar:
    shared = file.on_bench or 0
    return FileBar(file, stacked([("main", shared), ("rest", file.unique - shared)], file.unique))


def _overlap(relation: Relation, files: list[FileRow]) -> Overlap:
    """The first file's own stems lie left of the shared ones, and the others' to the right."""
    first, *others = files
    shared, left = relation.shared, first.unique - relation.shared
    scale = left + max(file.unique for file in others)
    bars = [FileBar(first, stacked([("rest", left), ("shared", shared)], scale))]
    for file in others:
        parts = [("shared", shared), ("rest", file.unique - shared)]
        bars.append(FileBar(file, stacked(parts, scale, start=left)))
    return Overlap(relation, bars)
