"""A streaming reader of WXR, the format of `wp export` and Tools → Export."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element

from qwsync.wordpress.wxr_stream import WellFormed, channel_children, not_wxr, restore

_PREFIXES = {
    "wp:": re.compile(r"https?://wordpress\.org/export/[0-9.]+/"),
    "content:": re.compile(r"https?://purl\.org/rss/1\.0/modules/content/"),
}
# Of each element that lists a term: its taxonomy, and the names of its slug, name and parent.
_DATES = ("date", "date_gmt", "modified", "modified_gmt")
_TERM_ELEMENTS = {
    "wp:term": ("", "wp:term_slug", "wp:term_name", "wp:term_parent"),
    "wp:category": ("category", "wp:category_nicename", "wp:cat_name", "wp:category_parent"),
    "wp:tag": ("post_tag", "wp:tag_slug", "wp:tag_name", ""),
}


@dataclass(frozen=True, slots=True)
class WxrSite:
    """Comes last. `not_utf8` is set if some bytes had to be read as latin1."""

    url: str | None
    not_utf8: bool


@dataclass(frozen=True, slots=True)
class Term:
    taxonomy: str
    slug: str
    name: str  # as stored, with entities
    id: int | None = None  # only the export's list of terms has IDs and parents
    parent_slug: str = ""


@dataclass(frozen=True, slots=True)
class WxrItem:
    position: int  # among the file's items, from 1
    id: int | None
    type: str
    status: str
    title: str
    content: str
    guid: str
    meta: list[tuple[str, str]]  # in the order stored; a key can repeat
    terms: list[Term]
    dates: list[str]  # created and modified, each in local time and then in GMT


@dataclass(frozen=True, slots=True)
class Dropped:
    reason: str


WxrEntry = WxrSite | Term | WxrItem | Dropped


def parse_wxr(chunks: Iterable[bytes], label: str) -> Iterator[WxrEntry]:
    """Authors and comments are passed over. `label` names the file in errors."""
    source = WellFormed()
    header: dict[str, str] = {}
    position = 0
    for element in channel_children(source.pieces(chunks), label):
        name = _name(element.tag)
        if name == "item":
            position += 1
            yield _item(element, position)
        elif name in _TERM_ELEMENTS:
            yield _listed_term(element, name)
        elif name in ("link", "wp:base_blog_url", "wp:base_site_url", "wp:wxr_version"):
            header[name] = _text(element).strip()
    if "wp:wxr_version" not in header:
        raise not_wxr(label)
    url = header.get("wp:base_blog_url") or header.get("link") or header.get("wp:base_site_url")
    yield WxrSite(url, source.text.met_latin1)


def _item(element: Element, position: int) -> WxrItem | Dropped:
    fields: dict[str, Element] = {}
    meta, terms = [], []
    for child in element:
        name = _name(child.tag)
        if name == "wp:postmeta":
            entry = _fields(child)
            meta.append((entry.get("wp:meta_key", ""), entry.get("wp:meta_value", "")))
        elif name == "category" and (slug := child.get("nicename")):
            terms.append(Term(child.get("domain", ""), restore(slug), _text(child)))
        else:
            fields[name] = child
    post_type = _text(fields.get("wp:post_type")).strip()
    if not post_type:
        return Dropped(f"item {position} has no post type")
    return WxrItem(
        position=position,
        id=_id(_text(fields.get("wp:post_id"))),
        type=post_type,
        status=_text(fields.get("wp:status")).strip(),
        title=_text(fields.get("title")),
        content=_text(fields.get("content:encoded")),
        guid=_text(fields.get("guid")),
        meta=meta,
        terms=terms,
        dates=[_text(fields.get(f"wp:post_{name}")).strip() for name in _DATES],
    )


def _listed_term(element: Element, kind: str) -> Term | Dropped:
    taxonomy, slug, name, parent = _TERM_ELEMENTS[kind]
    fields = _fields(element)
    term = Term(
        taxonomy=taxonomy or fields.get("wp:term_taxonomy", "").strip(),
        slug=fields.get(slug, "").strip(),
        name=fields.get(name, ""),
        id=_id(fields.get("wp:term_id", "")),
        parent_slug=fields.get(parent, "").strip(),
    )
    return term if term.taxonomy and term.slug else Dropped("a term has no taxonomy or no slug")


def _fields(element: Element) -> dict[str, str]:
    return {_name(child.tag): _text(child) for child in element}


def _text(element: Element | None) -> str:
    return "" if element is None else restore(element.text or "")


def _id(text: str) -> int | None:
    digits = text.strip()
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


@lru_cache(maxsize=256)
def _name(tag: str) -> str:
    """An element's usual name, whatever the WXR version in its namespace."""
    namespace, _, local = tag.rpartition("}")
    for prefix, pattern in _PREFIXES.items():
        if pattern.fullmatch(namespace):
            return prefix + local
    return tag
