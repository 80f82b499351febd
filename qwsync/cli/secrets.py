"""Keep a secret that was typed in the wrong place out of every message, report and file name."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.wordpress.process import HIDDEN, redact

# A pasted password can hold any character, so it runs to the last @. A Path keeps only one slash.
_URL_LOGIN = re.compile(r"[\w+:.-]+\w:/+[^:/]*:.*@", re.DOTALL)
_PASSWORD = re.compile(r"((?:.*?\w:/+)?[^:/]*:).*@", re.DOTALL)
_API_KEY = re.compile(r"\bsk-[\w-]{16,}")
_SECRET_VARIABLE = re.compile(r".*(PASSWORD|_KEY|TOKEN|SECRET)|QWSYNC_NOTIFY_URL")
_PLAIN_COMMAND = re.compile(r"(?:(?:--(?:path|url|ssh)=|--(?=allow-root)|(?!-))[\w./~@:-]++ *+)+")
_MAY_HOLD_LOGIN = ("bench", "wp", "bench_a", "bench_b", "from_", "base")


def refuse_stray_logins(values: Mapping[str, object]) -> None:
    """`values` are a command's parsed arguments, by parameter."""
    for name, value in values.items():
        for one in value if isinstance(value, list | tuple) else [value]:
            if name not in _MAY_HOLD_LOGIN and _URL_LOGIN.match(str(one)):
                raise QwsyncError(
                    "An argument is a URL with a password, in a place that takes no login. "
                    "Put --bench before a database's URL. Name a judge's key in its api_key_env."
                )


def without_typed_secrets(message: str) -> str:
    """The message, without the secrets of any command-line argument that it quotes."""
    words = [word.partition("=")[2] if word.startswith("--") else word for word in sys.argv[1:]]
    for word in sorted(words, key=len, reverse=True):
        if word and (safe := _hidden(word)) != word:
            for quoted in (word, repr(word)[1:-1], str(Path(word))):
                message = message.replace(quoted, safe)
            message = redact(message)  # for a message that quotes only a part of the argument
    return message


def may_hold_secret(name: str, value: str) -> bool:
    """A shell command can hold one in any form, so only a plain one is trusted."""
    is_command = name in ("wp", "ssh")
    return _hidden(value) != value or (is_command and not _PLAIN_COMMAND.fullmatch(value))


def _hidden(word: str) -> str:
    if any(word == value for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)):
        return HIDDEN
    if login := _PASSWORD.match(word):
        word = f"{login[1]}{HIDDEN}@{word[login.end() :]}"
    return redact(_API_KEY.sub(HIDDEN, word))
