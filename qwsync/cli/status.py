"""`status`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.audit import NoNear, NoPluginChecks, Screens
from qwsync.cli.output import finish, say, working


def status(
    folder: Annotated[
        Path, Option("--dir", metavar="DIR", help="The folder of status pages.", show_default=False)
    ],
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
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Audit a bench and keep a folder of status pages. Only new findings fail."""
    with working("Auditing"):
        report = api.status(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            dir=folder,
            lang=lang,
            count=count,
            difficulty=difficulty,
            type=type_,
            near=not no_near,
            plugin_checks=not no_plugin_checks,
            screens=screens,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    for warning in report.warnings:
        say(f"qwsync: warning: {warning}")
    finish(report, form, fail_on)
