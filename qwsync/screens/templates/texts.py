"""The texts that are judged, and their tokens."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from qwsync.core.fingerprint import plain_text
from qwsync.core.question import Question
from qwsync.screens.language.words import MARKS

STEM, EXPLANATION, RESPONSE = "stem", "explanation", "response"
Tokens = tuple[str, ...]

TOKEN = re.compile(rf"\w[\w{MARKS}]*")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def readable(text: str) -> str:
    """The text without markup. A tag parts the words on its two sides."""
    return plain_text(text.replace("<", " <"))


def tokens_of(text: str) -> Tokens:
    return tuple(map(sys.intern, map(str.casefold, TOKEN.findall(readable(text)))))


def runs_of(tokens: Tokens, length: int) -> Iterator[Tokens]:
    """Every run of that many tokens, from left to right."""
    return zip(*(tokens[skip:] for skip in range(length)), strict=False)


@dataclass(slots=True)
class Text:
    ref: str
    kind: str
    text: str
    prompt: str = ""
    id: str | None = None
    is_high: bool | None = None  # its label, where it has one
    tokens: Tokens = field(init=False)

    def __post_init__(self) -> None:
        self.tokens = tokens_of(self.text)

    @property
    def group(self) -> Tokens:
        """What makes two texts independent: their prompts, or themselves if they have none."""
        return tokens_of(self.prompt) or self.tokens

    @property
    def why_not_judged(self) -> str | None:
        if not self.tokens:
            return "without a word"
        if not self.text.isascii() and len(_UNSPACED.findall(self.text)) > len(self.tokens):
            return "in a script without spaces between words, such as Chinese"
        return None


def texts_in(questions: Iterable[Question]) -> Iterator[Text]:
    for question in questions:
        yield Text(question.ref, STEM, question.stem, id=question.source_id)
        if explanation := question.explanation:
            yield Text(question.ref, EXPLANATION, explanation, question.stem, question.source_id)
