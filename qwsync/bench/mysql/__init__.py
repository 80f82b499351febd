"""Read a site straight from MySQL or MariaDB, in one read-only snapshot."""

from sqlalchemy import column, func, select, table

from qwsync.bench import live
from qwsync.bench.mysql.address import parse_address
from qwsync.bench.mysql.blocks import read_blocks
from qwsync.bench.mysql.connection import readable_site, snapshot
from qwsync.bench.rows import QUESTION_TYPE, SiteRows
from qwsync.config import BenchSettings, Config
from qwsync.core.bench import Origin, Recount


def read_mysql(bench: BenchSettings, config: Config) -> SiteRows:
    address = parse_address(bench)
    collector = live.Collector(Origin("mysql", address.label))
    with snapshot(address, config.timeout) as connection:
        catalog = [live.CatalogRow(*row) for row in connection.exec_driver_sql(live.CATALOG_QUERY)]
        names = {entry.name for entry in catalog}
        prefix, present = readable_site(connection, address, names, bench.prefix)
        collector.describe(prefix, catalog)
        for name, selection in live.SELECTIONS.items():
            if selection.table in present:
                for block in read_blocks(connection, prefix, selection):
                    collector.add(name, block)
        published = connection.execute(
            select(func.count())
            .select_from(table(f"{prefix}posts"))
            .where(column("post_type") == QUESTION_TYPE, column("post_status") == "publish")
        ).scalar_one()
    collector.rows.origin.recount = Recount("a plain COUNT(*)", published)
    return collector.rows
