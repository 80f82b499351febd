"""What `screen templates` returns."""

from collections import Counter

from pydantic import Field

from qwsync.core.report import Report, Value


class JudgedText(Value):
    """The last three are null for a text that could not be judged."""

    ref: str
    id: str | None
    kind: str
    features: dict[str, int | float] | None
    score: float | None
    flagged: bool | None


class TemplatesReport(Report):
    command: str = "screen templates"
    texts: list[JudgedText]
    notes: list[str] = Field(exclude=True)  # how the run decided, and what it wrote

    @property
    def kinds(self) -> list[tuple[str, int, int]]:
        """Each kind with its judged and its flagged texts."""
        judged = Counter(text.kind for text in self.texts if text.flagged is not None)
        flagged = Counter(text.kind for text in self.texts if text.flagged)
        return [(kind, count, flagged[kind]) for kind, count in judged.most_common()]
