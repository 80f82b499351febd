import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from qwsync import api
from tests.support.bench_files import DUMP
from tests.support.needs import PROJECT

COPIES = Path(".qwsync-replaced")


@pytest.fixture(autouse=True)
def _bench():
    Path("site.sql").write_bytes(DUMP)


def export(name, **more):
    return [one.rule for one in api.export(bench="site.sql", output=name, **more).findings]


@pytest.mark.parametrize("name", ["bank.xlsx", "bank.csv"])
def test_only_a_file_that_someone_changed_is_kept(name):
    export(name, as_="jsonl")
    export("other.gift")
    assert "earlier_file_kept" not in export(name) + export(name)
    assert not COPIES.exists()

    edited = Path(name).read_bytes() + b"an edit"
    Path(name).write_bytes(edited)
    assert "earlier_file_kept" in export(name)
    assert "earlier_file_kept" not in export(name)
    assert [copy.read_bytes() for copy in COPIES.iterdir()] == [edited]


def test_a_damaged_record_loses_nothing():
    export("bank.csv", as_="jsonl")
    Path(".qwsync-written.json").write_text("[")
    assert "earlier_file_kept" in export("bank.csv")


def test_the_stored_record_is_read():
    shutil.copy(PROJECT / "tests/formats/v2/written.json", ".qwsync-written.json")
    Path("bank.csv").write_text("as exported")
    assert "earlier_file_kept" not in export("bank.csv")


# The smaller limit stops openpyxl's own temporary file, and the larger one the workbook.
@pytest.mark.parametrize("most_bytes", [100, 4500])
def test_a_workbook_on_a_full_disk_is_one_line(most_bytes):
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({most_bytes},) * 2)"
    program = [sys.executable, "-B", "-c", f"{limit}; from qwsync.cli import main; main()"]
    command = [*program, "export", "--bench", "site.sql", "-o", "bank.xlsx"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "qwsync: Cannot write bank.xlsx: File too large.\n",
    )
    assert [path.name for path in Path().iterdir()] == ["site.sql"]
