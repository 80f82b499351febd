"""`snapshot`."""

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import say, working


def snapshot(
    output: o.Output,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
) -> None:
    """Save a bench's question data to a file, to audit later."""
    with working("Reading the bench"):
        findings = api.snapshot(api.Target(bench, wp, ssh, prefix), output)
    for finding in findings:
        say(f"{finding.severity}: {finding.message}")
    say(f"Wrote {output}. Audit it with: qwsync audit --bench {output}")
