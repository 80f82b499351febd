"""The commands that keep a folder, or a second site, in step with a site."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import BenchFlags, RequestFlags, WhereFlags, argument, option
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Sync with a folder or another site")

_BENCH = "A bench of qwsync.toml, a mysql:// URL, or a SQL dump, WXR export or snapshot."


@section.command(BenchFlags)
def pull(
    folder: Annotated[Path, argument("DIR", "A new or empty folder, or one from an earlier pull.")],
    prefer: Annotated[str | None, option("site|files", "Settle every conflict this way.")] = None,
    **shared: Any,
) -> "Report":
    """Merge a site's questions into a folder of YAML files, to keep in git."""
    with working("Pulling"):
        return api.pull(folder, prefer=prefer, **shared)


@section.command(WhereFlags, RequestFlags)
def diff(
    bench_a: Annotated[str, argument("A", _BENCH)],
    bench_b: Annotated[str, argument("B", "Another bench.")],
    **shared: Any,
) -> "Report":
    """List the questions and subjects in which two benches differ."""
    with working("Comparing"):
        return api.diff(bench_a, bench_b, **shared)
