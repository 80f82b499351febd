"""A short history of a plan's runs, beside the plan file. The site holds the full record."""

import json
from datetime import datetime
from pathlib import Path

from pydantic import ConfigDict, Field

from qwsync.core.errors import QwsyncError
from qwsync.core.report import Finding, Metric, Value, utc_now
from qwsync.core.rules.apply import JOURNAL_UNUSABLE
from qwsync.core.versions import require_known_version
from qwsync.files import write_text

FORMAT_VERSION = 1
_KEPT_RUNS = 50


class JournalEntry(Value):
    model_config = ConfigDict(extra="forbid")

    command: str
    plan_id: str
    started_at: datetime = Field(default_factory=utc_now)
    tally: dict[str, Metric] | None = None  # None: it did not reach its end

    @property
    def applied_all(self) -> bool:
        tally = self.tally or {}
        return "apply.planned" in tally and tally["apply.planned"] == tally.get("apply.verified")


class _StoredJournal(Value):
    model_config = ConfigDict(extra="forbid")

    format_version: int = FORMAT_VERSION
    runs: list[JournalEntry]


class Journal:
    """One that can't be read or written gives a warning, and stops nothing."""

    def __init__(self, plan_path: Path) -> None:
        self.path = plan_path.with_name(f"{plan_path.name}.journal")
        self.finding: Finding | None = None
        self._runs = self._load()

    def last_run(self, plan_id: str) -> JournalEntry | None:
        return next((run for run in reversed(self._runs) if run.plan_id == plan_id), None)

    def has_run(self, plan_id: str) -> bool:
        return self.last_run(plan_id) is not None

    def begin(self, command: str, plan_id: str) -> None:
        self._runs.append(JournalEntry(command=command, plan_id=plan_id))
        self._save()

    def end(self, tally: dict[str, Metric]) -> None:
        self._runs[-1] = self._runs[-1].model_copy(update={"tally": tally})
        self._save()

    def _load(self) -> list[JournalEntry]:
        try:
            body = json.loads(self.path.read_bytes())
            if isinstance(body, dict) and body.get("format_version"):
                require_known_version(body["format_version"], FORMAT_VERSION, str(self.path))
            return _StoredJournal.model_validate(body).runs
        except FileNotFoundError:
            return []
        except (OSError, ValueError, RecursionError):
            self.finding = JOURNAL_UNUSABLE.finding(f"{self.path} can't be read, and starts anew.")
            return []

    def _save(self) -> None:
        stored = _StoredJournal(runs=self._runs[-_KEPT_RUNS:])
        try:
            write_text(self.path, stored.model_dump_json(indent=1) + "\n")
        except QwsyncError as error:
            self.finding = JOURNAL_UNUSABLE.finding(str(error))
