"""Duplicates, conflicts and near duplicates among the bench's questions."""

from collections.abc import Iterator

from qwsync.audit.fingerprints import Groups
from qwsync.audit.pairs import PairRow, report_pairs
from qwsync.core.bench import Bench
from qwsync.core.report import Finding, Results
from qwsync.core.rules.matching import SAME_FINGERPRINT
from qwsync.core.words import excerpt, listed
from qwsync.match.pairs import Pair, find_pairs, pair_key
from qwsync.settings.decisions import Decisions


def measure_duplicates(
    bench: Bench, by_fingerprint: Groups, near: bool, decisions: Decisions, results: Results
) -> list[PairRow]:
    pairs = find_pairs([bench.question(post) for post in bench.scanned], near=near)
    published = {str(post.id) for post in bench.published}
    rows = report_pairs(pairs, published, near, decisions, results)
    results.findings += _unexplained(bench, by_fingerprint, pairs, decisions)
    return rows


def _unexplained(
    bench: Bench, by_fingerprint: Groups, pairs: list[Pair], decisions: Decisions
) -> Iterator[Finding]:
    """Name the posts that the `dup.*` figures count and that no other finding or verdict covers."""
    covered = {
        one.ref for pair in pairs if pair.relation != "same_stem" for one in (pair.a, pair.b)
    }
    for first, *others in by_fingerprint.values():
        open_posts = (
            post
            for post in others
            if not covered.issuperset((str(first.id), str(post.id)))
            and not decisions.verdict(pair_key(bench.question(first), bench.question(post)))
        )
        if others and any(open_posts):
            refs = [post.id for post in (first, *others)]
            message = (
                f"Posts {listed(refs)} share a fingerprint, but differ in a symbol, the answer "
                f"or the language: “{excerpt(first.stem)}”"
            )
            yield SAME_FINGERPRINT.finding(message, refs)
