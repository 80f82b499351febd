"""The course of an apply or a rollback: read, guard, ask, write, read back."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qwsync.apply import creations, edits, guards, subjects  # noqa: F401 - they register steps
from qwsync.apply.journal import Journal
from qwsync.apply.log import find_plan
from qwsync.apply.report import Preview, WriteReport, preview_of, tally
from qwsync.apply.state import Command, PlanOnSite, SiteState
from qwsync.apply.steps import PlacedStep, judge_plan
from qwsync.apply.writer import ShowProgress, SiteWriter
from qwsync.config import BenchSettings, Config
from qwsync.core.collector import collector_paused
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding
from qwsync.core.rules.apply import REINDEX_FAILED
from qwsync.core.words import counted
from qwsync.plan.changes import CreateQuestion, Plan
from qwsync.plan.file import read_plan
from qwsync.plan.history import FROM_MARKS
from qwsync.wordpress.runner import WpCli

Confirm = Callable[[Preview], bool]
_PLAN_ID = re.compile("[0-9a-f]{4,}")
_MOST_FRUITLESS_READINGS = 5


class Job:
    def __init__(
        self,
        command: Command,
        file_or_id: Path,
        bench: BenchSettings,
        config: Config,
        progress: ShowProgress | None,
        force: bool = False,
    ) -> None:
        guards.require_writable(bench)
        assert bench.wp is not None
        self._command, self._name = command, str(file_or_id)
        self._bench, self._config, self._force = bench, config, force
        is_id = _PLAN_ID.fullmatch(self._name) and not file_or_id.is_file()
        if not is_id and command == "rollback" and not file_or_id.exists():
            raise QwsyncError(
                f"There is no file {file_or_id}. Give the plan's id from `qwsync log`."
            )
        self._file = None if is_id else read_plan(file_or_id)
        self._journal = None if is_id else Journal(file_or_id)
        self._wp = WpCli(bench.wp, bench.ssh, config.timeout)
        self._writer = SiteWriter(self._wp, progress)

    def run(self, confirm: Confirm) -> WriteReport:
        site = self._read()
        plan, journal = self._file or self._plan_on(site), self._journal
        last_run = journal.last_run(plan.id) if journal else None

        @collector_paused()
        def judged(site: SiteState) -> tuple[PlanOnSite, list[PlacedStep]]:
            view = PlanOnSite(plan, site, self._command, last_run)
            return view, judge_plan(view)

        view, steps = judged(site)
        self._guard(view, steps)
        if confirm(preview_of(view, steps, self._wp.label)) is not True:
            raise QwsyncError("Not confirmed. Nothing was written.")

        if journal:
            journal.begin(self._command, plan.id)
        fruitless = 0
        while True:
            tried = len(self._writer.attempts)
            with self._may_have_written():
                is_finished = self._writer.write(steps, view)
                reindex_failure = self._reindex() if is_finished else None
                del site, view, steps  # Two readings of a large bench need not be held at once.
                site = self._read()
                view, steps = judged(site)
                fruitless = fruitless + 1 if tried == len(self._writer.attempts) else 0
                if is_finished:
                    break
                if fruitless == _MOST_FRUITLESS_READINGS:
                    raise QwsyncError(
                        "Questions keep changing between qwsync's check and its writing."
                    )
            if self._command == "apply" and not self._writer.attempts:
                # An edited question is only left alone by now. A new duplicate still stops it all.
                creations = [one for one in steps if isinstance(one.change, CreateQuestion)]
                guards.require_no_stale(creations)

        results = tally(view, steps, self._writer.attempts)
        if journal:
            journal.end(results.metrics)
        results.findings += filter(None, [reindex_failure, journal.finding if journal else None])
        return WriteReport.of(
            results,
            command=self._command,
            plan_id=plan.id,
            home_url=site.bench.origin.home_url or plan.home_url,
            plan_name=self._name,
        )

    @collector_paused()
    def _read(self) -> SiteState:
        site = SiteState(self._bench, self._config)
        if self._file:
            guards.require_right_site(self._file, site, self._config)
        guards.require_plugin_tables(site)
        return site

    def _plan_on(self, site: SiteState) -> Plan:
        plan = find_plan(self._name, site)
        if plan.command == FROM_MARKS and self._command == "apply":
            raise QwsyncError(f"The site holds only the marks of {plan.id}. Give its plan file.")
        return plan

    def _guard(self, view: PlanOnSite, steps: list[PlacedStep]) -> None:
        if self._command == "apply":
            guards.require_no_stale(steps)
            guards.require_subjects(steps, view)
            if not self._force:
                guards.require_modest(steps, view.site)

    @contextmanager
    def _may_have_written(self) -> Iterator[None]:
        try:
            yield
        except QwsyncError as error:
            done = sum(bool(attempt.tally) for attempt in self._writer.attempts.values())
            raise QwsyncError(
                f"{error}\nThe {self._command} stopped with {counted(done, 'change')} known to "
                "be written. It is safe to run the same command again."
            ) from None

    def _reindex(self) -> Finding | None:
        has_written = any(attempt.tally for attempt in self._writer.attempts.values())
        if self._bench.reindex_command and has_written:
            try:
                self._wp.run_shell(self._bench.reindex_command)
            except QwsyncError as error:
                return REINDEX_FAILED.finding(str(error))
        return None
