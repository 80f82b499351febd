"""Duplicates, conflicts and near duplicates: in the audit, and as the `dupes` report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, get_args

from pydantic import Field

from qwsync.core.bench import Bench, Post
from qwsync.core.fingerprint import Variant, fingerprint, normalise, normalised_bytes
from qwsync.core.question import Question
from qwsync.core.report import Finding, NotEvaluated, Report, Results, Severity, Value
from qwsync.core.rules.matching import CONFLICT, DUPLICATE, NEAR, SAME_FINGERPRINT
from qwsync.core.words import excerpt, listed, ref_in_words
from qwsync.corpus.model import Library, Skipped
from qwsync.decisions import Decisions
from qwsync.match.pairs import Pair, Relation, find_pairs, pair_key

if TYPE_CHECKING:
    from qwsync.match.embeddings import Embed


@dataclass(frozen=True)
class Groups:
    """The scanned questions by fingerprint. Groups and their members are in ID order."""

    count: int
    repeated: list[list[Post]]  # those of several questions


def group_by_fingerprint(bench: Bench, variant: Variant) -> Groups:
    first_with: dict[bytes, Post] = {}
    repeated: dict[int, list[Post]] = {}
    for post in bench.scanned:
        words = normalised_bytes(post.stem, variant)
        if words and (first := first_with.setdefault(words, post)) is not post:
            repeated.setdefault(first.id, [first]).append(post)
    return Groups(len(first_with), [repeated[post_id] for post_id in sorted(repeated)])


def published_fingerprints(bench: Bench, variant: Variant) -> set[str]:
    return {key for post in bench.published if (key := fingerprint(post.stem, variant))}


def measure_fingerprints(groups: Groups, variant: Variant, results: Results) -> None:
    repeated = groups.repeated
    mixed = [group for group in repeated if 0 < _published(group) < len(group)]
    results.measure("dup.groups_total", len(repeated))
    results.measure("dup.groups_publish_only", sum(_published(group) > 1 for group in repeated))
    results.measure("dup.groups_publish_vs_draft", len(mixed))
    results.measure("dup.unique_fingerprints", groups.count)
    largest = sorted(repeated, key=lambda group: (-len(group), group[0].id))[:10]
    for rank, group in enumerate(largest, start=1):
        members = " ".join(f"{post.id}/{post.status}" for post in group)
        words = normalise(group[0].stem, variant)
        results.measure(f"dup.group{rank}", f'{len(group)}x [{members}] "{words}"')


def _published(group: list[Post]) -> int:
    return sum(post.status == "publish" for post in group)


_NOT_SEARCHED = NotEvaluated("the search for near duplicates was skipped (--no-near)")


class PairRow(Value):
    a: str
    b: str
    relation: str
    score: float
    reason: str
    key: str  # under which decisions.toml holds a verdict on it
    sides: tuple[Question, Question] = Field(exclude=True)  # for showing them side by side
    is_exact: bool = Field(default=False, exclude=True)  # a duplicate without any verdict


def report_pairs(
    pairs: Sequence[Pair],
    published: AbstractSet[str],
    near: bool,
    decisions: Decisions,
    results: Results,
) -> list[PairRow]:
    """Add the `match.*` metrics and the findings. `published` holds refs."""
    drafts = {one.ref for pair in pairs for one in (pair.a, pair.b) if one.ref.isdecimal()}
    undecided = list(_open_rows(pairs, decisions))
    rows = _without_drafted(undecided, published, drafts - published)
    counts = Counter(row.relation for row in rows)
    for relation in get_args(Relation):
        results.measure(f"match.{relation}", counts[relation])
    if not near:
        results.measure("match.near", _NOT_SEARCHED)
    results.measure("match.kept_both", len(pairs) - len(undecided))
    results.measure("match.drafted", len(undecided) - len(rows))
    results.findings += _duplicate_findings(rows, published)
    results.findings += _pair_findings(rows, published)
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
            is_exact=pair.relation == "duplicate",
        )


def _without_drafted(
    rows: list[PairRow], published: AbstractSet[str], drafts: AbstractSet[str]
) -> list[PairRow]:
    """Leave out the pairs that were settled as advised, by moving one question to draft."""
    # The matcher pairs only a group's first member. If that is a draft, a published copy stands in.
    stand_ins: dict[str, Question] = {}
    for row in rows:
        if row.is_exact and row.a in drafts and row.b in published:
            stand_ins.setdefault(row.a, row.sides[1])
    moved = [_with_stand_ins(row, stand_ins) for row in rows]
    drafted = {
        ref
        for row in moved
        if row.relation in ("duplicate", "near")
        for ref, other in ((row.a, row.b), (row.b, row.a))
        if ref in drafts and other in published
    }

    def is_settled(row: PairRow) -> bool:
        on_the_bench = row.a.isdecimal() and row.b.isdecimal()
        is_about_drafted = on_the_bench and not drafted.isdisjoint((row.a, row.b))
        return row.a == row.b or (is_about_drafted and row.relation != "conflict")

    return [row for row in moved if not is_settled(row)]


def _with_stand_ins(row: PairRow, stand_ins: dict[str, Question]) -> PairRow:
    if row.a not in stand_ins and row.b not in stand_ins:
        return row
    a, b = (stand_ins.get(one.ref, one) for one in row.sides)
    return row.model_copy(update={"a": a.ref, "b": b.ref, "sides": (a, b)})


def _duplicate_findings(rows: list[PairRow], published: AbstractSet[str]) -> Iterator[Finding]:
    """One finding for each group. A verdict `same` can join two groups into one."""
    duplicates = [row for row in rows if row.relation == "duplicate"]
    joined_to: dict[str, str] = {}

    def first_of(ref: str) -> str:
        while ref in joined_to:
            ref = joined_to[ref]
        return ref

    for row in duplicates:
        if (first := first_of(row.a)) != (other := first_of(row.b)):
            joined_to[other] = first
    groups: dict[str, list[PairRow]] = defaultdict(list)
    for row in duplicates:
        groups[first_of(row.a)].append(row)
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


def measure_duplicates(
    bench: Bench, by_fingerprint: Groups, near: bool, decisions: Decisions, results: Results
) -> list[PairRow]:
    pairs = find_pairs(bench.questions, near=near)
    paired = {int(one.ref) for pair in pairs for one in (pair.a, pair.b)}
    published = {str(post.id) for post in bench.published if post.id in paired}
    rows = report_pairs(pairs, published, near, decisions, results)
    for group, open_keys in unexplained(bench, by_fingerprint, pairs, decisions):
        refs = [post.id for post in group]
        message = (
            f"Posts {listed(refs)} share a fingerprint, but differ in a symbol, the answer or "
            f"the language: “{excerpt(group[0].stem)}” (verdict key {listed([*open_keys], 3)})"
        )
        results.findings.append(SAME_FINGERPRINT.finding(message, refs))
    return rows


def unexplained(
    bench: Bench, by_fingerprint: Groups, pairs: list[Pair], decisions: Decisions
) -> Iterator[tuple[list[Post], dict[str, Post]]]:
    """The groups that the `dup.*` figures count and that no other finding or verdict covers.

    Each comes with the members that are in doubt beside its first, by the pair's key.
    """
    covered = {
        one.ref for pair in pairs if pair.relation != "same_stem" for one in (pair.a, pair.b)
    }
    for first, *others in by_fingerprint.repeated:
        keyed = {
            pair_key(bench.question(first), bench.question(post)): post
            for post in others
            if not covered.issuperset((str(first.id), str(post.id)))
        }
        if in_doubt := {key: post for key, post in keyed.items() if not decisions.verdict(key)}:
            yield [first, *others], in_doubt


_MOST_URGENT_FIRST = ("conflict", "duplicate", "near", "same_stem")
_LONGEST_TEXT = 600


@dataclass(frozen=True)
class Shown:
    """A pair on the page. The first pair of a group of duplicates stands for the group."""

    pair: PairRow
    more_copies: int

    @property
    def rows(self) -> list[tuple[str, str]]:
        """The two questions part by part, with their choices level."""
        a, b = self.pair.sides
        return list(zip_longest(_parts(a), _parts(b), fillvalue=""))


def _parts(question: Question) -> list[str]:
    choices = (
        f"{'*' if at == question.correct_idx else ' '} {excerpt(choice, _LONGEST_TEXT)}"
        for at, choice in enumerate(question.choices)
    )
    return [ref_in_words(question.ref), excerpt(question.stem, _LONGEST_TEXT), *choices]


class DupesReport(Report):
    command: str = "dupes"
    pairs: list[PairRow]
    skipped: list[Skipped] = Field(exclude=True)
    decisions_file: str = Field(exclude=True)

    @property
    def shown(self) -> list[Shown]:
        sizes = Counter((pair.a, pair.key) for pair in self.pairs)
        firsts: dict[tuple[str, str], PairRow] = {}
        for pair in self.pairs:
            firsts.setdefault((pair.a, pair.key), pair)
        shown = [Shown(pair, sizes[group] - 1) for group, pair in firsts.items()]
        return sorted(
            shown, key=lambda one: (_MOST_URGENT_FIRST.index(one.pair.relation), -one.pair.score)
        )

    @property
    def has_pair_of_posts(self) -> bool:
        """Of a kind that `decide` takes."""
        return any(one.b.isdecimal() and one.relation != "same_stem" for one in self.pairs)

    @property
    def other_findings(self) -> list[Finding]:
        """Those about reading, which the pairs don't show."""
        return [finding for finding in self.findings if finding.rule not in _MOST_URGENT_FIRST]


def run_dupes(
    library: Library,
    bench: Bench | None,
    decisions: Decisions,
    decisions_file: str,
    embed: "Embed | None" = None,
) -> DupesReport:
    """The bench comes first, so that a post is the first member of its group."""
    results = Results(findings=list(library.findings))
    questions: list[Question] = []
    published: set[str] = set()
    if bench is not None:
        results.findings += bench.origin.findings
        questions += bench.questions
        published = {str(post.id) for post in bench.published}
    for corpus in library.corpora:
        questions += corpus.questions
    results.measure("match.questions", len(questions))
    pairs = report_pairs(find_pairs(questions, embed=embed), published, True, decisions, results)
    return DupesReport.of(
        results, pairs=pairs, skipped=library.skipped, decisions_file=decisions_file
    )
