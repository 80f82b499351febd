"""Text that went through the wrong character set."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around

# How the bytes that continue a UTF-8 character look in cp1252 or Latin-1.
_TAIL = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", errors="ignore") + "]"
# Only these leads: others make real text, such as the German „Fuß“ and the French « été ».
_GARBLED = re.compile(f"\ufffd|[ÂÃÄÅÎÏÐÑØÙ]{_TAIL}|â€|[à-ï]{_TAIL}{{2}}|ð{_TAIL}{{3}}")


def mojibake(question: Question) -> str | None:
    for text in (question.stem, *question.choices, question.explanation or ""):
        if not text.isascii() and (match := _GARBLED.search(text)):
            return around(match)
    return None
