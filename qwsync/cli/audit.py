"""`audit` and `inventory`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working

NoNear = Annotated[bool, Option("--no-near", help="Skip the search for near duplicates.")]
NoPluginChecks = Annotated[
    bool, Option("--no-plugin-checks", help="Don't ask the plugin's validator and selector.")
]
Screens = Annotated[
    bool, Option("--screens", help="Also screen for answer leaks and writing flaws.")
]


class AuditFormat(StrEnum):
    TEXT = "text"
    MD = "md"
    JSON = "json"
    KEYS = "keys"
    HTML = "html"


def audit(
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    lang: o.Lang = None,
    count: o.Count = None,
    difficulty: o.Difficulty = "prog",
    type_: o.Type = "mixed",
    no_near: NoNear = False,
    no_plugin_checks: NoPluginChecks = False,
    screens: Screens = False,
    baseline: Annotated[
        Path | None,
        Option(
            metavar="REPORT.json",
            help="An earlier JSON report: show what changed, and fail only on new findings.",
            show_default=False,
        ),
    ] = None,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: Annotated[AuditFormat, Option("--format", help="The form of the result.")] = (
        AuditFormat.TEXT
    ),
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Say what is broken, and which subjects can fill a quiz."""
    with working("Auditing"):
        report = api.audit(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            lang=lang,
            count=count,
            difficulty=difficulty,
            type=type_,
            near=not no_near,
            plugin_checks=not no_plugin_checks,
            screens=screens,
            baseline=baseline,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)


def inventory(
    paths: o.Paths,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """List question files, their overlaps, and what the bench has."""
    with working("Reading"):
        report = api.inventory(
            paths,
            bench=api.Target(bench, wp, ssh, prefix),
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)
