"""`inventory` and `status` at 10,000 and 100,000 records. Target: linear growth."""

import dataclasses
import json
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, compare
from benchmarks.synthetic import fill, questions
from tests.support.site.host import Host

SIZES = (10_000, 100_000)
FILES = 20


def main():
    with Host() as host, tempfile.TemporaryDirectory() as temporary:
        inventories, statuses = {}, {}
        for size in SIZES:
            folder = Path(temporary, str(size))
            _write_corpora(folder / "corpora", size)
            dump = fill(host.site(), size).dump(folder / "site.sql")
            inputs = [folder / "corpora", "--bench", dump]
            inventories[f"inventory, {size:,}"] = [*QWSYNC, "inventory", *inputs]
            statuses[f"status, {size:,}"] = [*QWSYNC, "status", *inputs, "--dir", folder / "status"]
        compare(inventories, rounds=1)
        compare(statuses, rounds=1)


def _write_corpora(folder, size):
    folder.mkdir(parents=True)
    lines = [json.dumps(dataclasses.asdict(one) | {"subjects": []}) for one in questions(size)]
    for number in range(FILES):
        (folder / f"pack-{number}.jsonl").write_text("\n".join(lines[number::FILES]))


if __name__ == "__main__":
    main()
