"""What to do about an audit's results, most urgent first."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from qwsync.audit.inventory import Inventory
from qwsync.audit.sufficiency import SubjectStanding, first_steps, nearest_to_playable
from qwsync.core.bench import Bench
from qwsync.core.capacity import PROGRESSIVE, Request
from qwsync.core.invocation import command_line
from qwsync.core.report import Finding, Value, all_refs
from qwsync.core.rules import all_rules, rules_by_area
from qwsync.core.rules.bench import DRIFT_RULES, NO_QUIZ_POSSIBLE
from qwsync.core.words import counted, listed

# The word alone or before a random tail, so that `space-probe` and `test-cricket` pass.
_SCRATCH_WORD = "(probe|test|tmp|temp|dummy)"
_PROBE = re.compile(
    rf"^(qw-.*)?{_SCRATCH_WORD}(-|\d*$)(?![a-z-]+$)|-{_SCRATCH_WORD}-[a-z]*\d\w{{3}}"
)
# Findings of these rules are separate decisions; those of any other rule are one job.
_PAIR_ADVICE = {
    "duplicate": "Merge posts {posts}: keep one, and move the rest to draft.",
    "conflict": "Check the keys of posts {posts}: they answer one question differently.",
    "near": "Decide whether posts {posts} ask the same; qwsync decide shows them side by side. "
    "If so, withdraw one.",
}
# Further pairs of a rule come last, so that a thousand of them bury no other advice.
_PAIRS_UP_FRONT = 3
# The first two are advised subject by subject, and the last calls for no action.
_NO_ADVICE = ("thin_pool", "no_quiz_possible", "same_fingerprint")
# Advice on thin pools while a roll-up would help. It is verified once that is done.
ROLL_UP = "thin_pool:roll-up"
# The key of any other advice starts with a rule's id.
OWN_KINDS = ("probe_subject", "same_questions", "identical_copies", "not_corpora")


class Recommendation(Value):
    id: str = ""  # QC-01 and so on, given once the advice is in order
    key: str  # what it is about, which stays the same from run to run
    status: str = "open"
    text: str
    command: str | None = None  # what to run next, for this run's bench and files
    refs: tuple[str, ...] = ()
    cited: bool = False  # this run did not look for its finding
    still_found: bool = False  # marked done, though its finding is there
    verified_on: date | None = None

    @property
    def kind(self) -> str:
        """A rule's id, or one of `OWN_KINDS`."""
        return self.key.partition(":")[0]

    @property
    def is_settled(self) -> bool:
        return self.status in ("verified", "retracted", "done") and not self.still_found


def recommend(
    findings: list[Finding],
    subjects: list[SubjectStanding],
    request: Request,
    inventory: Inventory,
) -> list[Recommendation]:
    errors = [finding for finding in findings if finding.severity == "error"]
    warnings, can_wait = _split_by_urgency([one for one in findings if one.severity != "error"])
    advice = [
        *_about_findings(errors + warnings),
        *_about_pools(findings, subjects, request),
        *_about_probes(subjects),
        *_about_files(inventory),
        *_about_findings(can_wait),
    ]
    return [
        one.model_copy(update={"id": f"QC-{number:02}"})
        for number, one in enumerate(advice, start=1)
    ]


def _split_by_urgency(warnings: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Matters of style, and all but the first pairs, come after the subjects and files."""
    of_style = rules_by_area()["flaws"]
    front: list[Finding] = []
    back: list[Finding] = []
    seen: Counter[str] = Counter()
    for warning in warnings:
        seen[warning.rule] += 1
        is_late = warning.rule in _PAIR_ADVICE and seen[warning.rule] > _PAIRS_UP_FRONT
        (back if is_late or warning.rule in of_style else front).append(warning)
    return front, back


def _about_findings(findings: list[Finding]) -> Iterator[Recommendation]:
    jobs: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule == "duplicate" and finding.severity != "error":
            continue  # at most one copy is published, which is all that the advice asks
        if finding.rule in _PAIR_ADVICE:
            jobs[f"{finding.rule}:{','.join(finding.refs)}"] = [finding]
        elif finding.rule not in _NO_ADVICE:
            jobs.setdefault(finding.rule, []).append(finding)
    for key, group in jobs.items():
        refs = all_refs(group)
        yield Recommendation(key=key, text=_job_in_words(group[0], refs), refs=refs)


def _job_in_words(first: Finding, refs: tuple[str, ...]) -> str:
    rule = all_rules()[first.rule]
    if rule.id in _PAIR_ADVICE:
        return _PAIR_ADVICE[rule.id].format(posts=listed(refs))
    if rule.id.startswith("leak_"):  # about the bank as a whole; its refs are only examples
        return first.message
    if not refs:
        return f"{first.message} {rule.fix}"
    places = listed(refs, 5)
    if all(map(str.isdigit, refs)):
        places = f"post {places}" if len(refs) == 1 else f"posts {places}"
    if rule.id == "empty_explanation":
        return f"Fill {counted(len(refs), 'empty explanation')}: {places}."
    return f"{rule.what.removesuffix('.')}: {places}. {rule.fix}"


def _about_pools(
    findings: list[Finding], subjects: list[SubjectStanding], request: Request
) -> Iterator[Recommendation]:
    """Thin and empty pools share a key, so that a pool that becomes empty is not `verified`."""
    nearest = nearest_to_playable(subjects)
    playable = sum(subject.playable for subject in subjects)
    rolled_up = sum(subject.playable_rolled_up for subject in subjects)
    free = f"A roll-up makes {rolled_up:,} playable with no new question."
    if nearest:
        level = "progressive" if request.difficulty == PROGRESSIVE else request.difficulty
        lead = f"The {level} pool in {request.lang} is the bottleneck: only "
        summary = (
            f"{lead if playable < len(nearest) else ''}{playable:,} of "
            f"{counted(len(subjects), 'subject')} can fill a quiz of {request.count}."
        )
        steps = f"questions first to {first_steps(nearest, request)}."
        if rolled_up > playable:
            text = f"{summary} {free} Otherwise add {steps}"
            yield Recommendation(key=ROLL_UP, text=text)
        else:
            yield Recommendation(key="thin_pool", text=f"{summary} Add {steps}")
        return
    for finding in findings:
        if finding.rule == NO_QUIZ_POSSIBLE.id:
            yield Recommendation(key="thin_pool", text=f"{finding.message} {NO_QUIZ_POSSIBLE.fix}")


def _about_probes(subjects: list[SubjectStanding]) -> Iterator[Recommendation]:
    for subject in subjects:
        if subject.pool == 0 and _PROBE.search(subject.slug):
            text = f"The empty subject {subject.slug} looks like a leftover probe: delete it."
            yield Recommendation(key=f"probe_subject:{subject.slug}", text=text)


def _about_files(inventory: Inventory) -> Iterator[Recommendation]:
    for relation in inventory.relations:
        if relation.kind == "same_questions":
            key = f"same_questions:{'|'.join(relation.files)}"
            yield Recommendation(key=key, text=f"{relation.text} Keep one as the master.")
    copies = [row.path for row in inventory.files if row.identical_to]
    if copies:
        how_many = counted(len(copies), "byte-identical copy", "byte-identical copies")
        yield Recommendation(key="identical_copies", text=f"Drop {how_many}: {listed(copies, 5)}.")
    skipped = [file.path for file in inventory.skipped]
    if skipped:
        text = (
            f"{counted(len(skipped), 'file gives', 'files give')} no questions: "
            f"{listed(skipped, 5)}. Move out what is no corpus, or list it in corpora.exclude."
        )
        yield Recommendation(key="not_corpora", text=text)


@dataclass(frozen=True)
class Arguments:
    """The words that repeat this run's inputs on a command line. They hold no secret."""

    paths: list[str]
    bench: list[str]
    request: list[str]
    assume: list[str]


@dataclass(frozen=True)
class Circumstances:
    """What decides between two ways of carrying advice out."""

    bench: Bench
    findings: list[Finding]
    files_fill_explanations: bool


def _is_repaired_by_fix(advice: Recommendation, findings: list[Finding]) -> bool:
    """An invalid language is, where the audit knows the right one."""
    of_labels = ("wrong_language", "language_spelling")
    if advice.kind == "lang_invalid":
        return set(advice.refs) <= set(all_refs([one for one in findings if one.rule in of_labels]))
    return advice.kind in ("duplicate", *of_labels, *(rule.id for rule in DRIFT_RULES))


def _mending(advice: Recommendation, given: Arguments, known: Circumstances) -> list[str] | None:
    """One value for all is an edit, and what must be written anew goes through a sheet."""
    kind, areas = advice.kind, rules_by_area()
    query, value = f"finding:{kind}", None
    if kind in ("no_difficulty_term", "multiple_difficulty_terms", "difficulty_invalid"):
        value = "difficulty=normal"
    elif kind == "missing_meta":
        value = "status=trash"
    elif kind == "quiz_question_missing":
        query, value = f"{query} status:*", "status=publish"
    elif kind == "near":
        query, value = _withdrawal(advice.refs, known.bench)
    elif kind == "conflict":
        query = f"id:{','.join(advice.refs)}"
    elif kind != "empty_explanation" and kind not in areas["validator"] | areas["flaws"]:
        return None
    if value:
        return ["edit", query, "--set", value, *given.bench, "-o", "edit.json"]
    return ["export", "--where", query, *given.bench, "-o", f"{kind}.xlsx"]


def _withdrawal(refs: tuple[str, ...], bench: Bench) -> tuple[str, str]:
    """Of the later of a pair, unless only that is in a saved quiz. A draft can only be trashed."""
    in_quizzes = (bench.quiz_contents or {}).values()
    ids = sorted(
        map(int, refs), key=lambda at: (all(at not in q.questions for q in in_quizzes), at)
    )
    post = bench.posts[bisect_left(bench.posts, ids[-1], key=lambda post: post.id)]
    return f"id:{post.id}", "status=draft" if post.status == "publish" else "status=trash"


def _filling(advice: Recommendation, given: Arguments) -> list[str]:
    """The cheapest cure first: a roll-up, then the run's files, then finer filing."""
    site = [*given.bench, *given.request]
    if advice.key == ROLL_UP:
        return ["subjects", "roll-up", *site, "-o", "roll-up.json"]
    if given.paths and not any(map(_is_pulled, given.paths)):
        files = [*given.paths, *given.assume]
        return ["plan", *files, *site, "--fill-gaps", "--publish", "-o", "plan.json"]
    return ["subjects", "suggest", *site, "--fill-gaps", "-o", "plan.json"]


def _is_pulled(path: str) -> bool:
    """Such a folder holds the bench's own questions, so it fills no gap."""
    from qwsync.corpus.pulled import is_pulled  # an audit without files needs no reader

    return is_pulled(Path(path))


def _removal(slug: str, given: Arguments, bench: Bench) -> list[str]:
    """Drafts, trash or children keep a subject from being deleted, so those come first."""
    (term_id,) = (one.id for one in bench.subjects if one.slug == slug)
    if any(one.parent == term_id for one in bench.subjects):
        return ["subjects", "list", *given.bench]
    if any(term_id in post.subject_ids and post.status != "auto-draft" for post in bench.posts):
        query = f"subject:{slug} status:*"
        return ["edit", query, "--remove-subject", slug, *given.bench, "-o", "edit.json"]
    return ["subjects", "delete", slug, *given.bench, "-o", "delete.json"]


def command_for(advice: Recommendation, given: Arguments, known: Circumstances) -> str | None:
    """The command that plans the repair, or else the one that shows most about the fault."""
    kind, areas = advice.kind, rules_by_area()
    files = [*given.paths, *given.assume]
    if _is_repaired_by_fix(advice, known.findings):
        words = ["fix", *given.bench, "-o", "fix.json"]
    elif kind == "unordered_numbers":
        words = ["fix", "--sort-numbers", *given.bench, "-o", "fix.json"]
    elif kind == "empty_explanation" and known.files_fill_explanations:
        words = ["fix", *files, *given.bench, "-o", "fix.json"]
    elif mending := _mending(advice, given, known):
        words = mending
    elif kind == "thin_pool":
        words = _filling(advice, given)
    elif kind == "probe_subject":
        words = _removal(advice.key.partition(":")[2], given, known.bench)
    elif kind in ("record_rejected", "record_held"):
        words = ["plan", *files, *given.bench, "-o", "plan.json"]
    elif kind in ("validator_disagreement", "capacity_disagreement", "plugin_table_missing"):
        words = ["doctor", *given.bench]
    elif kind in areas["leaks"]:
        words = ["screen", "leaks", *given.bench]
    elif kind in areas["reading"] or kind in ("same_questions", "identical_copies", "not_corpora"):
        words = ["inventory", *files]
    elif kind in all_rules():
        words = ["explain", kind]
    else:
        return None
    return command_line(*words)
