"""`decide`, and its dialogue of one key for each item."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import BenchFlags, WhereFlags, argument, option, switch
from qwsync.cli.output import say
from qwsync.cli.section import Section
from qwsync.core.invocation import INVOCATION, command_line
from qwsync.core.progress import paused, working

if TYPE_CHECKING:
    from qwsync.core.report import Report
    from qwsync.decide.turns import Turn

section = Section("Give verdicts")

# An arrow or a function key comes as a sequence that ends in a letter, which must decide nothing.
_KEY = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[^\x03\x1b])?|.", re.DOTALL)
_CTRL_C = "\x03"
_ALSO = {" ": "next", "\x1b[C": "next", "\x1b[D": "back", _CTRL_C: "quit", "\x04": "quit"}
_BENCH_ENDINGS = (".sql", ".sql.gz", ".sqlite", ".xml", ".xml.gz")


@section.command(BenchFlags, WhereFlags)
def decide(
    file: Annotated[
        Path | None, argument("[PLAN|SHEET]", "A plan, or a filled sheet; without one, the bench.")
    ] = None,
    flags: Annotated[bool, switch("--flags", "Only flags: of a plan, its new questions'.")] = False,
    to_sheet: Annotated[
        Path | None, option("FILE", "Write the items to an .xlsx or .csv sheet instead.")
    ] = None,
    **shared: Any,
) -> "Report":
    """Give verdicts on held records, pairs and flags: one key each, or from a sheet."""
    shared |= _source(file) | {"flags": flags, "to_sheet": to_sheet}
    if "sheet" in shared or to_sheet:
        with working("Reading"):
            return api.decide(**shared)
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        write = command_line(*INVOCATION.get().words, "--to-sheet", "review.xlsx")
        raise api.QwsyncError(
            "There is no terminal to ask in. Write a sheet, fill in its verdicts, and store them:\n"
            f"  {write}\n  qwsync decide review.xlsx"
        )
    with ExitStack() as until_done:
        keyboard = _Keyboard(until_done)
        report = api.decide(ask=keyboard.ask, **shared)
    if keyboard.is_interrupted:
        say(api.render(report, "text").rstrip())
        raise KeyboardInterrupt
    return report


def _source(file: Path | None) -> dict[str, Path]:
    from qwsync.config import load_config
    from qwsync.plan.file import looks_like_plan

    if file is None:
        return {}
    if looks_like_plan(file) or file.suffix.lower() == ".json":
        return {"plan": file}
    is_name = not file.is_file() and str(file) in load_config().benches
    if is_name or file.name.lower().endswith(_BENCH_ENDINGS):
        raise api.QwsyncError(f"For a bench, run: {command_line('decide', '--bench', file)}")
    return {"sheet": file}


class _Keyboard:
    def __init__(self, until_done: ExitStack) -> None:
        from rich.console import Console

        self._console = Console(stderr=True, highlight=False, emoji=False, markup=False)
        self.is_interrupted = False
        self._until_done = until_done
        until_done.enter_context(working("Looking for what to decide"))
        self._keys: deque[str] | None = None

    def ask(self, turn: "Turn") -> str:
        from qwsync.pages.item import item_page

        if self._keys is None:
            self._until_done.enter_context(paused())
            self._until_done.enter_context(_single_keys())
            self._keys = deque()
        console = self._console
        console.print(item_page(turn, has_styles=console.color_system is not None))
        console.print("Your key? ", end="")
        answers = {word[0]: word for word in (*turn.item.verdicts, *turn.moves)}
        answers |= {key: move for key, move in _ALSO.items() if move in turn.moves}
        while (key := self._next_key(self._keys)) not in answers:
            console.bell()
        self.is_interrupted = key == _CTRL_C
        console.print(answers[key], end="\n\n" if answers[key] == "quit" else "\n")
        return answers[key]

    @staticmethod
    def _next_key(keys: deque[str]) -> str:
        if not keys:
            typed = os.read(sys.stdin.fileno(), 1024).decode(errors="replace") or "\x04"
            keys += (key.lower() if len(key) == 1 else key for key in _KEY.findall(typed))
        return keys.popleft()


@contextmanager
def _single_keys() -> Iterator[None]:
    """Ctrl-C is read in its turn, as a key, so that it can't overtake the verdict before it.

    What was typed before the first item was shown is dropped.
    """
    import termios

    terminal = sys.stdin.fileno()
    usual, mode = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
    mode[3] &= ~(termios.ICANON | termios.ECHO | termios.ISIG)
    mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
    termios.tcsetattr(terminal, termios.TCSAFLUSH, mode)
    try:
        yield
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, usual)
