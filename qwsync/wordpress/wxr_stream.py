"""An export's XML, one item at a time and within fixed limits. No entity is ever expanded."""

from collections.abc import Iterable, Iterator
from functools import partial
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ErrorString, ExpatError, XMLParserType

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from qwsync.core.errors import QwsyncError

MAX_ITEM_CHARACTERS = 32 * 1024 * 1024
MAX_ITEM_MARKUP = 1_000_000  # tags and attributes, which also bounds nesting
_LONGEST_NAMESPACE = 200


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
