"""The one table of formats. To add a format, write its module and give it a row here.

A format's module is imported only when it is used, so that `qwsync --help` can list the formats.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qwsync.corpus.writing import Writer

# By the name that `export --as` takes.
WRITERS = {
    "xlsx": "export_table.XLSX",
    "csv": "export_table.CSV",
    "jsonl": "json_records.JSONL",
    "gift": "gift.GIFT",
    "aiken": "aiken.AIKEN",
    "moodle": "moodle_xml.MOODLE_XML",
    "wxr": "wxr.WXR",
}


def writer_of(name: str) -> "Writer":
    writer: Writer = imported(WRITERS[name])
    return writer


def imported(place: str) -> Any:
    """What a `module.name` of these tables stands for."""
    module, _, name = place.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
