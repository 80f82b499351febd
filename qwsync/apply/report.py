"""What a run shows before it writes, and its closing tally."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from qwsync.apply.journal import Run
from qwsync.apply.standing import Standing
from qwsync.apply.writer import Attempt, Writer
from qwsync.core.report import Report, Results, Rule
from qwsync.core.rules import apply as rules
from qwsync.core.words import counted, excerpt, listed
from qwsync.pages.render import render_template

Command = Literal["apply", "rollback"]

# The kinds of write, by metric key.
_WRITES: dict[Command, tuple[str, ...]] = {
    "apply": ("created", "published", "updated", "saved_again"),
    "rollback": ("trashed", "deleted", "restored", "saved_again"),
}
_WHY_KEPT = {
    "used": "a question or another subject uses it",
    "edited": "it was edited on the site",
    "refused": "WordPress refused to delete it",
}


@dataclass(frozen=True)
class Preview:
    """What is about to be written. `str()` gives it as the command line shows it."""

    command: Command
    home_url: str
    route: str
    writes: dict[str, int]  # questions by kind of write, named as in the metrics
    goes_live: int  # of those created
    unpublished: int  # of those updated
    already_done: int
    left_alone: int
    subjects: list[str]  # slugs to create, or to delete if unused
    difficulties: list[str]  # terms that the site lacks, to create
    last_run: Run | None

    def __str__(self) -> str:
        return render_template("apply.preview.txt.j2", preview=self).rstrip()


class WriteReport(Report):
    home_url: str = Field(exclude=True)
    plan_path: str = Field(exclude=True)


def count_writes(command: Command, work: Iterable[Standing], deletes: bool) -> dict[str, int]:
    counts = Counter(_kind_of_write(one, deletes) for one in work)
    return {kind: counts[kind] for kind in _WRITES[command]}


def _kind_of_write(standing: Standing, deletes: bool) -> str:
    assert standing.task
    return {
        "create": "created",
        "finish": "created",
        "change": "published" if standing.step.action == "publish" else "updated",
        "save": "saved_again",
        "restore": "restored",
        "trash": "deleted" if deletes else "trashed",
    }[standing.task.operation]


def tally(command: Command, read_back: list[Standing], writer: Writer) -> Results:
    """The read-back decides what is verified; the writer's word only explains a miss."""
    attempts = {id(attempt.standing.step): attempt for attempt in writer.attempts}
    misses: dict[tuple[Rule, str], list[Standing]] = defaultdict(list)
    for one in read_back:
        if one.state != "done":
            misses[_miss(one, attempts.get(id(one.step)))].append(one)
    missed: Counter[Rule] = Counter()
    results = Results()
    for (rule, why), group in misses.items():
        missed[rule] += len(group)
        message = f"{counted(len(group), 'question')} ({listed([one.name for one in group])}): "
        refs = [ref for one in group for ref in one.refs]
        results.findings.append(rule.finding(f"{message}{why.rstrip('.')}.", refs))

    written = [attempt.standing for attempt in writer.attempts if attempt.outcome == "written"]
    touched = {id(one.step) for one in written}
    verified = [one for one in read_back if one.state == "done"]
    subjects_done = "created" if command == "apply" else "deleted"
    figures = {
        "planned": len(read_back),
        **count_writes(command, written, writer.may_delete),
        "already_done": sum(id(one.step) not in touched for one in verified),
        "verified": len(verified),
        "left_alone": missed[rules.LEFT_ALONE],
        "failed": missed[rules.WRITE_FAILED] + missed[rules.READ_BACK_FAILED],
        f"subjects_{subjects_done}": list(writer.subjects.values()).count(subjects_done),
    }
    results.metrics.update({f"{command}.{name}": figure for name, figure in figures.items()})
    results.findings += [
        rules.SUBJECT_KEPT.finding(f"The subject {slug} stays: {_WHY_KEPT[outcome]}.")
        for slug, outcome in writer.subjects.items()
        if outcome in _WHY_KEPT
    ]
    return results


def _miss(standing: Standing, attempt: Attempt | None) -> tuple[Rule, str]:
    if attempt is None:
        is_ours = standing.state == "pending"
        return rules.READ_BACK_FAILED if is_ours else rules.LEFT_ALONE, standing.why
    if attempt.outcome == "written":
        return rules.READ_BACK_FAILED, standing.why
    rule = rules.LEFT_ALONE if attempt.outcome == "edited" else rules.WRITE_FAILED
    return rule, excerpt(attempt.why, 300)
