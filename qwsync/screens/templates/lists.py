"""Template lists: the built-in one, the operator's, and the one that mining suggests."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from qwsync.config import Pinned
from qwsync.core.errors import QwsyncError
from qwsync.core.versions import require_known_version
from qwsync.core.words import excerpt
from qwsync.corpus.files import open_source
from qwsync.corpus.records import lines_of
from qwsync.files import write_text
from qwsync.screens.templates.mining import Phrase
from qwsync.screens.templates.pieces import Piece, cut_template
from qwsync.screens.templates.stored import is_vacant, read_bytes
from qwsync.screens.templates.texts import STEM

FORMAT_VERSION = 1
MOST_CHARACTERS = 500_000

_VERSION_LINE = re.compile(r"\s*#\s*qwsync templates (\d{1,9})\b")
_BUILT_IN = (
    "The correct answer is {answer}. This is the correct answer because {reason}.",
    "The other options are incorrect. The other choices are not correct.",
    "None of the other options is correct. All the other answers are wrong.",
    "This question tests your knowledge of {topic}.",
    "This question tests your understanding of {topic}.",
    "It is important to note that {claim}. It is worth noting that {claim}.",
    "It is important to remember that {claim}.",
    "Understanding this concept is essential for {purpose}.",
    "This is a fundamental concept in {subject}.",
    "Refer to the course material for more information.",
    "No explanation is available for this question.",
    "As an AI language model, I {excuse}.",
    "I hope this helps! Let me know if you have any other questions.",
    "Read the question carefully and choose the best answer from the options below.",
    "There are many advantages and disadvantages to {topic}.",
    "In this essay I will discuss both sides and give my own opinion.",
)


@dataclass(frozen=True)
class TemplateList:
    pieces: list[Piece]
    idle_lines: list[int]  # of the operator's file: too short to match anything


def read_list(path: Path | None) -> TemplateList:
    """The operator's templates come first, so that a finding names their line."""
    pieces, idle_lines = [], []
    name, text = (path.name, _text(path)) if path else ("", "")
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line and not line.startswith("#"):
            found = cut_template(line, f"{name}:{number}")
            pieces += found
            if not found:
                idle_lines.append(number)
    for line in _BUILT_IN:
        pieces += cut_template(line, "built-in list")
    return TemplateList(pieces, idle_lines)


def _text(path: Path) -> str:
    source = open_source(path, Pinned())
    if source.is_zip:
        raise QwsyncError(f"{path} is not plain text. Save it as text, one template a line.")
    if stated := _VERSION_LINE.match(source.text):
        require_known_version(int(stated[1]), FORMAT_VERSION, str(path))
    lines = lines_of(source.text)
    if sum(len(line) for line in lines if not line.startswith("#")) > MOST_CHARACTERS:
        raise QwsyncError(
            f"{path} is over the limit of {MOST_CHARACTERS:,} characters of templates. Prune it."
        )
    return source.text if source.data else ""


def require_no_edits_lost(path: Path) -> None:
    """Suggestions replace only earlier suggestions that nobody has pruned."""
    if is_vacant(path):
        return
    text = read_bytes(path).decode(errors="replace")
    if text != _with_head(text.partition("\n\n")[2]):
        raise QwsyncError(
            f"{path} is not an unedited list of suggestions, and was left as it is. "
            "Give --suggest another file."
        )


def write_suggestions(path: Path, mined: Mapping[str, Sequence[Phrase]]) -> None:
    entries = [_entry(kind, phrase) for kind, phrases in mined.items() for phrase in phrases]
    write_text(path, _with_head("\n".join(entries) or "# No wording recurs often enough.\n"))


def _entry(kind: str, phrase: Phrase) -> str:
    count = f"{phrase.prompts:,} {'stems' if kind == STEM else 'prompts'}"
    example = f"{excerpt(phrase.example.ref, 200)}: {excerpt(phrase.example.text, 160)}"
    return f"# {excerpt(kind)}, {count}. Example, {example}\n{phrase.wording}\n"


def _with_head(body: str) -> str:
    checksum = hashlib.sha256(body.encode()).hexdigest()[:12]
    return (
        f"# qwsync templates {FORMAT_VERSION}\n"
        f"# Mined phrases (checksum {checksum}). Delete those that are honest wording,\n"
        f"# then pass this file to --templates.\n\n{body}"
    )
