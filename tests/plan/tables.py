"""An exported table in the hands of an editor."""

import csv
import subprocess
from pathlib import Path

import openpyxl

from tests.support import needs


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_table(rows, name="bank.csv", encoding="utf-8-sig", columns=None):
    with Path(name).open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return Path(name)


def save_workbook(name="bank.xlsx", **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.append(list(rows[0]))
        for row in rows:
            sheet.append([row.get(column) for column in rows[0]])
    book.save(name)
    return Path(name)


def rewritten(row, stem, *choices):
    """A copy of the row, made into another question."""
    options = dict(zip((f"Option {letter}" for letter in "ABCD"), (*choices, "", ""), strict=False))
    return row | options | {"Question": stem, "Correct letter": "A"}


def added(row, stem, *choices):
    """The same, typed into an empty row."""
    own = {name: "" for name in row if name.startswith("qwsync_")}
    return rewritten(row, stem, *choices) | own


def through_libreoffice(path, to, opened_as=None):
    """Open a file in Calc and save it. `to` and `opened_as` are its filters, with their options."""
    folder = Path(path).absolute().parent
    command = [
        needs.program("soffice"),
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
        *([f"--infilter={opened_as}"] if opened_as else []),
        *("--convert-to", to, "--outdir", folder / "saved", path),
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return folder / "saved" / Path(path).with_suffix(f".{to.partition(':')[0]}").name
