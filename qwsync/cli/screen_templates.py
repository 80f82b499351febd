"""`screen templates`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


def _file(description: str, metavar: str = "FILE") -> object:
    return Option(metavar=metavar, help=description, show_default=False)


Responses = Annotated[Path | None, _file("A table of prompt and text to screen.")]
Templates = Annotated[Path | None, _file("More templates: one a line, with {gaps}.")]
NoMine = Annotated[bool, Option("--no-mine", help="Don't count recurring phrases as templates.")]
Suggest = Annotated[Path | None, _file("Write the recurring phrases as a template list.")]
Train = Annotated[Path | None, _file("Train --forest on this table of labelled texts.", "LABELS")]
Forest = Annotated[Path | None, _file("The forest that decides; with --train, where to write it.")]
MinPrecision = Annotated[
    float, Option(metavar="SHARE", help="The out-of-fold precision that --train must reach.")
]
Evaluate = Annotated[Path | None, _file("Score the decisions against these labels.", "LABELS")]
History = Annotated[Path | None, _file("Remember the texts here, and test new ones for drift.")]


def templates(
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    responses: Responses = None,
    templates: Templates = None,
    no_mine: NoMine = False,
    suggest: Suggest = None,
    train: Train = None,
    forest: Forest = None,
    min_precision: MinPrecision = 0.98,
    evaluate: Evaluate = None,
    history: History = None,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Find explanations, stems and responses that are mostly stock wording."""
    with working("Screening"):
        report = api.screen_templates(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            responses=responses,
            templates=templates,
            mine=not no_mine,
            suggest=suggest,
            train=train,
            forest=forest,
            min_precision=min_precision,
            evaluate=evaluate,
            history=history,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)
