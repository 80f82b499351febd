"""The words at fault, with enough around them to be found again."""

import re

_REACH = 30


def around(match: re.Match[str] | None) -> str | None:
    if match is None:
        return None
    text = match.string
    start, end = max(match.start() - _REACH, 0), match.end() + _REACH
    before, after = text[start : match.start()], text[match.end() : end]
    if start > 0:
        before = "…" + before.split(" ", 1)[-1]
    if end < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + match[0] + after
