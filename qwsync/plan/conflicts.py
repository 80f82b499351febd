"""Fields that both sides changed: how such a conflict is shown, and who settles it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from qwsync.core.fields import FIELDS, Fields
from qwsync.core.merge import Base
from qwsync.core.report import Value
from qwsync.core.words import where_they_differ
from qwsync.decisions import Decisions
from qwsync.plan.likeness import short_hash

Winner = Literal["ours", "theirs"]
_SHOWN = 80  # characters of each version, in a message


class FieldConflict(Value):
    """Each version as people read it. None: deleted, or for the base not known."""

    field: str
    base: str | None
    ours: str | None
    site: str | None

    def in_words(self, our_name: str) -> str:
        versions = {"base": self.base, our_name: self.ours, "site": self.site}
        texts = {side: text for side, text in versions.items() if text is not None}
        cut = zip(texts, where_they_differ([*texts.values()], _SHOWN), strict=True)
        shown = {"base": "unknown", our_name: "deleted", "site": "deleted"}
        shown |= {side: f"“{text}”" for side, text in cut}
        return f"{self.field}: {', '.join(map(' '.join, shown.items()))}"


def field_conflicts(
    names: Iterable[str], base: Base, ours: Fields | None, theirs: Fields | None
) -> list[FieldConflict]:
    either = ours or theirs
    assert either
    return [
        FieldConflict(
            field=field.name,
            base=field.shown(field.with_value(either, base[field.name]))
            if field.name in base
            else None,
            ours=field.shown(ours) if ours else None,
            site=field.shown(theirs) if theirs else None,
        )
        for field in map(FIELDS.__getitem__, names)
    ]


def conflicts_in_words(conflicts: Iterable[FieldConflict], our_name: str = "file") -> str:
    return "; ".join(one.in_words(our_name) for one in conflicts)


def conflict_key(about: object, conflicts: Iterable[FieldConflict]) -> str:
    """For a verdict. No other field counts, so it still holds once the others are applied."""
    return short_hash("conflict", about, [(one.field, one.ours, one.site) for one in conflicts])


@dataclass(frozen=True)
class Referee:
    """Settles conflicts as `--prefer` says, or else by the operator's verdicts."""

    prefer: Winner | None
    decisions: Decisions

    def winner(self, verdict_key: str) -> Winner | None:
        by_verdict: dict[str | None, Winner] = {"import": "ours", "skip": "theirs"}
        return self.prefer or by_verdict.get(self.decisions.verdict(verdict_key))
