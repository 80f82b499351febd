"""Import keys and verdict keys. Sites and decisions files keep them, so they must never change."""

import hashlib
import json
from pathlib import PurePosixPath
from typing import NamedTuple

from qwsync.core.question import Question

_HALF = 16
NO_ID = "0" * _HALF


class ImportKey(NamedTuple):
    """The first half keeps records apart that share an id, or have none. The second finds a record
    again after it was edited."""

    content: str
    named: str

    @classmethod
    def of(cls, question: Question) -> "ImportKey":
        named = short_hash(question.source, question.source_id) if question.source_id else NO_ID
        choices = sorted(question.choices)
        return cls(short_hash(question.stem, choices, question.answer, question.lang), named)

    @classmethod
    def parse(cls, text: str) -> "ImportKey":
        return cls(text[:_HALF], text[_HALF:])

    def __str__(self) -> str:
        return self.content + self.named


def source_of(question: Question, path: str) -> str:
    """What a created post gets as `qw_source`: the record's own, else its file's name."""
    return question.source or PurePosixPath(path.removesuffix(".gz")).stem


def short_hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:_HALF]
