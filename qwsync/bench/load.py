"""Choose the source for a bench, and read it."""

from qwsync.bench.assemble import assemble
from qwsync.bench.rows import SiteRows
from qwsync.core.bench import Bench
from qwsync.core.capacity import Request
from qwsync.settings.config import BenchSettings, Config


def load_bench(bench: BenchSettings, config: Config, ask_plugin: Request | None = None) -> Bench:
    """With `ask_plugin`, WP-CLI also runs the plugin's own checks for that request."""
    return assemble(read_rows(bench, config, ask_plugin), config.plugin)


def read_rows(bench: BenchSettings, config: Config, ask_plugin: Request | None = None) -> SiteRows:
    # Each source loads only when it is used: SQLAlchemy alone takes longer than a small audit.
    if bench.wp is not None:
        from qwsync.bench.wpcli import read_wpcli

        return read_wpcli(bench, config, ask_plugin)
    if bench.file is not None:
        from qwsync.bench.files import read_file

        return read_file(bench.file, bench.prefix)
    from qwsync.bench.mysql import read_mysql

    return read_mysql(bench, config)
