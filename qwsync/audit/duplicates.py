"""Duplicates among the bench's questions, as the matcher judges them."""

from qwsync.audit.fingerprints import Groups
from qwsync.audit.pairs import PairRow
from qwsync.core.bench import Bench
from qwsync.core.report import Results
from qwsync.core.rules.matching import DUPLICATE, SAME_FINGERPRINT
from qwsync.core.words import excerpt, listed
from qwsync.match.duplicates import duplicate_groups
from qwsync.settings.decisions import Decisions


def measure_duplicates(
    bench: Bench, by_fingerprint: Groups, near: bool, decisions: Decisions, results: Results
) -> list[PairRow]:
    published = {str(post.id) for post in bench.published}
    groups = duplicate_groups(map(bench.question, bench.scanned))
    group_of: dict[str, str] = {}
    for group in groups:
        refs = [question.ref for question in group]
        group_of |= dict.fromkeys(refs, refs[0])
        live = len(published.intersection(refs)) > 1
        message = f"Posts {listed(refs)} are the same question: “{excerpt(group[0].stem)}”"
        results.findings.append(DUPLICATE.finding(message, refs, "error" if live else "warning"))

    for posts in by_fingerprint.values():
        refs = [str(post.id) for post in posts]
        if len({group_of.get(ref, ref) for ref in refs}) > 1:
            message = (
                f"Posts {listed(refs)} share a fingerprint, but differ in a symbol, the answer "
                f"or the language: “{excerpt(posts[0].stem)}”"
            )
            results.findings.append(SAME_FINGERPRINT.finding(message, refs))
    return []
