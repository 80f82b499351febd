"""The course of an apply or a rollback: read, guard, ask, write, read back."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qwsync.apply import guards
from qwsync.apply.backward import survey_rollback
from qwsync.apply.forward import survey_apply
from qwsync.apply.journal import Journal
from qwsync.apply.reading import Reading
from qwsync.apply.report import Command, Preview, WriteReport, count_writes, tally
from qwsync.apply.standing import Standing, missing_difficulties
from qwsync.apply.writer import Progress, Writer
from qwsync.bench.load import read_rows
from qwsync.config import BenchSettings, Config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding
from qwsync.core.rules.apply import REINDEX_FAILED
from qwsync.core.words import counted
from qwsync.plan.file import read_plan
from qwsync.wordpress.runner import WpCli

Confirm = Callable[[Preview], bool]
_MOST_READINGS = 5


class Job:
    def __init__(
        self,
        command: Command,
        plan_path: Path,
        bench: BenchSettings,
        config: Config,
        progress: Progress | None,
        force: bool = False,
    ) -> None:
        guards.require_writable(bench)
        assert bench.wp is not None
        self._plan = read_plan(plan_path)
        guards.require_sound(self._plan)
        self._command = command
        self._plan_path = plan_path
        self._bench = bench
        self._config = config
        self._force = force
        self._journal = Journal(plan_path)
        self._wp = WpCli(bench.wp, bench.ssh, config.timeout)
        self._writer = Writer(self._wp, self._plan, command == "rollback", progress)

    def run(self, confirm: Confirm) -> WriteReport:
        site, standings = self._survey()
        self._guard(site, standings)
        if any(one.task and one.task.operation == "trash" for one in standings):
            self._writer.may_delete = not self._writer.site_has_trash()
        if confirm(self._preview(site, standings)) is not True:
            raise QwsyncError("Not confirmed. Nothing was written.")

        self._journal.begin(self._command, self._plan.id)
        self._write(site, standings)
        del site, standings  # Two readings of a large bench need not be held at once.
        reindex_failure = self._reindex()
        with self._may_have_written():
            _, read_back = self._survey()
        results = tally(self._command, read_back, self._writer)
        self._journal.end(results.metrics)
        results.findings += filter(None, [reindex_failure, self._journal.finding])
        return WriteReport.of(
            results,
            command=self._command,
            home_url=self._plan.home_url,
            plan_path=str(self._plan_path),
        )

    def _survey(self) -> tuple[Reading, list[Standing]]:
        site = Reading(read_rows(self._bench, self._config), self._config.plugin)
        guards.require_right_site(self._plan, site)
        survey = survey_apply if self._command == "apply" else survey_rollback
        return site, survey(self._plan, site)

    def _guard(self, site: Reading, standings: list[Standing]) -> None:
        if self._command == "apply":
            guards.require_fresh(standings)
            guards.require_subjects(self._plan, standings, site)
            if not self._force:
                guards.require_modest(standings, site)

    def _write(self, site: Reading, standings: list[Standing]) -> None:
        for _ in range(_MOST_READINGS):
            with self._may_have_written():
                if self._writer.write(standings, site):
                    return
                site, standings = self._survey()
            if not self._writer.attempts:
                self._guard(site, standings)
            tried = {id(attempt.standing.step) for attempt in self._writer.attempts}
            standings = [one for one in standings if id(one.step) not in tried]
        raise QwsyncError(
            "Questions keep appearing on the site between qwsync's check and its writing. "
            "Run the same command again when the site is quieter."
        )

    @contextmanager
    def _may_have_written(self) -> Iterator[None]:
        try:
            yield
        except QwsyncError as error:
            done = sum(attempt.outcome == "written" for attempt in self._writer.attempts)
            raise QwsyncError(
                f"{error}\nThe {self._command} stopped with {counted(done, 'question')} known to "
                "be written. It is safe to run the same command again."
            ) from None

    def _reindex(self) -> Finding | None:
        if self._bench.reindex_command and self._writer.attempts:
            try:
                self._wp.run_shell(self._bench.reindex_command)
            except QwsyncError as error:
                return REINDEX_FAILED.finding(str(error))
        return None

    def _preview(self, site: Reading, standings: list[Standing]) -> Preview:
        work = [one for one in standings if one.task]
        statuses = Counter((one.task.guid is None, one.task.status) for one in work if one.task)
        present = set(site.bench.slug_by_id.values())
        slugs = [subject.slug for subject in self._plan.new_subjects]
        return Preview(
            command=self._command,
            home_url=self._plan.home_url,
            route=self._wp.label,
            writes=count_writes(self._command, work, self._writer.may_delete),
            goes_live=statuses[False, "publish"],
            unpublished=statuses[True, "draft"],
            already_done=sum(one.state == "done" and not one.task for one in standings),
            left_alone=sum(one.state == "edited" for one in standings),
            subjects=[slug for slug in slugs if (slug in present) == self._writer.is_rollback],
            difficulties=missing_difficulties(work, site),
            last_run=self._journal.last_run(self._plan.id),
        )
