"""Text that went through the wrong character set."""

import re

from qwsync.core.question import Question
from qwsync.screens.flaws.quoting import around

# How the bytes that continue a UTF-8 character look in cp1252 or Latin-1.
_TAIL = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", errors="ignore") + "]"
_PUNCTUATION = "[“”‘’«»‹›…–—\xa0®™]"
# Real text has such runs too: „Fuß“, « été », “IRMÃ”. So each lead needs more to go on.
_GARBLED = re.compile(
    "|".join(
        (
            "\ufffd|â€|ï¿½|ï»¿|(?<=[a-z])Ã",
            f"Â{_TAIL}|â{_TAIL}{{2}}|ï¬{_TAIL}|ðŸ",
            f"(?<![A-Z])Ã{_TAIL}|(?<=[a-z])[ÄÅ]{_TAIL}",
            f"[ÃÄÅÎÏ](?!{_PUNCTUATION}){_TAIL}",
            f"(?:[Î-Ñ×-Ù]{_TAIL}){{2}}",  # Greek, Cyrillic, Hebrew, Arabic
            f"(?:[à-í]{_TAIL}{{2}}){{2}}",  # the scripts of Asia
        )
    )
)


def mojibake(question: Question) -> str | None:
    for text in (question.stem, *question.choices, question.explanation or ""):
        if not text.isascii() and (match := _GARBLED.search(text)):
            return around(match)
    return None
