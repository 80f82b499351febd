"""`doctor`."""

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, working


def doctor(
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Check a bench's connection, privileges, tables and assumptions."""
    with working("Checking"):
        report = api.doctor(api.Target(bench, wp, ssh, prefix))
    finish(report, form, fail_on)
