"""The command line: parse, call the API, print. Heavy modules load inside a command."""

import atexit
import gc
import io
import sys
import traceback
from contextlib import redirect_stderr
from pathlib import Path

from qwsync.cli.app import build_app
from qwsync.cli.output import say
from qwsync.core.errors import QwsyncError


def main() -> None:
    # A bench is millions of small objects in no cycles; the collector's default pace would
    # walk them again and again.
    gc.set_threshold(1_000_000, 50, 100)
    # A thread that talks to a server must not wait long for one that computes.
    sys.setswitchinterval(0.0002)
    atexit.register(gc.freeze)  # or Python searches every loaded module for cycles as it exits
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app = build_app(sys.argv[1:])
        sys.exit(app(prog_name="qwsync", standalone_mode=False))
    except Exception as error:  # Python's own exit status would be 1, which means findings
        say(_usage_error(error) or f"qwsync: {_in_words(error)}")
        sys.exit(2)


def _usage_error(error: Exception) -> str | None:
    """What typer would print. It quotes arguments, so it must go through `say`."""
    if not hasattr(error, "show"):
        return None
    with redirect_stderr(io.StringIO()) as printed:
        error.show()
    message = printed.getvalue().rstrip()
    if "extra argument" in message and "://" in message:
        return f"{message}\nPut --bench before a database's URL."
    return message


def _in_words(error: Exception) -> str:
    if isinstance(error, QwsyncError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}."
    if isinstance(error, MemoryError):
        return "out of memory."
    # Its message is left out, since it can quote a password or a key.
    return (
        f"internal error ({type(error).__name__} at {_last_own_line(error)}), so the job was not "
        "finished. This is a bug in qwsync: please report this line."
    )


def _last_own_line(error: Exception) -> str:
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if Path(frame.filename).is_relative_to(package)][-1]
    return f"{Path(last.filename).relative_to(package).as_posix()}:{last.lineno}"
