"""The HTML of other programs' exports, as plain text."""

import re

import nh3

from qwsync.core.fingerprint import decode_entities
from qwsync.corpus.records import (
    IMAGE,
    MAX_CELL_LENGTH,
    TOO_LONG,
    RecordError,
    entities_decoded,
)

_BLOCKS = {"p", "div", "br", "hr", "li", "tr", "pre", "blockquote", *(f"h{n}" for n in range(1, 7))}
_KEPT = _BLOCKS | {"td", "th", "sup"}
_MEDIA = re.compile(r"<(?:img|svg|video|audio|object|embed|iframe)[\s/>]", re.I)
_SURELY_HTML = re.compile(
    r"</(?:p|div|span|b|i|u|em|strong|su[bp]|a|li|td|pre|code|font|h[1-6])>|\w\W{0,3}<br ?/?>", re.I
)
_SPAN = re.compile(r"</?span\b[^<>]*>", re.I)
_LANG = re.compile(r"""\blang=["']?([\w-]+)""")
_EMBEDDED_FILE = re.compile(r"(?<==[\"'])data:[^\"'<>]*")
_TAG = re.compile(r"<(/?)(\w+)[^<>]*>")
_SUPERSCRIPT = re.compile(r"<sup>([^<>]*)</sup>")
_PREFORMATTED = re.compile(r"(<pre>.*?</pre>)", re.S)
_SPACES = re.compile(r"(?:\s|&nbsp;)+")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_ON_THE_LINE = {"", "st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a", "®", "™"}


def shown_text(text: str, form: str) -> str:
    """A stem or a choice, which is no question without its picture."""
    if _is_html(text, form) and _MEDIA.search(text):
        raise RecordError(IMAGE, "unsupported")
    return plain(text, form)


def plain(text: str, form: str) -> str:
    """`form` is `html`, `mixed` (text that may hold HTML), or one that is kept as typed."""
    if "multilang" in text and _is_html(text, form):
        text = _with_mlang_marks(text)
    if "data:" in text and _is_html(text, form):
        text = _EMBEDDED_FILE.sub("", text)
    if len(text) > MAX_CELL_LENGTH:
        raise RecordError(TOO_LONG)
    if _is_html(text, form):
        return _from_html(text if form == "html" else text.replace("\n", "<br>"))
    return (entities_decoded(text) if form == "mixed" else text).strip()


def _with_mlang_marks(html: str) -> str:
    """Moodle's multilang spans in its other notation, which outlasts the removal of tags."""
    open_spans: list[bool] = []

    def marked(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return "{mlang}" if open_spans and open_spans.pop() else tag[0]
        lang = _LANG.search(tag[0]) if "multilang" in tag[0] else None
        open_spans.append(bool(lang))
        return f"{{mlang {lang[1]}}}" if lang else tag[0]

    return _SPAN.sub(marked, html)


def _is_html(text: str, form: str) -> bool:
    """A lone `<b>` in text of no stated format is what the question is about."""
    return form == "html" or (form == "mixed" and bool(_SURELY_HTML.search(text)))


def _from_html(html: str) -> str:
    if "<" not in html:
        return " ".join(decode_entities(html).split())
    # What nh3 returns is well-formed and has only these tags, so patterns can take it apart.
    tidy = _SUPERSCRIPT.sub(_raised, nh3.clean(html, tags=_KEPT, attributes={"*": set()}))
    lines = []
    for piece in _PREFORMATTED.split(tidy):
        if piece.startswith("<pre>"):
            lines.append(_TAG.sub(_gap, piece).strip("\n"))
        else:
            flowing = _TAG.sub(_gap, _SPACES.sub(" ", piece))
            lines += (" ".join(line.split()) for line in flowing.split("\n"))
    return decode_entities("\n".join(filter(None, lines))).strip()


def _gap(tag: re.Match[str]) -> str:
    if tag[2] == "sup":
        return "" if tag[1] else "^"
    return "\n" if tag[2] in _BLOCKS else " "


def _raised(superscript: re.Match[str]) -> str:
    """Ten squared must not turn into 102."""
    text = superscript[1].strip()
    if text in _ON_THE_LINE:
        return superscript[1]
    if all(ord(character) in _RAISED for character in text):
        return superscript[1].translate(_RAISED)
    return f"^{text}" if len(text) == 1 else f"^({text})"
