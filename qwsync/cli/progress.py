"""One line on stderr, on a terminal only, that shows what a slow command is doing."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from qwsync.core.progress import WATCHER, Activity

if TYPE_CHECKING:
    from rich.live import Live

_QUIET_SECONDS = 0.7  # a quicker command draws nothing, and never loads rich
_FRAME_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_shown() -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") in ("dumb", "unknown"):
        yield
        return
    line, finished = _ProgressLine(), threading.Event()

    def keep_drawing() -> None:
        with suppress(OSError):  # a terminal that is gone must not stop the job
            while not finished.wait(_FRAME_SECONDS):
                line.draw()

    token = WATCHER.set(line)
    threading.Thread(target=keep_drawing, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        WATCHER.reset(token)
        line.pause()


class _ProgressLine:
    def __init__(self) -> None:
        self.steps = [Activity("Working")]
        self._started = self._quiet_since = time.monotonic()
        self._pauses = 0
        self._live: Live | None = None
        self._lock = threading.Lock()

    def pause(self) -> None:
        with self._lock, suppress(OSError):
            self._pauses += 1
            live, self._live = self._live, None
            if live:
                live.stop()

    @contextmanager
    def paused(self, note: str) -> Iterator[None]:
        self.pause()
        has_note = bool(note) and _is_in_foreground()
        if has_note:
            _write(f"{note}\r")
        try:
            yield
        finally:
            if has_note:
                _write(_CLEAR_LINE)
            self._quiet_since = time.monotonic()
            self._pauses -= 1

    def draw(self) -> None:
        with self._lock:
            is_due = time.monotonic() - self._quiet_since >= _QUIET_SECONDS
            if self._pauses or not is_due or not _is_in_foreground():
                return
            from rich.console import Console
            from rich.live import Live
            from rich.progress_bar import ProgressBar
            from rich.table import Table

            if self._live is None:
                console = Console(stderr=True, markup=False, highlight=False)
                self._live = Live(
                    console=console, auto_refresh=False, transient=True, redirect_stdout=False
                )
                self._live.start()
                console.show_cursor()  # or a kill, or Ctrl-Z, would leave the shell without one
            step = self.steps[-1]
            count = f"{step.done:,}" if step.done or step.total else ""
            row = Table.grid(padding=(0, 1))
            row.add_row(
                step.doing,
                ProgressBar(step.total, step.done, width=20),
                f"{count} of {step.total:,}" if step.total else count,
                str(timedelta(seconds=round(time.monotonic() - self._started))),
            )
            self._live.update(row, refresh=True)


def _is_in_foreground() -> bool:
    """A job that the shell runs in the background must not draw over what is typed."""
    try:
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    except OSError:  # the terminal does not control this process, so it has no background
        return True


def _write(text: str) -> None:
    with suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)
