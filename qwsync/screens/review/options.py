"""How a review is to run."""

from dataclasses import dataclass
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.screens.flags import require_within

MAX_CONCURRENCY = 256


@dataclass(frozen=True)
class Options:
    checks: frozenset[str]
    sample: int | None
    seed: int
    pass_score: float
    concurrency: int
    max_calls: int | None
    max_cost: float | None
    calibrate: bool
    dry_run: bool
    out: Path | None

    def __post_init__(self) -> None:
        require_within("--sample", self.sample, 1)
        require_within("--pass-score", self.pass_score, 0, 1)
        require_within("--concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        require_within("--max-calls", self.max_calls, 0)
        require_within("--max-cost", self.max_cost, 0)

    def make_out_folder(self) -> None:
        """Before anything is paid for."""
        if self.out and not self.dry_run:
            try:
                self.out.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise QwsyncError(f"Cannot make the folder {self.out}: {error.strerror}.") from None
