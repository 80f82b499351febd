"""Related questions, as reports show them: the matcher's pairs, less those that are settled."""

from collections import Counter
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import get_args

from pydantic import Field

from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Results, Severity, Value
from qwsync.core.rules.matching import CONFLICT, DUPLICATE, NEAR
from qwsync.core.words import excerpt, listed, ref_in_words
from qwsync.match.pairs import Pair, Relation, pair_key
from qwsync.settings.decisions import Decisions

_NOT_SEARCHED = NotEvaluated("the search for near duplicates was skipped (--no-near)")


class PairRow(Value):
    a: str
    b: str
    relation: str
    score: float
    reason: str
    key: str  # under which decisions.toml holds a verdict on it
    sides: tuple[Question, Question] = Field(exclude=True)  # for showing them side by side


def report_pairs(
    pairs: Sequence[Pair],
    published: AbstractSet[str],
    near: bool,
    decisions: Decisions,
    results: Results,
) -> list[PairRow]:
    """Add the `match.*` metrics and the findings. `published` holds refs."""
    rows = list(_open_rows(pairs, decisions))
    counts = Counter(row.relation for row in rows)
    for relation in get_args(Relation):
        results.measure(f"match.{relation}", counts[relation])
    if not near:
        results.measure("match.near", _NOT_SEARCHED)
    results.measure("match.kept_both", len(pairs) - len(rows))

    # A group's first member stands for it in other pairs, and may be a draft of a published one.
    copied = {
        pair.a.ref for pair in pairs if pair.relation == "duplicate" and pair.b.ref in published
    }
    results.findings += _duplicate_findings(rows, published)
    results.findings += _pair_findings(rows, published | copied)
    return rows


def _open_rows(pairs: Sequence[Pair], decisions: Decisions) -> Iterator[PairRow]:
    """`keep both` removes a pair, and `same` makes it a duplicate."""
    group_keys: dict[str, str] = {}
    for pair in pairs:
        relation, reason = pair.relation, pair.reason
        if relation != "duplicate":
            key = pair_key(pair.a, pair.b)
        elif not (key := group_keys.get(pair.a.ref, "")):
            key = group_keys[pair.a.ref] = pair_key(pair.a, pair.b)
        verdict = decisions.verdict(key)
        if verdict == "keep both":
            continue
        if verdict == "same" and relation != "duplicate":
            relation, reason = "duplicate", "the same question, by the verdict in decisions.toml"
        yield PairRow(
            a=pair.a.ref,
            b=pair.b.ref,
            relation=relation,
            score=pair.score,
            reason=reason,
            key=key,
            sides=(pair.a, pair.b),
        )


def _duplicate_findings(rows: list[PairRow], published: AbstractSet[str]) -> Iterator[Finding]:
    groups: dict[str, list[PairRow]] = {}
    group_of: dict[str, str] = {}
    for row in rows:
        if row.relation == "duplicate":
            first = group_of.get(row.a) or group_of.get(row.b) or row.a
            group_of[row.a] = group_of[row.b] = first
            groups.setdefault(first, []).append(row)
    for group in groups.values():
        refs = list(dict.fromkeys(ref for row in group for ref in (row.a, row.b)))
        message = f"{_named(refs)} are the same question: “{excerpt(group[0].sides[0].stem)}”"
        yield DUPLICATE.finding(message, refs, _severity(refs, published))


def _pair_findings(rows: list[PairRow], published: AbstractSet[str]) -> Iterator[Finding]:
    for row in rows:
        refs, (a, b) = [row.a, row.b], row.sides
        if row.relation == "conflict":
            answers = listed([f"“{excerpt(one.answer or '', 40)}”" for one in (a, b)])
            message = f"{_named(refs)} give the answers {answers} to “{excerpt(a.stem)}”"
            yield CONFLICT.finding(message, refs, _severity(refs, published))
        elif row.relation == "near":
            stems = f"“{excerpt(a.stem)}” and “{excerpt(b.stem)}”"
            yield NEAR.finding(f"{_named(refs)} may ask the same: {stems}", refs)


def _severity(refs: list[str], published: AbstractSet[str]) -> Severity:
    return "error" if sum(ref in published for ref in refs) > 1 else "warning"


def _named(refs: list[str]) -> str:
    if all(map(str.isdecimal, refs)):
        return f"Posts {listed(refs)}"
    return listed(list(map(ref_in_words, refs)))
