"""From 100,000 questions to 1,000,000. Targets: at most 12 times the time, and 2 GB.

It also pads a dump with 1 GB of another table, which must add no memory. It needs about 6 GB of
memory, 6 GB of disk and a quarter of an hour.
"""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.audit_speed import QUICK
from benchmarks.measure import QWSYNC, compare
from benchmarks.synthetic import fill
from tests.support.site.host import Host

SMALL, LARGE = 100_000, 1_000_000


def main():
    with Host() as host, tempfile.TemporaryDirectory() as folder:
        os.environ["QWSYNC_DB_PASSWORD"] = host.reader_password
        sites = {count: fill(host.site(), count) for count in (SMALL, LARGE)}
        dumps = {count: site.dump(Path(folder, f"{count}.sql")) for count, site in sites.items()}
        urls = {count: site.mysql_url() for count, site in sites.items()}
        _compare({f"MySQL, quick, {count:,}": url for count, url in urls.items()}, *QUICK)
        _compare({f"MySQL, {count:,}": url for count, url in urls.items()})
        _compare({f"dump, {count:,}": dump for count, dump in dumps.items()})
        padded = _with_another_table(dumps[SMALL])
        _compare({f"dump, {SMALL:,}": dumps[SMALL], "the same with 1 GB of other rows": padded})


def _compare(benches, *flags):
    commands = {name: [*QWSYNC, "audit", "--bench", one, *flags] for name, one in benches.items()}
    first, second = compare(commands, rounds=1).values()
    print(f"memory x{second.megabytes / first.megabytes:.2f}\n")


def _with_another_table(dump):
    text = r"it\'s a visit, " * 70
    rows = ",".join(f"({number},'{text}')" for number in range(1000))
    statement = f"INSERT INTO `wp_visits` VALUES {rows};\n".encode()
    padded = dump.with_name("padded.sql")
    with padded.open("wb") as file, dump.open("rb") as original:
        while file.tell() < 10**9:
            file.write(statement)
        shutil.copyfileobj(original, file)
    return padded


if __name__ == "__main__":
    main()
