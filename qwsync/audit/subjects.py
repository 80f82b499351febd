"""`subjects list`: the tree of subjects with their pools, and the likely twins in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from pydantic import Field

from qwsync.audit.state import find_pools, measure_taxonomy
from qwsync.audit.sufficiency import SubjectStanding, measure_sufficiency, require_language
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.core.invocation import command_line
from qwsync.core.report import Report, Results, Value
from qwsync.match.subjects.twins import find_twins


class Twins(Value):
    slug: str
    into: str  # the one to keep
    command: str


class SubjectsReport(Report):
    command: str = "subjects list"
    subjects: list[SubjectStanding]
    twins: list[Twins]
    request: Request = Field(exclude=True)
    roll_up_command: str = Field(exclude=True)

    @property
    def tree(self) -> Iterator[tuple[str, SubjectStanding, bool]]:
        """Parents before their children: an indented label, and whether it has any children."""
        children = defaultdict(list)
        for one in self.subjects:
            children[one.parent].append(one)
        # After the tops come the others, since no top leads to a damaged site's ring of parents.
        waiting = [(0, one) for one in reversed([*children[None], *self.subjects])]
        seen = set()
        while waiting:
            depth, one = waiting.pop()
            if one.id not in seen:
                seen.add(one.id)
                yield "· " * depth + unquote(one.slug), one, bool(children[one.slug])
                waiting += [(depth + 1, child) for child in reversed(children[one.slug])]


def list_subjects(
    bench: Bench, request: Request, plugin: Plugin, bench_flags: list[str], request_flags: list[str]
) -> SubjectsReport:
    """The flags go into the commands that the report offers."""

    def command(*words: str) -> str:
        return command_line("subjects", *words, *bench_flags, "-o", "plan.json")

    require_language(bench, request, plugin)
    results, pools = Results(), find_pools(bench, request, plugin)
    measure_taxonomy(bench, pools, results)
    standings = measure_sufficiency(bench, pools, request, plugin, results)
    results.findings = list(bench.origin.findings)  # the tree itself shows the thin pools
    twins = [
        Twins(slug=slug, into=into, command=command("merge", slug, "--into", into))
        for slug, into in _twins(bench)
    ]
    return SubjectsReport.of(
        results,
        subjects=standings,
        twins=twins,
        request=request,
        roll_up_command=command("roll-up", *request_flags),
    )


def _twins(bench: Bench) -> Iterator[tuple[str, str]]:
    """The fuller branch is kept, and so no subject is merged into its own descendant."""
    above = bench.ancestor_ids
    filed = Counter(at for post in bench.posts for at in post.subject_ids)
    in_branch = Counter(filed)
    for term_id, count in filed.items():
        in_branch.update(dict.fromkeys(above[term_id], count))
    ranked = sorted(bench.subjects, key=lambda s: (-in_branch[s.id], len(above[s.id]), s.id))
    return ((twin.slug, kept.slug) for twin, kept in find_twins(ranked))
