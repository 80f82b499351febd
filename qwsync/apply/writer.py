"""Send tasks to the site, in as few WP-CLI calls as PHP's memory allows."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from qwsync.apply.reading import Reading
from qwsync.apply.standing import Standing, missing_difficulties
from qwsync.bench.rows import META_KEYS
from qwsync.core.marks import ROLLED_BACK_META, WRITTEN_META
from qwsync.plan.model import Plan
from qwsync.wordpress.runner import WpCli, php_source

# PHP holds a call's JSON about a dozen times over, and often has only 128 MB.
CALL_BYTES = 2_000_000
_PHP_FILES = ("session", "checks", "terms", "fields", "posts", "write")

Progress = Callable[[int, int], None]  # questions dealt with, and their total


@dataclass(frozen=True)
class Attempt:
    """What the far side made of a task, in a batch that it then committed."""

    standing: Standing
    outcome: Literal["written", "edited", "failed"]
    post_id: int | None
    why: str


@dataclass
class Writer:
    wp: WpCli
    plan: Plan
    is_rollback: bool
    progress: Progress | None
    may_delete: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    subjects: dict[str, str] = field(default_factory=dict)  # what became of each, by slug

    def site_has_trash(self) -> bool:
        sources = [php_source("site"), php_source("guard"), php_source("has_trash", __package__)]
        (answer,) = self.wp.run_php(sources, {})
        return bool(answer.data)

    def write(self, standings: list[Standing], site: Reading) -> bool:
        """False if the site must be read again: it has gained questions, or another run wrote.

        With no tasks it still takes the lock, since a killed client's script may be running on.
        """
        work = [one for one in standings if one.task]
        total = len(self.attempts) + len(work)
        census = site.census
        sources = [php_source("site"), *(php_source(name, __package__) for name in _PHP_FILES)]
        calls = list(_calls(work))
        for call in calls:
            payload = self._payload(call, site, is_last=call is calls[-1]) | {"census": census}
            waiting = iter(call)
            with closing(self.wp.run_php(sources, payload)) as records:
                for kind, data in records:
                    if kind == "outdated":
                        return False
                    if kind == "census":
                        census = data
                    elif kind == "subject":
                        self.subjects.update([data])
                    else:
                        self.attempts += [Attempt(next(waiting), **result) for result in data]
                        if self.progress:
                            self.progress(len(self.attempts), total)
        return True

    def _payload(self, call: list[Standing], site: Reading, is_last: bool) -> dict[str, object]:
        new = self.plan.new_subjects
        return {
            "prefix": site.bench.origin.prefix,
            "patience": self.wp.timeout,
            "plan_id": self.plan.id,
            "written_meta": WRITTEN_META,
            "rolled_back_meta": ROLLED_BACK_META,
            "sealed_meta": META_KEYS,
            "may_delete": self.may_delete,
            "create_difficulties": missing_difficulties(call, site),
            "create_subjects": [] if self.is_rollback else [(one.slug, one.name) for one in new],
            "delete_subjects": [one.slug for one in new] if self.is_rollback and is_last else [],
            "count_terms": self._term_slugs() if is_last else [],
            "tasks": [vars(one.task) for one in call],
        }

    def _term_slugs(self) -> list[str]:
        states = (state for step in self.plan.writes for state in (step.before, step.after))
        slugs: set[str] = set()
        for state in filter(None, states):
            slugs.update(state.fields.subjects, [state.fields.difficulty or ""])
        return sorted(slugs)


def _calls(work: list[Standing]) -> Iterator[list[Standing]]:
    call: list[Standing] = []
    size = 0
    for one in work:
        if size >= CALL_BYTES:
            yield call
            call, size = [], 0
        call.append(one)
        size += len(json.dumps(vars(one.task)))
    yield call
