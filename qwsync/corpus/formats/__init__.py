"""The one table of formats. To add a format, write its module and give it a row here.

A format's module is imported only when it is used, so that `qwsync --help` can list the formats.
A reader returns None for content that is not its own, and otherwise the file's records.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from qwsync.corpus.writing import Writer


class Format(NamedTuple):
    reader: str
    endings: tuple[str, ...] = ()  # a file with one of them is offered to this reader first
    title: str = ""  # what a file with such an ending is taken for
    lacking: str = ""  # what is missing from one that no reader takes, and the fix
    xml_root: str | None = None


_JSON = (".json", ".jsonl", ".ndjson", ".json5")
JAVASCRIPT = (".js", ".mjs", ".ts", ".jsx", ".tsx")
NO_RECORD = (
    'no record has a question with choices or a key; write records such as {"question": "…", '
    '"choices": ["…", "…"], "answer": "B"}, or name their fields under [corpora.mapping]'
)
NO_TABLE = (
    "no header names a question with choices or a key, and no column names a choice in nearly "
    "every row; add a header such as Question, A, B, C, Answer, or name the columns under "
    '[corpora.mapping], as "column 1" and so on if they have no headings'
)
NO_TEST = (
    "no question in it has a list of choices with a key; label the choices A), B), … and add a "
    "line such as ANSWER: B, or put a * before the right choice"
)

# Of the formats that a file's ending does not name, those with the surest signs are tried first.
TEXT_FORMATS = (
    Format("h5p.read_h5p", _JSON),
    Format("plugins.read_lifterlms", _JSON),
    Format("json_records.read_json", _JSON, "JSON", NO_RECORD),
    Format("moodle_xml.read_moodle_xml", (".xml",), xml_root="quiz"),
    Format("wxr.read_wxr", (".xml", ".wxr"), xml_root="rss"),
    Format("plugins.read_wp_pro_quiz", (".xml",), xml_root="wpProQuiz"),
    Format("qti.read_qti", (".xml", ".qti"), xml_root="questestinterop"),
    Format("yaml_records.read_yaml", (".yaml", ".yml"), "YAML", NO_RECORD),
    Format("delimited.read_headed"),
    Format(
        "literals.read_literals", (*_JSON, *JAVASCRIPT, ".py"), "JavaScript or Python", NO_RECORD
    ),
    Format("markdown.read_markdown", (".md", ".markdown"), "Markdown", NO_TEST),
    Format("aiken.read_aiken", (".aiken",), "Aiken", NO_TEST),
    Format("delimited.read_delimited", (".csv", ".tsv"), "a table", NO_TABLE),
    Format("gift.read_gift", (".gift",), "GIFT", "no question has answers such as {=right ~wrong}"),
    Format("blocks.read_blocks"),
)
ZIP_READERS = ("h5p.read_h5p_package", "workbook.read_workbook", "qti.read_qti_package")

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
