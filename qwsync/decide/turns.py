"""Go through items one at a time, and store each verdict as it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.core.words import listed
from qwsync.decide.items import Item
from qwsync.decide.store import store
from qwsync.decisions import Verdict, VerdictWord


@dataclass(frozen=True)
class Turn:
    item: Item
    number: int  # from 1
    total: int
    decided: int  # items so far
    verdict: VerdictWord | None  # given earlier, if the operator has come back to the item

    @property
    def moves(self) -> list[str]:
        """The answers that are no verdict."""
        undo, back = ["undo"] * bool(self.verdict), ["back"] * (self.number > 1)
        return [*undo, "next", *back, "quit"]


Ask = Callable[[Turn], str]  # gives one of the item's verdicts, or one of the turn's moves


def go_through(items: Sequence[Item], ask: Ask, folder: Path) -> tuple[dict[str, Verdict], int]:
    """The verdicts that were stored, by key, and how many items are left. An interrupt quits."""
    given: dict[str, Verdict] = {}
    waiting, at = list(items), 0
    while at < len(waiting):
        item, key = waiting[at], str(waiting[at].key)
        earlier = given[key].verdict if key in given else None
        turn = Turn(item, at + 1, len(waiting), len(given), earlier)
        try:
            answer = ask(turn)
        except KeyboardInterrupt:
            break
        if word := next((word for word in item.verdicts if word == answer), None):
            given[key] = item.verdict(word)
            store({key: given[key]}, folder)
        elif answer not in turn.moves:
            raise QwsyncError(f"{answer!r} is none of {listed([*item.verdicts, *turn.moves])}.")
        elif answer == "undo":
            store({key: None}, folder)
            del given[key]
        elif answer == "quit":
            break
        waiting = [
            one for one in items if one is item or one.key in given or not one.is_moot(given)
        ]
        at = next(place for place, one in enumerate(waiting) if one is item)
        at += {"back": -1, "undo": 0}.get(answer, 1)
    return given, len(waiting) - len(given)
