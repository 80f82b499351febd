"""A question, wherever it came from."""

from collections.abc import Mapping
from dataclasses import dataclass

DIFFICULTIES = ("easy", "normal", "hard")
TYPES = ("multiple", "boolean")


# Refs are text, so that reports, JSON and dictionaries take them as they are.
class PostRef(str):
    """A post of the site at hand: `357`."""

    __slots__ = ()

    @property
    def id(self) -> int:
        return int(self)


class FileRef(str):
    """A place in a file: `pack.csv:7`, or `bank.xlsx#Sheet:7`."""

    __slots__ = ()

    @property
    def number(self) -> int:
        """The row, line or position, from 1."""
        return int(self.rpartition(":")[2])


Ref = PostRef | FileRef


def parse_ref(text: str) -> Ref:
    return PostRef(text) if text.isdecimal() else FileRef(text)


def file_of(ref: str) -> str:
    """A ref without its row. A post ID or a bare path stays as it is."""
    path, _, row = ref.rpartition(":")
    return path if path and row.isdecimal() else ref


@dataclass(frozen=True, slots=True)
class Context:
    """What a file says about a question beyond what the site stores."""

    passage: str | None = None
    grade: str | None = None
    standard: str | None = None
    choice_explanations: tuple[str | None, ...] = ()
    extras: Mapping[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Original:
    """The post that a question translates, with its text as the translator saw it."""

    post_id: int
    stem: str
    choices: tuple[str, ...]
    explanation: str


# Not frozen, which would make building one several times dearer. Use dataclasses.replace.
@dataclass(slots=True)
class Question:
    ref: str  # the text of a Ref
    stem: str
    choices: tuple[str, ...]
    correct_idx: int | None  # None only for a post whose key is broken
    type: str | None = None
    explanation: str | None = None
    lang: str | None = None
    difficulty: str | None = None
    subjects: tuple[str, ...] = ()
    source: str | None = None
    source_id: str | None = None
    ordered: bool = True  # False where the source gives right and wrong answers apart
    context: Context | None = None

    @property
    def answer(self) -> str | None:
        return None if self.correct_idx is None else self.choices[self.correct_idx]

    @property
    def wrong_choices(self) -> tuple[str, ...]:
        return tuple(text for at, text in enumerate(self.choices) if at != self.correct_idx)
