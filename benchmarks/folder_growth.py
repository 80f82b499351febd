"""Commands on a folder, with ten times the records and ten times the files. Target: linear."""

import dataclasses
import json
import tempfile
from pathlib import Path

from benchmarks.measure import QWSYNC, compare
from benchmarks.synthetic import fill, questions
from tests.support.site.host import Host

SIZES = (10_000, 100_000)
FILES = 20
MANY_FILES = (1_000, 10_000)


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
        _with_many_files(Path(temporary), fill(host.site(), 100).dump(Path(temporary, "small.sql")))


def _with_many_files(temporary, dump):
    audits, plans = {}, {}
    for count in MANY_FILES:
        folder = temporary / f"{count} files"
        _write_small_files(folder, count)
        inputs = [folder, "--bench", dump]
        audits[f"audit, {count:,} files"] = [*QWSYNC, "audit", *inputs]
        plans[f"plan, {count:,} files"] = [*QWSYNC, "plan", *inputs, "-o", f"{folder}.json"]
    compare(audits, rounds=1)
    compare(plans, rounds=1)


def _write_small_files(folder, count):
    """All share one question, and every other file lacks its keys."""
    folder.mkdir()
    stock, *own = map(_record, questions(count + 1))
    for number, record in enumerate(own):
        damage = {"correct_idx": None} if number % 2 else {}
        lines = [json.dumps(one | damage) for one in (stock, record)]
        (folder / f"pack-{number}.jsonl").write_text("\n".join(lines))


def _record(question):
    return dataclasses.asdict(question) | {"subjects": []}


def _write_corpora(folder, size):
    folder.mkdir(parents=True)
    lines = [json.dumps(_record(one)) for one in questions(size)]
    for number in range(FILES):
        (folder / f"pack-{number}.jsonl").write_text("\n".join(lines[number::FILES]))


if __name__ == "__main__":
    main()
