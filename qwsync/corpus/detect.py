"""Offer a file to the readers of the formats until one takes it."""

from qwsync.core.rules.reading import NOT_UNICODE
from qwsync.corpus.formats import NO_TEST, TEXT_FORMATS, ZIP_READERS, imported
from qwsync.corpus.formats.xml_text import root_of
from qwsync.corpus.records import NoCorpusError, Note, Part, Source, refusal

_XML_FORMATS = "Moodle XML, QTI 1.2, WP-Pro-Quiz or WXR"
# Programs quote questions and list field names, so only a reader that names the ending gets them.
_PROGRAMS = (
    *(".py", ".php", ".js", ".mjs", ".ts", ".jsx", ".tsx", ".java", ".c", ".h", ".cpp", ".cs"),
    *(".go", ".rb", ".rs", ".sql", ".sh", ".css", ".j2", ".toml"),
)


def read_parts(source: Source) -> list[Part]:
    if source.is_zip:
        return _read_archive(source)
    if not source.text or source.text.isspace():
        raise NoCorpusError("it is empty")
    root = root_of(source)
    for form in sorted(TEXT_FORMATS, key=lambda form: source.ending not in form.endings):
        is_barred = source.ending in _PROGRAMS and source.ending not in form.endings
        if is_barred or form.xml_root not in (None, root):
            continue
        parts: list[Part] | None = imported(form.reader)(source)
        if parts is not None:
            if not ((encoding := source.decoded[1]).startswith("utf") or source.data.isascii()):
                note = f"it is not Unicode and was read as {encoding}; save it as UTF-8"
                source.notes.append(Note(NOT_UNICODE, note))
            return parts
    raise source.near_miss or NoCorpusError(_why_not(source, root))


def _read_archive(source: Source) -> list[Part]:
    for reader in ZIP_READERS:
        parts: list[Part] | None = imported(reader)(source)
        if parts is not None:
            return parts
    lacking = "it is no xlsx workbook, H5P file or QTI 1.2 package; save it as xlsx or plain text"
    raise NoCorpusError(refusal("an archive or document", lacking))


def _why_not(source: Source, root: str | None) -> str:
    if root and source.ending != ".md":
        return refusal("XML", f"<{root[:40]}> is no known root; export it as {_XML_FORMATS}")
    for form in TEXT_FORMATS:
        if form.title and source.ending in form.endings:
            return refusal(form.title, form.lacking)
    if source.ending in _PROGRAMS:
        return refusal("a program", "programs are not read; save its questions as JSON or CSV")
    return refusal("plain text", NO_TEST)
