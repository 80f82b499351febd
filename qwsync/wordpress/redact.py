"""Hide the passwords and tokens in a shell command, and in what it printed."""

import re

HIDDEN = "***"

_WORD = r"""(?P<secret>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|])+)"""
_NAME = r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth|credentials?)"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://[^\s:/]*:(?P<secret>\S+)@",
        rf"{_NAME}(?:_\w{{1,30}})?={_WORD}",
        rf"--[\w-]{{0,30}}{_NAME}\s+(?!-){_WORD}",
        rf"\bsshpass\s+-p\s*{_WORD}",
        rf"(?<!\S)(?-i:-p)(?=\S){_WORD}",
        rf"(?<!\S)(?:-u|--user)[\s=]+(?!\d+:\d+\s)[\w.@-]+:{_WORD}",
        r"\b(?:Bearer|Authorization:\s*Basic)\s+(?P<secret>[\w.~+/=-]+)",
        rf"\b(?:echo|printf)\s+(?:\S+\s+)?{_WORD}\s*\|\s*sudo\b",
    )
]
# Hiding a shorter value wherever it stands would garble a message.
_SHORTEST_SOUGHT = 3


def redact(text: str, command: str = "") -> str:
    """`text` without its secrets, nor those of the `command` that printed it."""
    secrets = {found["secret"] for place in _PLACES for found in place.finditer(command)}
    secrets |= {re.sub(r"""\\(.)|['"]""", r"\1", secret) for secret in secrets}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SOUGHT:
            text = text.replace(secret, HIDDEN)
    for place in _PLACES:
        text = place.sub(_hide, text)
    return text


def _hide(found: re.Match[str]) -> str:
    text = found.string
    return (
        text[found.start() : found.start("secret")]
        + HIDDEN
        + text[found.end("secret") : found.end()]
    )
