"""What XML formats share: the root, forbidden characters, and parsing question by question."""

import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml.ElementTree import fromstring

from qwsync.core.rules.reading import XML_REPAIRED
from qwsync.corpus.formats import TEXT_FORMATS
from qwsync.corpus.records import (
    ENTITIES,
    HEAD_CHARACTERS,
    MAX_NESTING,
    MAX_QUESTION_TAGS,
    TOO_DEEP,
    BadFileError,
    Note,
    RecordError,
    Source,
)

ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_ILLEGAL_REFERENCE = re.compile(
    rf"({VERBATIM})|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?i:[0-8bcef]|1[0-9a-f]));", re.S
)
_ROOTS = {form.xml_root for form in TEXT_FORMATS}
_DECLARATION = re.compile(r"<\?xml\s")
_PROLOG = re.compile(r"(?:\s|<\?[^<>]*>|<!--.*?-->)*+<(!DOCTYPE\s+)?([\w:]+)", re.S)


def root_of(source: Source) -> str | None:
    """The name of the root element, if the text is XML. A declaration may follow stray output."""
    head = source.text[:HEAD_CHARACTERS]
    declaration = _DECLARATION.search(head)
    found = _PROLOG.match(head, declaration.start() if declaration else 0)
    if not found:
        return None
    # After other text, the declaration may be one that a question or a manual quotes.
    before = head[: declaration.start()].strip() if declaration else ""
    if before and ("```" in before or f"</{found[2]}>" not in source.text[-1000:]):
        return None
    if found[1] and found[2] in _ROOTS and "<!ENTITY" in source.text:
        raise BadFileError(ENTITIES)
    return found[2]


def repaired(source: Source) -> str:
    """The text without references to illegal characters. Notes whatever will be dropped."""
    text = source.text
    declaration = _DECLARATION.search(text, 0, HEAD_CHARACTERS)
    if declaration and declaration.start():
        source.notes.append(
            Note(XML_REPAIRED, "what stands before the XML declaration was dropped")
        )
    if "&#" in text:
        text = _ILLEGAL_REFERENCE.sub(lambda found: found[1] or "", text)
    if len(text) < len(source.text) or ILLEGAL.search(text):
        source.notes.append(Note(XML_REPAIRED, "characters that XML forbids were dropped"))
    return text


def elements_of(source: Source, tag: str, root: str) -> Iterator[tuple[int, str]]:
    """The line and XML of each `tag`, to be parsed singly so that a broken one costs no other.

    An empty one comes last if the file is cut short.
    """
    text = ILLEGAL.sub("", repaired(source))
    boundary = rf"{VERBATIM}|(<{tag}[\s>])|(</{tag}\s*>)|(</{root}\s*>|<{root}\s*/>)"
    line, counted = 1, 0
    start = None
    is_whole = False
    for found in re.finditer(boundary, text, re.S):
        if not found.lastindex:
            continue
        if start is not None:
            yield line, text[start : found.end() if found[2] else found.start()]
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if start is None and found[2]:
            yield line, found[2]
        start, is_whole = found.start() if found[1] else None, bool(found[3])
    if not is_whole:
        yield line, ""


def parsed(xml: str) -> Element:
    if not xml:
        raise RecordError("the file is cut short here")
    if xml.count("<") > MAX_QUESTION_TAGS:
        raise RecordError(f"a question is over the limit of {MAX_QUESTION_TAGS:,} tags")
    try:
        question: Element = fromstring(xml, forbid_dtd=True)
    except ParseError:
        raise RecordError("the question is not well-formed XML, as with a bare & or <") from None
    level = [question]
    for _ in range(MAX_NESTING - 1):  # the root is the first level
        if not (level := [child for element in level for child in element]):
            return question
    raise RecordError(TOO_DEEP)


def inner_html(element: Element) -> str:
    return escape(element.text or "") + "".join(tostring(child, "unicode") for child in element)
