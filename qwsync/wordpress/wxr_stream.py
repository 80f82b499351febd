"""An export as well-formed XML, one item at a time and within limits. No entity is expanded."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ErrorString, ExpatError, XMLParserType

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from qwsync.core.errors import QwsyncError
from qwsync.wordpress.phpserial import StoredText

MAX_ITEM_CHARACTERS = 32 * 1024 * 1024
MAX_ITEM_MARKUP = 1_000_000  # tags and attributes, which also bounds nesting
_LONGEST_NAMESPACE = 200

_MARK = "\ufdd0"  # a noncharacter that XML allows; four hex digits follow it
_NEEDS_CARE = re.compile(f"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff{_MARK}\udc80-\udcff]")
_MARKED = re.compile(_MARK + "([0-9a-f]{4})")
_OPEN, _CLOSE = "<![CDATA[", "]]>"
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_START = re.compile(rb"<\?xml\b|<!DOCTYPE rss\b|<rss\b")
_LONGEST_HELD = 1024 * 1024


def restore(text: str) -> str:
    """Undo `WellFormed`, in a value that the parser returned."""
    if _MARK not in text:
        return text
    return _MARKED.sub(lambda found: chr(int(found[1], 16)), text)


class WellFormed:
    """Makes an export's bytes well-formed XML without changing the data in them.

    WordPress writes control characters raw, which XML forbids, and CRs raw, which XML turns into
    LFs. Losing either would break the lengths in serialized values.
    """

    def __init__(self) -> None:
        self.text = StoredText()
        self._in_cdata = False

    def pieces(self, chunks: Iterable[bytes]) -> Iterator[str]:
        saved_with_crlf = None
        for piece in _whole_pieces(chunks):
            if saved_with_crlf is None:
                # Plugins print blank lines and notices before the export begins.
                start = _START.search(piece)
                piece = piece[start.start() :] if start else piece
                saved_with_crlf = piece.partition(b"\n")[0].endswith(b">\r")
            if saved_with_crlf:
                piece = piece.replace(b"\r\n", b"\n")
            text = piece.decode("utf-8", "surrogateescape")
            yield self._keep_carriage_returns(_NEEDS_CARE.sub(self._stand_in, text))

    def _stand_in(self, found: re.Match[str]) -> str:
        if "\udc80" <= found[0] <= "\udcff":
            return self.text.decode(found[0].encode("utf-8", "surrogateescape"))
        return f"{_MARK}{ord(found[0]):04x}"

    def _keep_carriage_returns(self, text: str) -> str:
        reopened = _OPEN if self._in_cdata else ""
        text = reopened + text
        self._in_cdata = text.rfind(_OPEN) > text.rfind(_CLOSE)
        if "\r" in text:
            text = _CDATA.sub(lambda cdata: cdata[0].replace("\r", f"{_MARK}000d"), text)
        return text[len(reopened) :]


def _whole_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut after a `>` or a space, so that no character, CRLF or CDATA bracket is split."""
    held = b""
    for chunk in chunks:
        held += chunk
        end = max(held.rfind(b">"), held.rfind(b" ")) + 1
        if not end and len(held) > _LONGEST_HELD:
            end = _last_safe_cut(held)
        if end:
            yield held[:end]
            held = held[end:]
    yield held


def _last_safe_cut(data: bytes) -> int:
    """In a long run with no space: before the last character that no bracket or CRLF could hold."""
    found = re.search(rb"(?s:.*)[^\x80-\xbf\n!\[\]CDAT]", data[-64:])
    return len(data) - 64 + found.end() - 1 if found else len(data)


def channel_children(pieces: Iterable[str], label: str) -> Iterator[Element]:
    """Each child of <channel> once it is whole. It is then forgotten."""
    try:
        yield from _children(pieces, label)
    except DefusedXmlException:
        raise QwsyncError(
            f"{label} declares a DOCTYPE or entities, which no WordPress export does. "
            "Export it again."
        ) from None
    except ExpatError as error:
        raise QwsyncError(
            f"{label} is cut short or is not well-formed XML: {ErrorString(error.code)} at line "
            f"{error.lineno:,}. Export it again."
        ) from None


def not_wxr(label: str) -> QwsyncError:
    return QwsyncError(
        f"{label} is not a WordPress export (WXR). Make one with `wp export` or Tools → Export."
    )


def _children(pieces: Iterable[str], label: str) -> Iterator[Element]:
    builder = TreeBuilder()
    document = builder.start("document", {})
    expat = _parser(builder, label)
    characters = markup = 0
    for piece in pieces:
        expat.Parse(piece, False)
        if len(document) and (document[0].tag != "rss" or len(document[0]) > 1):
            raise not_wxr(label)
        if whole := _take_children(document, but_last=True):
            characters = markup = 0
            yield from whole
            continue
        characters += len(piece)
        markup += piece.count("<") + piece.count("=")
        if characters > MAX_ITEM_CHARACTERS or markup > MAX_ITEM_MARKUP:
            raise QwsyncError(
                f"{label} has an item over the limit of {MAX_ITEM_CHARACTERS >> 20} MiB or "
                f"{MAX_ITEM_MARKUP:,} tags and attributes, near line "
                f"{expat.CurrentLineNumber:,}. Use a SQL dump instead."
            )
    expat.Parse("", True)
    yield from _take_children(document, but_last=False)


def _parser(builder: TreeBuilder, label: str) -> XMLParserType:
    # defusedxml's guards stay on this parser; its slow Python tree building is replaced.
    expat: XMLParserType = DefusedXMLParser(forbid_dtd=True).parser
    expat.ordered_attributes = False
    expat.StartElementHandler = builder.start
    expat.EndElementHandler = builder.end
    expat.CharacterDataHandler = builder.data
    expat.StartNamespaceDeclHandler = partial(_require_short_namespace, label)
    expat.DefaultHandlerExpand = expat.CommentHandler = None
    return expat


def _require_short_namespace(label: str, _prefix: str | None, address: str | None) -> None:
    """The parser copies the address into every name that uses it."""
    if len(address or "") > _LONGEST_NAMESPACE:
        raise QwsyncError(
            f"{label} has a namespace over the limit of {_LONGEST_NAMESPACE} characters, "
            "which no WordPress export does. Export it again."
        )


def _take_children(document: Element, but_last: bool) -> list[Element]:
    channel = document.find("rss/channel")
    if channel is None:
        return []
    whole = slice(-1 if but_last else None)
    children = channel[whole]
    del channel[whole]
    return children
