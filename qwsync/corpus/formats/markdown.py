"""Markdown: a typed test with its markup taken off, or a table of questions."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from qwsync.corpus.formats.table import Cell, records_of, row_of
from qwsync.corpus.formats.typed import read_lines
from qwsync.corpus.formats.typed_lines import RULE, Line
from qwsync.corpus.records import HEAD_CHARACTERS, Part, Source, entities_decoded

_SIGN = re.compile(r"^ *+(?:#{1,6} (?!.*+\n#)|(?:[0-9]+\. |- )?\*\*\w|- \[[ xX]\]|\|.*\| *$)", re.M)
# Cheap to look for, so that most documents are passed over without being parsed.
_MAY_HOLD_QUESTIONS = re.compile(r"[?？]|__|\bb[.):]\W|\[x\]|\| *(?:question|frage)", re.I)
_CODE = r"(?P<code>``[^\n]{1,500}?``|`[^`\n]{1,500}+`)"
_MARKUP = re.compile(
    rf"{_CODE}|(?<!\w)\*\*(?=\S)(?P<bold>(?:(?!\*\*).){{1,2000}}+)\*\*|\\(?P<escaped>[_*<>|.#])"
    r"|<summary\b[^:\n]{0,200}?</summary>|</?(?:details|summary|p|b|strong|br|div)\b[^<>]{0,40}>"
    r"|(?P<entity>&#?\w{1,32};)"
)
_ALL_BOLD = re.compile(r"[^*]{0,12}(?:\* +)?\*\*[^*].*\*\*\W{0,3}")
_QUOTE = re.compile(r"^(?: {0,3}> ?(?=\S\S|$)| {4,8}> (?=[^\W\d]))")
_FOLDED_ANSWER = re.compile(
    r"<summary\b[^?\n]{0,80}?\b(?:answer|solution)\b[^?:\n]{0,40}</summ", re.I
)
_ADMONITION = re.compile(r"\s*+(?:\?\?\?|!!!)\+? .{0,40}\b(?:answer|solution)\b", re.I)  # MkDocs
_LINK_IN_PAGE = re.compile(r"\W{0,4}\[[^\]]{1,60}\]\(#[\w-]*\)\W{0,4}")  # such as Back to top


def read_markdown(source: Source) -> list[Part] | None:
    head = source.text[:HEAD_CHARACTERS]
    if source.ending not in (".md", ".markdown"):
        signs = len(_SIGN.findall(head))
        if source.ending not in ("", ".txt", ".mdx") or signs < max(2, head.count("\n") / 15):
            return None
    if not _MAY_HOLD_QUESTIONS.search(head):
        return None
    from markdown_it import MarkdownIt

    text = source.text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("#\xa0", "# ")  # as copied from a web page
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text)
    lines = text.split("\n")
    _count_up(lines, tokens)
    return read_lines(list(_lines(lines, tokens)), source, "markdown") or _table(
        tokens, sum(map(bool, lines)), source
    )


def _count_up(lines: list[str], tokens: list[Any]) -> None:
    """A list whose items are all typed as `1.` is shown as 1, 2, 3."""
    counts: dict[int, int] = {}  # of the open list at each level
    for token in tokens:
        if token.type == "ordered_list_open":
            counts[token.level + 1] = 0
        elif token.type == "list_item_open" and token.info:
            counts[token.level] += 1
            if token.info == "1":
                at = token.map[0]
                lines[at] = lines[at].replace("1", str(counts[token.level]), 1)


def _plain(text: str) -> str:
    """Without bold and folding tags. Code, formulas and all else stay as typed."""

    def replacement(found: re.Match[str]) -> str:
        if found["bold"]:
            return _plain(found["bold"])
        return found["code"] or found["escaped"] or entities_decoded(found["entity"] or "")

    return _MARKUP.sub(replacement, text)


def _lines(lines: list[str], tokens: list[Any]) -> Iterator[Line]:
    special: dict[int, Line] = {}
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        start, end = token.map or (0, 0)
        is_comment = token.type == "html_block" and token.content.lstrip().startswith("<!--")
        if token.type == "fence" or is_comment:
            special |= {at: Line(at + 1, "", "dropped") for at in range(start, end)}
            code = [] if is_comment else token.content.removesuffix("\n").split("\n")
            special |= {at: Line(at + 1, text, "code") for at, text in enumerate(code, start + 1)}
        elif token.type == "heading_open" and following and token.markup.startswith("#"):
            special[start] = Line(start + 1, _plain(following.content), "heading")
    is_answer = False
    for at, text in enumerate(lines):
        if line := special.get(at):
            yield from [line] if line.kind != "dropped" else []
        elif RULE.fullmatch(text):
            yield Line(at + 1, "---")
        elif _ADMONITION.match(text):
            yield Line(at + 1, "Answer", "note")
        elif not _LINK_IN_PAGE.fullmatch(text):
            if _FOLDED_ANSWER.search(text):
                is_answer = True
                yield Line(at + 1, "Answer", "note")
            kind = "quote" if _QUOTE.match(text) else "text"
            kind = "note" if is_answer else "bold" if _ALL_BOLD.fullmatch(text.strip()) else kind
            yield Line(at + 1, _plain(_QUOTE.sub("", text)).rstrip().removesuffix(" \\"), kind)
            if "</details>" in text:
                is_answer = False
                yield Line(at + 1, "---")


def _table(tokens: list[Any], filled_lines: int, source: Source) -> list[Part] | None:
    found: list[tuple[int, list[Cell]]] = []
    for before, token in pairwise(tokens):
        if token.type == "tr_open":
            found.append((token.map[0] + 1, []))
        elif before.type in ("th_open", "td_open"):
            found[-1][1].append(_plain(token.content))
    rows = [row for number, cells in found if len(cells) > 3 and (row := row_of(number, cells))]
    # A manual may show a table of questions; a question file holds little else.
    records = records_of(rows, source.pinned) if len(rows) * 3 >= filled_lines else None
    return None if records is None else [Part("markdown", records)]
