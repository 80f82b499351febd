"""Moodle XML, with all text as `plain_text` so that `<b>` and `&amp;` stay as typed."""

from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from qwsync.core.question import Question
from qwsync.corpus.formats.xml_text import ILLEGAL
from qwsync.corpus.records import tidied
from qwsync.corpus.writers.categories import with_categories
from qwsync.corpus.writers.interface import (
    Home,
    Outgoing,
    Writer,
    is_true_false,
    texts_in,
    unaskable,
    write_blocks,
)

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n'


def _element(name: str, text: str, attributes: str = ' format="plain_text"') -> str:
    return f"  <{name}{attributes}><text>{escape(tidied(text))}</text></{name}>\n"


def _block(category: str | None, question: Question) -> str:
    kind = "truefalse" if is_true_false(question) else "multichoice"
    parts = []
    if category:
        parts += ['<question type="category">\n', _element("category", category, "")]
        parts.append("</question>\n")
    parts += [
        f'<question type="{kind}">\n',
        _element("name", f"Question {question.ref}", ""),
        _element("questiontext", question.stem),
        _element("generalfeedback", question.explanation or ""),
    ]
    if kind == "multichoice":
        parts.append("  <single>true</single>\n  <shuffleanswers>false</shuffleanswers>\n")
    for at, choice in enumerate(question.choices):
        if choice.strip():
            marks = f' fraction="{100 * (at == question.correct_idx)}" format="plain_text"'
            parts.append(
                _element("answer", choice.lower() if kind == "truefalse" else choice, marks)
            )
    return "".join([*parts, "</question>\n"])


def xml_refusal(question: Question) -> str | None:
    forbidden = any(map(ILLEGAL.search, texts_in(question)))
    return "a text has a control character, which XML forbids" if forbidden else unaskable(question)


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    blocks = (_block(*filed) for filed in with_categories(questions))
    return write_blocks(path, blocks, _HEAD, "</quiz>\n")


MOODLE_XML = Writer(
    "Moodle XML",
    _write,
    xml_refusal,
    "a language, difficulty, source, status, second subject or control character",
    lacks=("lang", "difficulty"),
)
