"""`plan` and `fix`."""

from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


def plan(
    paths: o.Paths,
    output: o.Output,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    publish: Annotated[
        bool, Option("--publish", help="Publish the questions; without it they are drafts.")
    ] = False,
    fill_gaps: Annotated[
        bool, Option("--fill-gaps", help="Plan only the questions that make subjects playable.")
    ] = False,
    create_subjects: Annotated[
        bool, Option("--create-subjects", help="Create the subjects that the site lacks.")
    ] = False,
    lang: o.Lang = None,
    count: o.Count = None,
    difficulty: o.Difficulty = "prog",
    type_: o.Type = "mixed",
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Work out what importing question files would do, and change nothing."""
    with working("Planning"):
        report = api.plan(
            paths,
            output=output,
            bench=api.Target(bench, wp, ssh, prefix),
            publish=publish,
            fill_gaps=fill_gaps,
            create_subjects=create_subjects,
            lang=lang,
            count=count,
            difficulty=difficulty,
            type=type_,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)


def fix(
    output: o.Output,
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Plan the repairs that have one safe answer, and list the rest."""
    with working("Planning"):
        report = api.fix(
            paths or (),
            output=output,
            bench=api.Target(bench, wp, ssh, prefix),
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)
