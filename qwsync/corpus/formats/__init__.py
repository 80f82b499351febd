"""One reader per format. To add one, write its module and list it in `_TEXT_READERS`.

A text reader returns None for content that is not its own, and else the file's records under
names that `corpus.names` knows, such as `stem`, `choices` and `correct_idx`.
"""

from collections.abc import Callable

from qwsync.core.rules.reading import NOT_UNICODE
from qwsync.corpus.formats.delimited import read_delimited
from qwsync.corpus.formats.json_records import read_json
from qwsync.corpus.records import NoCorpusError, Note, Part, Source

# Tables come last, as nearly any text parses as one.
_TEXT_READERS: tuple[Callable[[Source], list[Part] | None], ...] = (read_json, read_delimited)


def read_parts(source: Source) -> list[Part]:
    if source.data.startswith(b"PK"):
        from qwsync.corpus.formats.workbook import read_workbook

        if (sheets := read_workbook(source)) is not None:
            return sheets
    text, encoding = source.decoded
    if not text.strip():
        raise NoCorpusError("it is empty")
    for read in _TEXT_READERS:
        if (parts := read(source)) is not None:
            if not encoding.startswith(("utf", "ascii")):
                note = f"it is not Unicode and was read as {encoding}; save it as UTF-8"
                source.notes.append(Note(NOT_UNICODE, note))
            return parts
    raise NoCorpusError("no header or record in it names a question with choices or a key")
