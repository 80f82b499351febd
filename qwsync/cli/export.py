"""`export` and `decide`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


class FileFormat(StrEnum):
    XLSX = "xlsx"
    CSV = "csv"
    JSONL = "jsonl"
    GIFT = "gift"
    AIKEN = "aiken"
    MOODLE = "moodle"
    WXR = "wxr"


PlanFile = Annotated[
    Path | None,
    Argument(metavar="[PLAN]", help="A plan; without one, the bench.", show_default=False),
]
As = Annotated[
    FileFormat | None,
    Option("--as", help="The file's format, where its ending does not tell.", show_default=False),
]
ReviewSheet = Annotated[
    Path, Argument(metavar="SHEET", help="A review sheet, as xlsx or CSV.", show_default=False)
]


def export(
    output: o.Output,
    plan: PlanFile = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    as_: As = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Write a bench as a question file, or a plan as a review sheet or as WXR."""
    with working("Exporting"):
        report = api.export(
            plan,
            output=output,
            bench=api.Target(bench, wp, ssh, prefix),
            as_=as_.value if as_ else None,
        )
    finish(report, form, fail_on)


def decide(
    sheet: ReviewSheet, form: o.Form = o.Format.TEXT, fail_on: o.FailOn = o.Threshold.ERROR
) -> None:
    """Store the verdicts of a review sheet, for the next plan."""
    finish(api.decide(sheet), form, fail_on)
