"""Related questions, as reports show them."""

from pydantic import Field

from qwsync.core.question import Question
from qwsync.core.report import Value


class PairRow(Value):
    a: str
    b: str
    relation: str
    score: float
    reason: str
    key: str  # under which decisions.toml holds a verdict on it
    sides: tuple[Question, Question] = Field(exclude=True)  # for showing them side by side
