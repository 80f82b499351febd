"""Whether a text could run in a browser."""

import re
from collections import Counter

import nh3

from qwsync.core.fingerprint import decode_entities

# What the allowlist removes is often no markup at all, as in `List<int>` or `a<b and c>d`.
# A removal counts when a browser would have acted on it.
_ELEMENT = re.compile(
    r"<(?:script|style|i?frame|frameset|fencedframe|portal|object|embed|applet|svg|math|link|meta"
    r"|base|form|template|no(?:script|embed|frames)|plaintext|xmp|textarea)(?![^\s/>])"
)
_ATTRIBUTE = re.compile(
    r"(?<![a-z])(?:on[a-z]{3,40}|href|src|srcset|srcdoc|style|action|formaction|poster|background)"
    r"(?=\s*=)"
)
_SCHEME = re.compile(r"(?:javascript|vbscript|data):")
_IGNORED_IN_URLS = re.compile(r"[\t\n\r]")
# The page around a text would close a tag that it leaves open.
_REST_OF_PAGE = "\"'>"


def active_markup(text: str) -> str | None:
    """The first thing that nh3's allowlist removes and a browser would run or load."""
    if "<" not in text:
        return None
    allowed = nh3.clean(text + _REST_OF_PAGE, link_rel=None)
    removed = _active_parts(text, decode_entities(text)) - _active_parts(allowed, allowed)
    return next(iter(removed), None)


def _active_parts(markup: str, decoded: str) -> Counter[str]:
    decoded = decoded.lower()
    parts = Counter(f"{element}>" for element in _ELEMENT.findall(markup.lower()))
    parts.update(_SCHEME.findall(_IGNORED_IN_URLS.sub("", decoded)))
    parts.update(f"{attribute}=" for attribute in _ATTRIBUTE.findall(decoded))
    return parts
