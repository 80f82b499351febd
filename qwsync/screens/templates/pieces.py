"""Sub-templates: the stretches of fixed wording that a text is compared with."""

import re
from dataclasses import dataclass

from qwsync.screens.templates.texts import Tokens, readable, tokens_of

SHORTEST_PIECE = 4  # tokens

_GAP = re.compile(r"\{[^{}]*+\}")
_SENTENCE_END = re.compile(r"""[.!?]["'”’“»«)\]]*+(?=\s|$)|[。؟।]""")


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    tokens: Tokens
    origin: str  # in words for a finding: the list's line, or the mined phrase


def cut_sentences(text: str, origin: str) -> list[Piece]:
    sentences = map(tokens_of, _SENTENCE_END.split(readable(text)))
    return [Piece(tokens, origin) for tokens in sentences if len(tokens) >= SHORTEST_PIECE]


def cut_template(template: str, origin: str) -> list[Piece]:
    return [piece for part in _GAP.split(template) for piece in cut_sentences(part, origin)]
