"""An item that waits for a verdict, as the terminal shows it: whole, with differences marked."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from qwsync.core.fields import FIELDS, Fields, question_of
from qwsync.core.words import ref_in_words
from qwsync.decide.items import Item
from qwsync.decide.turns import Turn
from qwsync.pages import escape
from qwsync.pages.differences import MarkedQuestion, Piece, side_by_side, unmarked

_DETAILS = ("status", "type", "lang", "difficulty", "subjects", "source", "title")
_MOVES = {"undo": "the verdict", "next": "(decide later)"}


def item_page(turn: Turn, has_styles: bool) -> RenderableType:
    """Without styles, brackets mark the differences."""
    item = turn.item
    progress = f"{turn.number:,} of {turn.total:,}, {turn.decided:,} decided"
    kind = "held" if item.kind == "review" else item.kind
    reason, names = item.reason, _names(item)
    if item.other and not item.other.ref.isdecimal():
        reason = reason.replace(item.other.ref, names[1])
    parts: list[RenderableType] = [Text(), Rule(_safe(f"{progress}: {kind}"), align="left")]
    if item.fields is None:
        parts.append(_safe(item.ref))
    parts += [_safe(reason), Text()]
    if item.fields:
        parts += [_questions(item, item.fields, names, has_styles), Text()]
    for word, says in item.verdicts.items():
        chosen = " (your verdict)" * (word == turn.verdict)
        parts.append(Text.assemble(_with_key(word), _safe(f"{chosen}: {says}")))
    moves = (
        Text.assemble(_with_key(move), f" {_MOVES.get(move, '')}".rstrip()) for move in turn.moves
    )
    return Group(*parts, Text(", ").join(moves))


def _with_key(word: str) -> Text:
    return Text.assemble((f"[{word[0]}]", "bold cyan"), word[1:])


def _safe(text: str, style: str = "") -> Text:
    """Line breaks stay, and no other control character does."""
    lines = text.replace("\r\n", "\n").split("\n")
    return Text("\n".join(map(escape.terminal, lines)), style)


def _names(item: Item) -> list[str]:
    """The sides' refs, without their folders if that keeps them apart."""
    refs = [item.ref, *([item.other.ref] if item.other else [])]
    short = [ref.rpartition("/")[2] for ref in refs]
    return list(map(ref_in_words, short if len(set(short)) == len(short) else refs))


def _questions(item: Item, fields: Fields, names: list[str], has_styles: bool) -> Table:
    sides = [fields, item.other.fields] if item.other else [fields]
    questions = [question_of("", side) for side in sides]
    marked = side_by_side(*questions) if item.other else (unmarked(questions[0]),)
    table = Table(box=None, expand=True, pad_edge=False)
    table.add_column(style="dim", no_wrap=True)
    for name in names:
        table.add_column(_safe(name), ratio=1, overflow="fold")
    table.add_row("stem", *(_marked(one.stem, has_styles) for one in marked))
    for at, choices in enumerate(zip_longest(*(_choices(one, has_styles) for one in marked))):
        table.add_row("" if at else "choices", *choices)
    if any(one.explanation for one in marked):
        table.add_row("explains", *(_marked(one.explanation, has_styles) for one in marked))
    table.add_row("details", *(_details(side, sides, has_styles) for side in sides))
    return table


def _choices(one: MarkedQuestion, has_styles: bool) -> Iterator[Table]:
    for at, pieces in enumerate(one.choices):
        row = Table.grid()
        row.add_column(width=2, style="bold green")
        row.add_column(overflow="fold")
        row.add_row("✓" if at == one.question.correct_idx else "·", _marked(pieces, has_styles))
        yield row


def _details(fields: Fields, sides: list[Fields], has_styles: bool) -> Text:
    shown = []
    for field in (FIELDS[name] for name in _DETAILS):
        for text in field.texts(fields):
            is_shared = all(text in field.texts(side) for side in sides)
            shown.append(_marked([Piece(text, "same" if is_shared else "differs")], has_styles))
    return Text(", ").join(shown)


def _marked(pieces: list[Piece], has_styles: bool) -> Text:
    text, differs = Text(), False
    for piece in pieces:
        differs = differs if piece.kind == "cut" else piece.kind == "differs"
        words = piece.left_out or piece.text
        if differs:
            text += _safe(words, "bold underline yellow") if has_styles else _safe(f"⟦{words}⟧")
        else:
            text += _safe(words)
    return text
