"""Review many questions at once, and stop cleanly."""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue

from qwsync.screens.models.http import StopError
from qwsync.screens.review.outcomes import Item, Review
from qwsync.screens.review.reviewer import Reviewer

Progress = Callable[[int, int], None]  # questions done, and in all


def review_all(
    items: Sequence[Item], reviewer: Reviewer, concurrency: int, progress: Progress | None = None
) -> list[Review | None]:
    """A review for each item, or None where the run stopped before all its stages were done."""
    return _Workers(items, reviewer).run(concurrency, progress)


class _Workers:
    def __init__(self, items: Sequence[Item], reviewer: Reviewer) -> None:
        self._budget = reviewer.calls.budget
        self._reviews = [Review(item) for item in items]
        self._steps_left = [len(reviewer.steps)] * len(items)
        # In the questions' order, so that a run that stops leaves few of them half done.
        self._jobs = ((at, step) for at in range(len(items)) for step in reviewer.steps)
        self._lock = threading.Lock()
        self._news: SimpleQueue[None] = SimpleQueue()
        self._running = 0
        self._done = 0
        self._crash: BaseException | None = None

    def run(self, concurrency: int, progress: Progress | None) -> list[Review | None]:
        try:
            self._start(concurrency)
            self._wait(progress)
        except KeyboardInterrupt:
            # Replies on their way are paid for, so wait for them. A second interrupt does not.
            self._abandon("The run was interrupted.")
            self._wait(progress)
        finally:
            if self._running:
                self._abandon("The run failed.")
        if self._crash:
            raise self._crash
        steps_left = zip(self._reviews, self._steps_left, strict=True)
        return [None if left else review for review, left in steps_left]

    def _start(self, concurrency: int) -> None:
        for _ in range(concurrency):
            with self._lock:
                threading.Thread(target=self._work, daemon=True).start()
                self._running += 1

    def _wait(self, progress: Progress | None) -> None:
        while True:
            is_over = not self._running
            if progress:
                progress(self._done, len(self._reviews))
            if is_over:
                return
            self._news.get()

    def _abandon(self, why: str) -> None:
        self._budget.stop(StopError(why))
        with self._lock:
            self._jobs.close()

    def _work(self) -> None:
        try:
            while job := self._next_job():
                self._do(*job)
        except BaseException as error:
            self._crash = error
            self._abandon("The run failed.")
        finally:
            with self._lock:
                self._running -= 1
            self._news.put(None)

    def _next_job(self) -> tuple[int, Callable[[Review], None]] | None:
        with self._lock:
            return next(self._jobs, None)

    def _do(self, at: int, step: Callable[[Review], None]) -> None:
        try:
            step(self._reviews[at])
        except StopError as error:
            # Nothing more is sent, but later questions may be in the cache.
            self._budget.stop(error)
            return
        with self._lock:
            self._steps_left[at] -= 1
            if not self._steps_left[at]:
                self._done += 1
                self._news.put(None)
