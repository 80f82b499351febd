"""`demo`, `init` and `explain`."""

from typing import Annotated

from typer import Argument

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import say, show, working


def demo() -> None:
    """Run the whole job on a built-in sample bench and corpora."""
    from qwsync.pages.render import render_template

    with working("Running the demo"):
        run = api.demo()
    show(api.render(run.audit, "text") + "\n" + render_template("demo.txt.j2", run=run))


def init(
    bench: o.Bench = None, wp: o.Wp = None, ssh: o.Ssh = None, prefix: o.Prefix = None
) -> None:
    """Write a qwsync.toml, with the given bench as its default."""
    path = api.init(api.Target(bench, wp, ssh, prefix))
    say(f"Wrote {path}. It holds no password: MySQL's comes from QWSYNC_DB_PASSWORD or ~/.my.cnf.")
    first = "" if bench or wp else "describe your bench in it, then "
    say(f"Next: {first}run `qwsync doctor` and `qwsync audit`.")


def explain(
    rule: Annotated[str, Argument(metavar="RULE", help="A finding's rule id.", show_default=False)],
) -> None:
    """Give a rule's what, why and fix."""
    from qwsync.pages.render import render_template

    show(render_template("explain.txt.j2", rule=api.explain(rule)))
