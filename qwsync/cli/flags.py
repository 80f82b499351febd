"""The flags that several commands share, in groups."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from qwsync import api


def option(metavar: str, description: str, *names: str) -> object:
    """A flag that takes a value. Without `names`, it is named after its parameter."""
    return Option(*names, metavar=metavar, help=description)


def switch(name: str, description: str) -> object:
    return Option(name, help=description)


def argument(metavar: str, description: str) -> object:
    return Argument(metavar=metavar, help=description, show_default=False)


_PATHS = argument("PATH...", "Question files, or folders of them.")
Paths = Annotated[list[Path], _PATHS]
OptionalPaths = Annotated[list[Path] | None, _PATHS]
OutputFile = Annotated[Path, option("FILE", "The file to write.", "-o", "--output")]


class Flags:
    """A group of flags: a dataclass with one field for each."""

    def arguments(self) -> dict[str, Any]:
        """The flags as keyword arguments of the API."""
        return vars(self)


@dataclass
class BenchFlags(Flags):
    bench: Annotated[
        str | None,
        option(
            "NAME|URL|FILE",
            "A bench of qwsync.toml, a mysql:// URL, or a SQL dump, WXR export or snapshot.",
            "--bench",
        ),
    ] = None
    wp: Annotated[str | None, option("COMMAND", "The shell command that runs WP-CLI.")] = None
    ssh: Annotated[str | None, option("DEST", "Run the --wp command on this host.")] = None
    prefix: Annotated[
        str | None, option("PREFIX", "The table prefix, among several.", "--prefix")
    ] = None

    def arguments(self) -> dict[str, Any]:
        return {"bench": api.Target(**vars(self))}


@dataclass
class WhereFlags(Flags):
    where: Annotated[
        str | None, option("QUERY", "Only the questions that match, as for `find`.")
    ] = None


@dataclass
class RequestFlags(Flags):
    lang: Annotated[str | None, option("LANG", "The quiz's language (default: en).", "--lang")] = (
        None
    )
    count: Annotated[int | None, option("N", "The quiz's length (default: 10).")] = None
    difficulty: Annotated[str, option("prog|easy|normal|hard", "The quiz's difficulty.")] = "prog"
    type: Annotated[str, option("mixed|multiple|boolean", "The quiz's question type.")] = "mixed"


@dataclass
class AssumeFlags(Flags):
    assume_lang: Annotated[
        str | None, option("LANG", "The language of questions that name none.")
    ] = None
    assume_difficulty: Annotated[
        str | None, option("LEVEL", "The difficulty of questions that name none.")
    ] = None


@dataclass
class EmbedFlags(Flags):
    embed: Annotated[
        bool | None,
        switch("--embed/--no-embed", "Also compare meanings, with a small local model."),
    ] = None


@dataclass
class AuditFlags(Flags):
    no_near: Annotated[
        bool, switch("--no-near", "Skip near duplicates and the check of language labels.")
    ] = False
    no_plugin_checks: Annotated[
        bool, switch("--no-plugin-checks", "Don't ask the plugin's validator and selector.")
    ] = False
    screens: Annotated[
        bool, switch("--screens", "Also screen for answer leaks and writing flaws.")
    ] = False

    def arguments(self) -> dict[str, Any]:
        return {
            "near": not self.no_near,
            "plugin_checks": not self.no_plugin_checks,
            "screens": self.screens,
        }


Format = StrEnum("Format", "text md json")
AuditFormat = StrEnum("AuditFormat", "text md json keys html")
PlanFormat = StrEnum("PlanFormat", "text md json html")
Threshold = StrEnum("Threshold", "error warning never")
_FORMAT = Option("--format", help="The form of the result (default: text, or by -o's ending).")


@dataclass
class FormatFlags(Flags):
    form: Annotated[Format | None, _FORMAT] = None


@dataclass
class AuditFormatFlags(Flags):
    form: Annotated[AuditFormat | None, _FORMAT] = None


@dataclass
class PlanFormatFlags(Flags):
    form: Annotated[PlanFormat | None, _FORMAT] = None


@dataclass
class FailOnFlags(Flags):
    fail_on: Annotated[Threshold, Option(help="Exit 1 on a finding of this severity or worse.")] = (
        Threshold.error
    )


@dataclass
class ReportFileFlags(Flags):
    """Every command that reports has this, unless its own -o names a plan or an export."""

    report_file: Annotated[
        Path | None, option("FILE", "Write the result to this file.", "-o", "--output")
    ] = None


# What a command that prints a report takes. Their values are the arguments of `output.finish`.
REPORT_FLAGS = (FormatFlags, FailOnFlags)
PLAN_FLAGS = (PlanFormatFlags, FailOnFlags)
