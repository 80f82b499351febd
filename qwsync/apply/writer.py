"""Send tasks to the site, in as few WP-CLI calls as PHP's memory allows."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from qwsync.apply.state import PlanOnSite
from qwsync.apply.steps import PlacedStep
from qwsync.bench.rows import DIFFICULTY_TAXONOMY, META_KEYS
from qwsync.core import marks
from qwsync.core.question import DIFFICULTIES
from qwsync.plan.history import FROM_MARKS
from qwsync.plan.stored import NO_POSITION
from qwsync.wordpress.runner import WpCli, php_source

# PHP holds a call's JSON about a dozen times over, and often has only 128 MB.
CALL_BYTES = 2_000_000
_PHP_FILES = ("state", "session", "questions", "subjects", "write")

ShowProgress = Callable[[int, int], None]  # changes dealt with, and their total


@dataclass(frozen=True)
class Attempt:
    """What PHP made of a task, in a batch that it then committed."""

    placed: PlacedStep
    outcome: Literal["written", "edited", "failed"]
    why: str

    @property
    def tally(self) -> str | None:
        task = self.placed.step.task
        return task.tally if task and self.outcome == "written" else None


@dataclass
class _Call:
    options: dict[str, str] = field(default_factory=dict)  # the site's copy of the plan
    steps: list[PlacedStep] = field(default_factory=list)
    size: int = 0


@dataclass
class SiteWriter:
    wp: WpCli
    progress: ShowProgress | None
    attempts: dict[int, Attempt] = field(default_factory=dict)  # by the change's position

    def write(self, steps: list[PlacedStep], view: PlanOnSite) -> bool:
        """False if the site must be read again: its questions have changed, or another run wrote.

        With no tasks it still takes the lock, since a killed client's script may be running on.
        """
        work = [one for one in steps if one.step.task and one.position not in self.attempts]
        total, site = len(self.attempts) + len(work), view.site
        sources = [php_source("site"), *(php_source(name, __package__) for name in _PHP_FILES)]
        # Each call hands these on to the next, as it has left them.
        expected = {
            "checksum": site.checksum,
            "log_rows": site.history.length,
            "term_ids": {slug: term_id for term_id, slug in view.slug_of.items()},
        }
        calls = list(_calls(work, view))
        for call in calls:
            payload = self._payload(call, view, is_last=call is calls[-1]) | {"expected": expected}
            waiting = iter(call.steps)
            with closing(self.wp.run_php(sources, payload)) as records:
                for kind, data in records:
                    if kind == "outdated":
                        return False
                    if kind == "expected":
                        expected = data
                        continue
                    for (outcome, why), placed in zip(data, waiting, strict=False):
                        self.attempts[placed.position] = Attempt(placed, outcome, why)
                    if self.progress:
                        self.progress(len(self.attempts), total)
        return True

    def _payload(self, call: _Call, view: PlanOnSite, is_last: bool) -> dict[str, object]:
        was_run = call.steps or view.events or view.has_marks
        return {
            "prefix": view.site.bench.origin.prefix,
            "patience": self.wp.timeout,
            "plan_id": view.plan.id,
            "has_transactions": view.site.has_transactions,
            "written_meta": marks.WRITTEN_META,
            "rolled_back_meta": marks.ROLLED_BACK_META,
            "undo_meta": marks.UNDO_META + view.plan.id,
            "history_options": marks.HISTORY_OPTIONS,
            "hashed_meta": META_KEYS,
            "options": call.options,
            "difficulties": missing_difficulties(call.steps, view),
            "subjects_to_count": sorted(view.slugs) if is_last and was_run else None,
            "tasks": [_as_sent(one, view) for one in call.steps],
        }


def missing_difficulties(steps: list[PlacedStep], view: PlanOnSite) -> list[str]:
    """The plugin's three terms need no permission: no question is valid without one."""
    missing = [slug for slug in DIFFICULTIES if slug not in view.site.difficulties]
    terms = (one.step.task.values.get("terms", {}) for one in steps if one.step.task)
    needed = {slug for one in terms for slug in one.get(DIFFICULTY_TAXONOMY, ())}
    return [slug for slug in missing if slug in needed]


def _as_sent(placed: PlacedStep, view: PlanOnSite) -> dict[str, Any]:
    task = placed.step.task
    assert task
    sent = {name: getattr(task, name) for name in task.__slots__ if name not in ("values", "tally")}
    position = NO_POSITION if view.plan.command == FROM_MARKS else placed.position
    return task.values | sent | {"position": position, "is_question": placed.is_question}


def _calls(work: list[PlacedStep], view: PlanOnSite) -> Iterator[_Call]:
    """The site gets its copy of the plan before the first task."""
    plan = replace(view.plan, term_ids=view.term_ids)
    options = view.site.history.options_for(plan) if work else {}
    call = _Call()
    items: list[tuple[str, str] | PlacedStep] = [*options.items(), *work]
    for item in items:
        if call.size >= CALL_BYTES:
            yield call
            call = _Call()
        if isinstance(item, PlacedStep):
            call.steps.append(item)
            call.size += len(json.dumps(_as_sent(item, view)))
        else:
            call.options.update([item])
            call.size += len(item[1]) // 4  # One long string takes PHP far less than JSON does.
    yield call
