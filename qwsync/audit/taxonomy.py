"""Taxonomy: difficulty terms, and the size of each subject's pool."""

from collections import Counter

from qwsync.audit.index import by_difficulty
from qwsync.audit.pools import Pools
from qwsync.audit.state import ONE_POST_TYPE
from qwsync.core.bench import Bench
from qwsync.core.report import Results

# Each band's name and its smallest pool, largest first.
_BANDS = (("20+", 20), ("10-19", 10), ("5-9", 5), ("1-4", 1), ("0", 0))
_NEED_UNUSED_TERMS = (
    "subject.terms",
    "subject.hist.0",
    "subject.zero_pool_count",
    "subject.zero_pool_first15",
)


def measure_taxonomy(bench: Bench, pools: Pools, results: Results) -> None:
    assigned = Counter(slug for post in bench.published for slug in post.difficulties)
    for difficulty, count in by_difficulty(assigned):
        results.measure(f"term.difficulty.{difficulty}", count)
    term_counts = [len(post.difficulties) for post in bench.published]
    results.measure("term.difficulty.none_count", term_counts.count(0))
    results.measure("term.difficulty.multi_count", sum(count > 1 for count in term_counts))

    sizes = [(subject.slug, pools.published[subject.id]) for subject in bench.subjects]
    results.measure("subject.terms", len(sizes))
    bands = Counter(_band(size) for _, size in sizes)
    for band, _ in _BANDS:
        results.measure(f"subject.hist.{band}", bands[band])
    largest = sorted(sizes, key=lambda entry: -entry[1])[:20]
    results.measure("subject.top20", [[slug, size] for slug, size in largest])
    empty = [slug for slug, size in sizes if size == 0]
    results.measure("subject.zero_pool_count", len(empty))
    results.measure("subject.zero_pool_first15", empty[:15])
    if not bench.origin.has_all_types:
        results.skip(_NEED_UNUSED_TERMS, ONE_POST_TYPE)


def _band(size: int) -> str:
    return next(band for band, smallest in _BANDS if size >= smallest)
