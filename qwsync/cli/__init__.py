"""The command line: parse, call the API, print. Heavy modules load inside a command."""

import gc
import io
import sys

from qwsync.cli.app import app
from qwsync.cli.output import say
from qwsync.core.errors import QwsyncError


def main() -> None:
    # A bench is millions of small objects in no cycles; the collector's default pace would
    # walk them again and again.
    gc.set_threshold(1_000_000, 50, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="qwsync")
    except QwsyncError as error:
        say(f"qwsync: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"qwsync: {place}{error.strerror or error}.")
        sys.exit(2)
