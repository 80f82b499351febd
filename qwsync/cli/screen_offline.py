"""`screen leaks` and `screen flaws`."""

from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


def leaks(
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    min_edge: Annotated[
        float, Option(metavar="SHARE", help="What a trick must earn over chance to be a leak.")
    ] = 0.10,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Test whether a player can find the keys without knowing the subject."""
    with working("Screening"):
        report = api.screen_leaks(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            min_edge=min_edge,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)


def flaws(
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
    """Find faults in the writing of single questions."""
    with working("Screening"):
        report = api.screen_flaws(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)
