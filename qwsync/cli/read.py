"""`qwsync read`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from qwsync import api
from qwsync.cli import options
from qwsync.cli.output import finish, working


def read(
    file: Annotated[Path, Argument(metavar="FILE", help="A question file.", show_default=False)],
    assume_lang: options.AssumeLang = None,
    assume_difficulty: options.AssumeDifficulty = None,
    form: options.Form = options.Format.TEXT,
    fail_on: options.FailOn = options.Threshold.ERROR,
) -> None:
    """Show a file's questions as qwsync understood them, and where it found each field."""
    with working("Reading"):
        report = api.read(file, assume_lang=assume_lang, assume_difficulty=assume_difficulty)
    finish(report, form, fail_on)
