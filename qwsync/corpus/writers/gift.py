"""GIFT, with all text marked `[plain]` so that `<b>` and `&amp;` stay as typed."""

from collections.abc import Sequence
from pathlib import Path

from qwsync.core.question import Question
from qwsync.corpus.records import tidied
from qwsync.corpus.writers.categories import with_categories
from qwsync.corpus.writers.interface import (
    Home,
    Outgoing,
    Writer,
    is_true_false,
    unaskable,
    write_blocks,
)

_ESCAPES = str.maketrans({"\n": "\\n", **{mark: f"\\{mark}" for mark in "\\:#={}~"}})


def _text(text: str) -> str:
    escaped = tidied(text).translate(_ESCAPES)
    # Otherwise `%50%` would be a weight, and `[html]` a format.
    return f"[plain]{escaped}" if escaped.startswith(("%", "[")) else escaped


def _block(category: str | None, question: Question) -> str:
    lines = [f"$CATEGORY: {category}", ""] if category else []
    lines.append(f"::Question {question.ref}::[plain]{tidied(question.stem).translate(_ESCAPES)}{{")
    if is_true_false(question):
        lines[-1] += "FALSE" if question.correct_idx else "TRUE"
    else:
        for at, choice in enumerate(question.choices):
            if choice.strip():
                lines.append(f"\t{'=' if at == question.correct_idx else '~'}{_text(choice)}")
    if explanation := _text(question.explanation or ""):
        lines.append(f"\t####{explanation}")
    return "\n".join([*lines, "}", "", ""])


def _write(questions: Sequence[Outgoing], home: Home, path: Path) -> Sequence[int]:
    return write_blocks(path, (_block(*filed) for filed in with_categories(questions)))


GIFT = Writer(
    "GIFT",
    _write,
    unaskable,
    "a language, difficulty, source, status or second subject",
    lacks=("lang", "difficulty"),
)
