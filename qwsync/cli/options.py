"""Arguments and flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    TEXT = "text"
    MD = "md"
    JSON = "json"


class Threshold(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NEVER = "never"


def _text(flag: str, metavar: str, description: str) -> object:
    return Option(flag, metavar=metavar, help=description, show_default=False)


_PATHS = Argument(metavar="PATH...", help="Question files, or folders of them.", show_default=False)
Paths = Annotated[list[Path], _PATHS]
OptionalPaths = Annotated[list[Path] | None, _PATHS]

Bench = Annotated[
    str | None,
    _text(
        "--bench",
        "NAME|URL|FILE",
        "A bench of qwsync.toml, a mysql:// URL, or a SQL dump, WXR export or snapshot.",
    ),
]
Wp = Annotated[str | None, _text("--wp", "COMMAND", "The shell command that runs WP-CLI.")]
Ssh = Annotated[str | None, _text("--ssh", "DEST", "Run the --wp command on this host.")]
Prefix = Annotated[str | None, _text("--prefix", "PREFIX", "The table prefix, among several.")]

Lang = Annotated[str | None, _text("--lang", "LANG", "The quiz's language (default: en).")]
Count = Annotated[int | None, _text("--count", "N", "The quiz's length (default: 10).")]
Difficulty = Annotated[str, Option(metavar="prog|easy|normal|hard", help="The quiz's difficulty.")]
Type = Annotated[
    str, Option("--type", metavar="mixed|multiple|boolean", help="The quiz's question type.")
]

AssumeLang = Annotated[
    str | None, _text("--assume-lang", "LANG", "The language of questions that name none.")
]
AssumeDifficulty = Annotated[
    str | None,
    _text("--assume-difficulty", "LEVEL", "The difficulty of questions that name none."),
]

Form = Annotated[Format, Option("--format", help="The form of the result.")]
FailOn = Annotated[Threshold, Option(help="Exit 1 on a finding of this severity or worse.")]
Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The file to write.")]
