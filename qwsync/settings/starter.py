"""The qwsync.toml that `init` writes."""

import os
from pathlib import Path

import tomlkit

from qwsync.settings.config import FORMAT_VERSION, BenchSettings

_EXAMPLE_BENCH = """\
# default_bench = "live"

# Give each bench one of wp, url and file.
# [benches.live]
# wp = "wp --path=/srv/site"
# ssh = "deploy@quiz.example"
# url = "mysql://reader@127.0.0.1/wordpress"
# file = "site.sql.gz"
"""
_REST = """\
# writable = true  # lets `apply` and `rollback` change this bench

[plugin]
# Mirror the site's own settings here.
default_lang = "en"
default_count = 10

[corpora]
# Globs of files to leave out, such as "archive/**".
exclude = []
"""


def starter_config(bench: BenchSettings | None, folder: Path) -> str:
    head = (
        f"# Every key is described in qwsync's docs/config.md.\nformat_version = {FORMAT_VERSION}\n"
    )
    if bench is None:
        return head + _EXAMPLE_BENCH + _REST
    table = bench.model_dump(include={"url", "wp", "ssh", "prefix"}, exclude_none=True)
    if bench.file:
        absolute = bench.file.is_absolute()
        table["file"] = str(bench.file) if absolute else os.path.relpath(bench.file, folder)
    return head + tomlkit.dumps({"default_bench": "live", "benches": {"live": table}}) + _REST
