"""Fit a page of text to a screen: name each folder once, align tables, and wrap whole sentences.

Control characters, which no escaped value holds, tell what a template meant.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import gt

CELL_END = "\t"  # lines that hold one, and follow each other, are a table
TO_THE_RIGHT = "\x04"  # starts a cell, and aligns its column
LITERAL = "\x02"  # on both sides of what is to be copied, which is neither shortened nor broken
_USUAL_WIDTH = 100  # for a pipe or a file

_WORD = re.compile(r" *(?:\x02[^\x02]*\x02|`[^`\x02]{1,60}`|[^ ])+")
# Further lines go below the text that follows a bullet, a number or a label.
_LEAD = re.compile(r" *(?:- |(?:\* )?\d+\. |warning |[^ ]{1,18} {2,}(?=[^ ]))?")
_FINDING = re.compile(r"(?:error  |warning) \w+: ")
_IN_A_NAME = "\x1f"  # a space at which a line breaks only if it must
_SHORT_FOLDER = 8  # characters, which are not worth leaving out
_NARROWEST, _GAP = 20, "  "


def fitted(page: str, columns: int | None, paths: Iterable[str] = ()) -> str:
    """With no screen, each finding stays on one line, so that `grep` finds it whole."""
    lines: list[str] = []
    width = columns or _USUAL_WIDTH
    page = _with_folders_once(page, paths)
    for is_table, run in groupby(page.split("\n"), lambda line: CELL_END in line):
        if is_table:
            lines += _table([line.split(CELL_END) for line in run], width)
            continue
        for line in run:
            lines += [line] if not columns and _FINDING.match(line) else _hanging(line, width)
    return "\n".join(lines).replace(LITERAL, "").replace(_IN_A_NAME, " ")


def _with_folders_once(page: str, paths: Iterable[str]) -> str:
    """A folder that was named above becomes `…`, unless two files would then look alike."""
    shown = sorted({path for path in paths if path in page}, key=len, reverse=True)
    if not shown:
        return page
    endings = Counter(path[at:] for path in shown for at in _slashes(f"/{path}"))
    named: set[str] = set()

    def shortened(found: re.Match[str]) -> str:
        path = found[0]
        if path.startswith(LITERAL):
            return path
        cuts = [at for at in _slashes(path) if at > _SHORT_FOLDER and path[:at] in named]
        cut = max((at for at in cuts if endings[path[at + 1 :]] == 1), default=None)
        named.update(path[:at] for at in _slashes(path))
        return (path if cut is None else f"…{path[cut:]}").replace(" ", _IN_A_NAME)

    any_path = "|".join(map(re.escape, shown))
    return re.sub(rf"\x02[^\x02]*\x02|(?<![\w/.-])(?:{any_path})(?![\w/])", shortened, page)


def _slashes(path: str) -> list[int]:
    return [at for at, character in enumerate(path) if character == "/"]


def _size(text: str) -> int:
    """In columns."""
    if text.isascii():
        return len(text) - text.count(LITERAL)
    return sum(map(_size_of_character, text))


def _size_of_character(character: str) -> int:
    if character == LITERAL or unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _hanging(line: str, width: int) -> list[str]:
    is_literal = line.startswith(LITERAL) and line.find(LITERAL, 1) == len(line) - 1
    if is_literal or _size(line) <= width:
        return [line]
    found = _LEAD.match(line)
    lead = found[0] if found and len(found[0]) < width // 2 else ""
    first, *rest = _wrapped(line[len(lead) :], width - len(lead))
    return [lead + first, *(" " * len(lead) + part for part in rest)]


def _wrapped(text: str, width: int) -> list[str]:
    if _size(text) <= width:
        return [text]
    lines, used = [""], 0
    for word in _WORD.findall(text.rstrip()):
        for piece in _pieces(word, width):
            if used and used + _size(piece) > width:
                lines.append("")
                piece, used = piece.lstrip(" "), 0
            lines[-1] += piece
            used += _size(piece)
    return lines


def _pieces(word: str, width: int) -> Iterator[str]:
    """An overlong word breaks after its slashes, else at a name's spaces, else anywhere."""
    if _size(word.lstrip(" ")) <= width or LITERAL in word:
        yield word
        return
    for part in re.split(r"(?<=/)", word):
        if _size(part) <= width:
            yield part
            continue
        for piece in re.split(r"(?= )", part.replace(_IN_A_NAME, " ")):
            yield from [piece] if _size(piece) <= width else piece


def _table(rows: list[list[str]], width: int) -> Iterator[str]:
    columns = list(zip_longest(*rows, fillvalue=""))
    to_the_right = [any(cell.startswith(TO_THE_RIGHT) for cell in cells) for cells in columns]
    columns = [tuple(cell.removeprefix(TO_THE_RIGHT) for cell in cells) for cells in columns]
    widths = _widths(columns, width - len(_GAP) * (len(columns) - 1))
    for row in zip(*columns, strict=True):
        for cells in zip_longest(*map(_hanging, row, widths), fillvalue=""):
            yield _GAP.join(map(_padded, cells, widths, to_the_right)).rstrip()


def _padded(cell: str, width: int, to_the_right: bool) -> str:
    space = " " * (width - _size(cell))
    return space + cell if to_the_right else cell + space


def _widths(columns: Sequence[Sequence[str]], room: int) -> list[int]:
    """Narrow the column that it costs the fewest lines, and break no word while that suffices."""
    sizes = [Counter(map(_size, cells)) for cells in columns]
    widths = [min(max(one), room) for one in sizes]

    def cost(at: int) -> float:
        overlong = sum(size * count for size, count in sizes[at].items() if size >= widths[at])
        return overlong / widths[at] ** 2

    if sum(widths) > room:
        words = [min(max(map(_longest_word, cells)), room // 2) for cells in columns]
        for floors in (words, [min(one, _NARROWEST) for one in words], [1] * len(words)):
            while sum(widths) > room and any(map(gt, widths, floors)):
                widths[min((at for at, w in enumerate(widths) if w > floors[at]), key=cost)] -= 1
    return widths


def _longest_word(cell: str) -> int:
    parts = (part for word in _WORD.findall(cell) for part in word.split("/"))
    return max((_size(part.lstrip(" ")) for part in parts), default=1)
