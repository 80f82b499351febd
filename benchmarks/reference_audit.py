"""The reference audit beside merely opening its workbooks. Target: at most 2 times."""

import sys

from benchmarks.measure import QWSYNC, SHARED_DATA, compare

OPEN_EACH = "import sys, openpyxl\nfor path in sys.argv[1:]: openpyxl.load_workbook(path)"


def main():
    corpora, bench = SHARED_DATA / "reference/corpora", SHARED_DATA / "reference/bench.sql.gz"
    distinct = {path.read_bytes(): path for path in corpora.rglob("*.xlsx")}
    commands = {
        "openpyxl.load_workbook": [sys.executable, "-c", OPEN_EACH, *distinct.values()],
        "qwsync audit": [*QWSYNC, "audit", corpora, "--bench", bench],
    }
    compare(commands, rounds=5)


if __name__ == "__main__":
    main()
