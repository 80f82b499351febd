"""Read a site in one WP-CLI call. wordpress/php/read.php sends the rows."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import takewhile
from typing import Any

from qwsync.bench import live
from qwsync.bench.rows import INDEX_TABLE, SiteRows, choose_prefix
from qwsync.config import BenchSettings, Config
from qwsync.core.assumptions import Plugin
from qwsync.core.bench import Capacities, Origin, PluginAnswers, Recount
from qwsync.core.capacity import Request
from qwsync.core.errors import QwsyncError
from qwsync.core.progress import working
from qwsync.core.report import NotEvaluated
from qwsync.core.words import excerpt, listed
from qwsync.wordpress.process import redact
from qwsync.wordpress.runner import PhpRecord, WpCli, php_source

_PHP_FILES = ("site", "guard", "plugin", "read")
_NOT_ASKED = NotEvaluated("the plugin's own code was not asked (--no-plugin-checks)")


def read_wpcli(
    bench: BenchSettings,
    config: Config,
    ask_plugin: Request | None,
    selections: dict[str, live.Selection],
    extra_php: str = "",
) -> SiteRows:
    """`extra_php` may define `qwsync_extra()`, whose answer comes from the same snapshot."""
    with reading_wpcli(bench, config, ask_plugin, selections, extra_php) as rows:
        return rows


@contextmanager
def reading_wpcli(
    bench: BenchSettings,
    config: Config,
    ask_plugin: Request | None,
    selections: dict[str, live.Selection],
    extra_php: str = "",
) -> Iterator[SiteRows]:
    """The plugin runs its checks during the block, and `rows.plugin` is set as that ends."""
    assert bench.wp is not None
    wp = WpCli(bench.wp, bench.ssh, config.timeout)
    collector = live.Collector(Origin("wp-cli", wp.label), selections)
    answers: list[PhpRecord] = []
    payload = {
        "prefix": bench.prefix,
        "begin_snapshot": live.BEGIN_SNAPSHOT,
        "catalog_query": live.CATALOG_QUERY,
        "database_query": live.DATABASE_QUERY,
        "selections": {name: asdict(selection) for name, selection in selections.items()},
        "ask_plugin": ask_plugin and _questions_for(config.plugin, ask_plugin),
    }
    with closing(wp.run_php([extra_php, *map(php_source, _PHP_FILES)], payload)) as records:
        quiz_sites = _collect(
            takewhile(lambda one: one.kind != "asking", records), collector, answers
        )
        rows = collector.rows
        if quiz_sites and bench.prefix is None:
            _require_plugin(rows, quiz_sites)
        yield rows
        with working("Waiting for the plugin's checks"):
            answers += records
    rows.plugin = _answers(answers) if ask_plugin else PluginAnswers(_NOT_ASKED, _NOT_ASKED)


def _collect(
    records: Iterable[PhpRecord], collector: live.Collector, answers: list[PhpRecord]
) -> list[str]:
    """Returns what `_take_catalog` does."""
    quiz_sites = []
    with working(live.READING) as step:
        for record in records:
            if record.kind == "catalog":
                quiz_sites = _take_catalog(collector, **record.data)
            elif record.kind == "rows":
                _take_rows(collector, **record.data)
                step.done = collector.rows_read
            elif record.kind == "address":
                _take_address(collector.rows.origin, record.data)
            elif record.kind == "extra":
                collector.rows.extra = record.data
            elif record.kind == "recount":
                collector.rows.origin.recount = Recount("WordPress's own WP_Query", record.data)
            else:
                answers.append(record)
    return quiz_sites


def _require_plugin(rows: SiteRows, quiz_sites: list[str]) -> None:
    if rows.index is None and not (rows.questions or rows.stems):
        raise QwsyncError(
            f"The network's site with the prefix {rows.origin.prefix} does not use QuizWizz. "
            f"QuizWizz's tables are in {listed(quiz_sites)}. Choose with --prefix."
        )


def _questions_for(plugin: Plugin, request: Request) -> dict[str, object]:
    settings = plugin.model_dump(include={"namespace", "subjects_criterion", "json_choices"})
    return {**settings, "request": asdict(request)}


def _take_catalog(
    collector: live.Collector,
    prefix: str,
    tables: list[list[Any]],
    multisite: bool,
    database: list[str],
) -> list[str]:
    """Returns the prefixes of a network's sites that have the plugin's index."""
    catalog = [live.CatalogRow(*table) for table in tables]
    names = {table.name for table in catalog}
    choose_prefix(names, prefix, "The site's database")
    collector.describe(prefix, catalog, database)
    if not multisite:
        return []
    collector.rows.origin.detected.append(
        f"This is the site of a network whose prefix is {prefix}; --prefix chooses another."
    )
    return sorted(name.removesuffix(INDEX_TABLE) for name in names if name.endswith(INDEX_TABLE))


def _take_address(origin: Origin, address: str) -> None:
    """A clone often keeps the original's option, and gets its own address from WP_HOME."""
    # A WP_HOME that is built from the request's host has none under WP-CLI.
    has_host = re.match(r"https?://[^/]", address, re.IGNORECASE)
    if has_host and origin.home_url and address.rstrip("/") != origin.home_url.rstrip("/"):
        origin.stored_url, origin.home_url = origin.home_url, address


def _take_rows(
    collector: live.Collector, selection: str, columns: list[str], count: int, packed: str
) -> None:
    values = base64.b64decode(packed)
    if not live.is_whole(values, columns, count):
        table = f"{collector.rows.origin.prefix}{collector.selections[selection].table}"
        raise QwsyncError(f"{table} holds bytes that are not text. Audit a dump of the site.")
    collector.add(selection, live.unpack(values, columns))


def _answers(records: list[PhpRecord]) -> PluginAnswers:
    rejected: dict[int, str] = {}
    capacities: dict[str | None, int] = {}
    unanswered: dict[str, NotEvaluated] = {}
    for kind, data in records:
        if kind == "rejected":
            rejected.update(data)
        elif kind == "capacities":
            capacities.update(data)
        elif kind == "unanswered":
            check, reason = data
            unanswered[check] = NotEvaluated(excerpt(redact(reason), 300))
    by_slug = {slug: capacity for slug, capacity in capacities.items() if slug is not None}
    return PluginAnswers(
        rejected=unanswered.get("rejected", rejected),
        capacities=unanswered.get("capacities") or Capacities(capacities[None], by_slug),
    )
