"""What the XML formats share: finding the root, and characters that XML forbids."""

import re

from qwsync.core.rules.reading import XML_REPAIRED
from qwsync.corpus.records import ENTITIES, HEAD_CHARACTERS, BadFileError, Note, Source

ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_ILLEGAL_REFERENCE = re.compile(
    rf"({VERBATIM})|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?i:[0-8bcef]|1[0-9a-f]));", re.S
)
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
    if found[1] and found[2] in ("quiz", "rss") and "<!ENTITY" in source.text:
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
