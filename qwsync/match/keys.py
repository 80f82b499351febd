"""Stems and answers reduced to what must be equal for two questions to be duplicates."""

import re

from qwsync.core.fingerprint import plain_text
from qwsync.core.question import Question

_QUOTES = re.compile("['\"`´‘’‚‛“”„‟«»‹›「」『』]")
# A number keeps its separators and a factorial sign. Any other symbol is a token, except for
# sentence punctuation and a hyphen between words.
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*(?:!(?=.*\S))?|[^\W\d]+|(?<![^\W\d])-|[^\s.,;:!?¿¡—–。、।-]")
_REFERS_TO_CHOICES = re.compile(r"(all|none|both|neither)(of)?(the)?(these|them|above)?")


def text_key(text: str) -> str:
    """A text without its case, spacing, quotes and sentence punctuation."""
    unquoted = _QUOTES.sub("", plain_text(text).casefold())
    return " ".join(_TOKEN.findall(unquoted))


def answer_key(question: Question) -> str | None:
    """An answer such as `All of these` means nothing without the other choices."""
    if question.answer is None:
        return None
    key = text_key(question.answer) or question.answer.strip()
    if _REFERS_TO_CHOICES.fullmatch(key.replace(" ", "")):
        return "\n".join([key, *sorted(map(text_key, question.wrong_choices))])
    return key
