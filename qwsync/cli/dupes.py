"""`dupes`."""

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


def dupes(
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
    """Show duplicates, conflicts and near duplicates side by side."""
    with working("Comparing"):
        report = api.dupes(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)
