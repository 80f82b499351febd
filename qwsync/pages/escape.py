"""Keep users' text from acting as markup or as terminal commands."""

import re

from qwsync.core.words import BEFORE_SETTING

# Control characters, and the overrides that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
# An underscore inside a word starts nothing. A colon or dot would complete a bare link, and a
# leading marker would start a block where a value begins a list item.
_MARKDOWN = re.compile(
    r"[\\`*\[\]<>|~$@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    r"|^[#+=-](?![\d.])"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


class Escaped(str):
    """Text that is ready for its page, and is not escaped again."""


def terminal(value: object) -> str:
    """One line, safe to print."""
    return _UNPRINTABLE.sub("\ufffd", _LINE_BREAKS.sub(" ", str(value)))


def markdown(value: object) -> Escaped:
    """One line that renders as the same text, in a paragraph or a table cell."""
    if isinstance(value, Escaped):
        return value
    words, lead, setting = terminal(value).strip().partition(BEFORE_SETTING)
    if not setting or "|" in setting or "`" in setting:
        words, lead, setting = words + lead + setting, "", ""
    escaped = _MARKDOWN.sub(r"\\\g<0>", words) + lead + (setting and code(setting))
    return Escaped(_LIST_NUMBER.sub(r"\1\\\2", escaped))


def spaced_markdown(value: object) -> Escaped:
    """As `markdown`, but with a space kept at either end, to part it from a template's words."""
    if isinstance(value, Escaped):
        return value
    text = terminal(value)
    return Escaped(" " * text.startswith(" ") + markdown(text) + " " * text.endswith(" "))


def code(value: object) -> Escaped:
    """A code span. Text with a `|` has none that works both in and outside a table."""
    text = terminal(value)
    if "|" in text or "`" in text or not text.strip():
        return markdown(text)
    return Escaped(f"`{text}`")


def verbatim(value: object) -> Escaped:
    """For a line of an indented code block, where Markdown means nothing."""
    return Escaped(terminal(value))
