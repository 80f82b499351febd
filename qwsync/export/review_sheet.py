"""The sheet in which an editor settles the records that a plan holds back."""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from qwsync.core.fields import Fields
from qwsync.core.report import Results
from qwsync.corpus.formats.sheet import DropDown, Sheet, write_csv, write_xlsx
from qwsync.files import replacing
from qwsync.plan.model import Plan, Step

FORMAT_VERSION = 1
VERDICT, KEY = "Verdict", "qwsync_key"
# So named that reading never takes the sheet for a question file.
STEMS = ("Record's question", "Other's question")
_COLUMNS = {
    VERDICT: 12,
    "Possible verdicts": 17,
    "Reason": 40,
    **dict.fromkeys(STEMS, 45),
    **dict.fromkeys(("Record's answer", "Other's answer"), 20),
    **dict.fromkeys(("Record's choices", "Other's choices"), 28),
    **dict.fromkeys(("Record's explanation", "Other's explanation"), 35),
    **dict.fromkeys(("Record's details", "Other's details"), 22),
    **dict.fromkeys(("Record", "Other"), 24),
    "Action": 9,
    KEY: 38,
}
_LONGEST_SHOWN = 16_000  # fits a cell even as emoji; the site takes a quarter of it
_TICKET = re.compile(r"v([0-9]{1,9}):([a-z /]+):([0-9a-f]{16})")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Ticket(NamedTuple):
    """All that `decide` needs of a row, in one cell, so that any row can stand alone."""

    version: int
    verdicts: tuple[str, ...]
    key: str

    def __str__(self) -> str:
        return f"v{self.version}:{'/'.join(self.verdicts)}:{self.key}"

    @classmethod
    def parse(cls, text: str) -> "Ticket | None":
        found = _TICKET.fullmatch(text.lower())
        return cls(int(found[1]), tuple(found[2].split("/")), found[3]) if found else None


def write_review(plan: Plan, form: str, path: Path) -> Results:
    steps = [step for step in plan.steps if step.action in ("review", "reject")]
    steps.sort(key=lambda step: (not step.verdicts, step.verdicts, step.action == "reject"))
    sheet = Sheet("Review", _COLUMNS, map(_row, steps), len(steps), _drop_downs(steps))
    with replacing(path) as partial:
        (write_xlsx if form == "xlsx" else write_csv)(sheet, partial)
    results = Results()
    results.measure("export.written", len(steps))
    results.measure("export.to_decide", sum(bool(step.verdict_key) for step in steps))
    return results


def _drop_downs(steps: list[Step]) -> list[DropDown]:
    drop_downs, first = [], 2
    for verdicts, alike in groupby(steps, key=lambda step: step.verdicts):
        following = first + len(list(alike))
        if verdicts:
            drop_downs.append(DropDown(f"A{first}:A{following - 1}", verdicts))
        first = following
    return drop_downs


def _row(step: Step) -> list[str]:
    other = step.counterpart
    record = step.record or (step.before.fields if step.before else None)
    sides = zip(_side(record), _side(other.fields if other else None), strict=True)
    cells = [
        "",
        " or ".join(step.verdicts),
        step.reason,
        *(text for pair in sides for text in pair),
        step.ref,
        other.ref if other else "",
        step.action,
        str(Ticket(FORMAT_VERSION, step.verdicts, step.verdict_key)) if step.verdict_key else "",
    ]
    return list(map(_showable, cells))


def _side(fields: Fields | None) -> list[str]:
    if fields is None:
        return [""] * 5
    details = (fields.type, fields.lang, fields.difficulty, *fields.subjects)
    return [
        fields.stem,
        fields.answer,
        "\n".join(fields.choices),
        fields.explanation,
        ", ".join(filter(None, details)),
    ]


def _showable(text: str) -> str:
    cut = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}… (cut)"
    return _HALF_CHARACTER.sub("\ufffd", cut)
