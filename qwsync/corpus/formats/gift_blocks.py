"""Cut GIFT text into questions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from qwsync.corpus.records import lines_of

# No decoded text holds a surrogate, so these can stand for escaped characters while we parse.
_STAND_INS = {escaped: chr(0xD800 + at) for at, escaped in enumerate("\\:#={}~n")}
_MEANINGS = {ord(mark): "\n" if escaped == "n" else escaped for escaped, mark in _STAND_INS.items()}
_ESCAPE = re.compile(r"\\([\\:#={}~n])")
_CATEGORY = "$CATEGORY:"
_ID = re.compile(r"\[id:([^\[\]]+)\]")
_OPENS_ANSWERS = re.compile(r"\{\s*+(?:[=~#}]|$|(?:T|F|TRUE|FALSE)\s*+[#}])")
_NAME_ALONE = re.compile(r"::(?:(?!::).)*::")
_Lines = list[tuple[int, str]]


@dataclass(slots=True)
class Block:
    """One question, with a stand-in for each escaped character."""

    line: int
    text: str
    category: str
    id: str


def unescaped(text: str) -> str:
    return text if text.isascii() else text.translate(_MEANINGS)


def blocks_of(text: str) -> Iterator[Block]:
    category = id_ = ""
    for paragraph in _questions(_paragraphs(text)):
        kept = []
        for number, line in paragraph:
            if line.lstrip().startswith("//"):
                id_ = found[1] if (found := _ID.search(line)) else id_
            elif line.lstrip().upper().startswith(_CATEGORY):
                category = unescaped(line.lstrip()[len(_CATEGORY) :])
            else:
                kept.append((number, line))
        if kept:
            question = "\n".join(line for _, line in kept).strip()
            yield Block(kept[0][0], question, category, unescaped(id_))
            id_ = ""


def _paragraphs(text: str) -> Iterator[_Lines]:
    """A blank line ends a question, unless the answers plainly go on after it."""
    lines: _Lines = []
    after_blank = is_open = has_answers = False
    for number, raw in enumerate(lines_of(text), 1):
        line = _ESCAPE.sub(lambda escape: _STAND_INS[escape[1]], raw.rstrip())
        if not line:
            after_blank = True
            continue
        if after_blank and lines and not _goes_on(lines[-1][1], line, is_open, has_answers):
            yield lines
            lines, is_open, has_answers = [], False, False
        after_blank = False
        lines.append((number, line))
        if not line.lstrip().startswith("//") and ("{" in line or "}" in line):
            is_open, has_answers = line.rfind("{") > line.rfind("}"), True
    yield lines


def _goes_on(last: str, line: str, is_open: bool, has_answers: bool) -> bool:
    line = line.lstrip()
    if is_open:
        return line.startswith(("=", "~", "#", "}"))
    if has_answers or line.startswith("::"):
        return False
    return bool(_NAME_ALONE.fullmatch(last.strip())) or (
        line.startswith("{") and line.endswith(("{", "}"))
    )


def _questions(paragraphs: Iterator[_Lines]) -> Iterator[_Lines]:
    """Part questions that have no blank line between them."""
    for lines in paragraphs:
        bare = ["" if line.lstrip().startswith("//") else line for _, line in lines]
        last_opening = max((at for at, line in enumerate(bare) if "{" in line), default=0)
        start, has_answers = 0, False
        for at, line in enumerate(bare[:last_opening]):
            has_answers = has_answers or bool(_OPENS_ANSWERS.search(line))
            if has_answers and line.endswith(("}", "}.")):
                yield lines[start : at + 1]
                start, has_answers = at + 1, False
        yield lines[start:]
