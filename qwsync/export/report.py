"""What `export` and `decide` return."""

from typing import Literal

from pydantic import Field

from qwsync.core.report import Report


class ExportReport(Report):
    command: str = "export"
    path: str = Field(exclude=True)
    content: Literal["bench", "review", "creations"] = Field(exclude=True)
    form: str = Field(exclude=True)
    title: str = Field(exclude=True)  # of the format
    cannot_hold: str = Field(exclude=True)


class DecideReport(Report):
    command: str = "decide"
    path: str = Field(exclude=True)  # of decisions.toml
