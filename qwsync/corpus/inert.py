"""The apostrophe that keeps a spreadsheet from computing or converting a cell of an export."""

import re
from collections.abc import Iterable

OWN_COLUMN = "qwsync_"  # only a table with such a heading has its apostrophes taken off

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
_FORMULA = r"[=+\-@＝＋－＠].*"
_WHOLE_NUMBER = r"(?:0|[1-9][0-9]{0,10})\Z"  # is saved as it was
_NUMBER_OR_DATE = rf"(?=[^0-9]*+[0-9])(?:[-+0-9\s.,:/%$€£¥()e]|{_MONTH}|[ap]m){{1,40}}+"
_AT_RISK = re.compile(
    rf"'*+(?:{_FORMULA}|true|false|(?!{_WHOLE_NUMBER}){_NUMBER_OR_DATE})", re.I | re.S
)


def guarded(text: str) -> str:
    """For CSV, whose cells have no type. Text that looks guarded is guarded again."""
    return f"'{text}" if _AT_RISK.fullmatch(text) else text


def guarded_as_text(text: str) -> str:
    """For a cell that is typed as text, where only what `unguarded` would take off is at risk."""
    return guarded(text) if text.startswith("'") else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _AT_RISK.fullmatch(text) else text


def is_export(headings: Iterable[object]) -> bool:
    return any(str(heading).lower().startswith(OWN_COLUMN) for heading in headings)
