"""One writer per format. To add one, write its module and list it here and in cli/export.py."""

from qwsync.corpus.writers import aiken, gift, jsonl, moodle_xml, table, wxr

WRITERS = {
    "xlsx": table.XLSX,
    "csv": table.CSV,
    "jsonl": jsonl.JSONL,
    "gift": gift.GIFT,
    "aiken": aiken.AIKEN,
    "moodle": moodle_xml.MOODLE_XML,
    "wxr": wxr.WXR,
}
