"""One reader per format. To add one, write its module and list it in `_TEXT_READERS`.

A text reader returns None for content that is not its own, and else the file's records: with the
layout that the format fixes, or under names that `corpus.names` is to make sense of.
"""

from codecs import BOM_UTF8
from collections.abc import Callable

from qwsync.core.rules.reading import NOT_UNICODE
from qwsync.corpus.formats.aiken import read_aiken
from qwsync.corpus.formats.delimited import read_delimited, read_headed
from qwsync.corpus.formats.gift import read_gift
from qwsync.corpus.formats.json_records import read_json, refuse_broken_json
from qwsync.corpus.formats.xml_text import root_of
from qwsync.corpus.records import NoCorpusError, Note, Part, Source


def _read_xml(source: Source) -> list[Part] | None:
    root = root_of(source)
    if root == "quiz":
        from qwsync.corpus.formats.moodle_xml import read_moodle_xml

        return read_moodle_xml(source)
    if root == "rss":
        from qwsync.corpus.formats.wxr import read_wxr

        return read_wxr(source)
    return None


# The surest signs come first: any cell of a table may hold braces, as GIFT does.
_TEXT_READERS: tuple[Callable[[Source], list[Part] | None], ...] = (
    read_json,
    _read_xml,
    read_headed,
    read_aiken,
    read_delimited,
    read_gift,
)


def read_parts(source: Source) -> list[Part]:
    if source.is_zip:
        from qwsync.corpus.formats.workbook import read_workbook

        return read_workbook(source)
    if not source.data.removeprefix(BOM_UTF8) or source.text.isspace():
        raise NoCorpusError("it is empty")
    encoding = source.decoded[1]
    for read in _TEXT_READERS:
        if (parts := read(source)) is not None:
            if not encoding.startswith(("utf", "ascii")):
                note = f"it is not Unicode and was read as {encoding}; save it as UTF-8"
                source.notes.append(Note(NOT_UNICODE, note))
            return parts
    refuse_broken_json(source)
    raise NoCorpusError("no header or record in it names a question with choices or a key")
