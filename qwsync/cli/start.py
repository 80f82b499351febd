"""The commands that a new user runs first."""

from typing import TYPE_CHECKING, Any

from qwsync import api
from qwsync.cli.flags import BenchFlags
from qwsync.cli.output import say, show
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Get started")


@section.command(report=())
def demo() -> None:
    """Run the whole job on a built-in sample bench and corpora."""
    from qwsync.pages.render import render_template

    with working("Running the demo"):
        run = api.demo()
    show(api.render(run.audit, "text") + "\n" + render_template("demo.txt.j2", run=run))


@section.command(BenchFlags, report=())
def init(**shared: Any) -> None:
    """Write a qwsync.toml, with the given bench as its default."""
    path, target = api.init(**shared), shared["bench"]
    say(f"Wrote {path}. It holds no password: MySQL's comes from QWSYNC_DB_PASSWORD or ~/.my.cnf.")
    first = "" if target.bench or target.wp else "describe your bench in it, then "
    say(f"Next: {first}run `qwsync doctor` and `qwsync audit`.")


@section.command(BenchFlags)
def doctor(**shared: Any) -> "Report":
    """Check a bench's connection, privileges, tables and assumptions."""
    with working("Checking"):
        return api.doctor(**shared)
