"""How long a quiz a pool of questions can fill, and what it lacks."""

import re
from dataclasses import dataclass

from qwsync.core.errors import QwsyncError
from qwsync.core.question import DIFFICULTIES, TYPES

PROGRESSIVE = "prog"
ANY_TYPE = "mixed"


def one_language(typed: str) -> str:
    """The value of `--lang` as a site spells it: `DE` is `de`."""
    primary, dash, rest = typed.strip().partition("-")
    lang = primary.lower() + dash + rest
    if lang in ("all", "any", "mixed") or not re.fullmatch(r"[\w-]+", lang):
        raise QwsyncError(
            f"A quiz is in one language, so --lang takes one code such as en, not {typed!r}. "
            "Run once for each language. An audit also lists what is playable in the others."
        )
    return lang


@dataclass(frozen=True)
class Request:
    """The quiz that a player asks for."""

    lang: str
    count: int
    difficulty: str = PROGRESSIVE
    type: str = ANY_TYPE

    def __post_init__(self) -> None:
        if self.count < 1:
            raise QwsyncError(f"--count must be 1 or more, not {self.count}.")
        for flag, value, allowed in (
            ("--difficulty", self.difficulty, (PROGRESSIVE, *DIFFICULTIES)),
            ("--type", self.type, (ANY_TYPE, *TYPES)),
        ):
            if value not in allowed:
                raise QwsyncError(f"{flag} must be one of {', '.join(allowed)}, not {value!r}.")

    def matches(self, lang: str | None, type_: str | None) -> bool:
        # The site selects in SQL, where a language compares without case.
        return (lang or "").lower() == self.lang.lower() and self.takes(type_)

    def takes(self, type_: str | None) -> bool:
        return self.type in (ANY_TYPE, type_)

    def __str__(self) -> str:
        return (
            f"source=dynamic lang={self.lang} difficulty={self.difficulty} "
            f"type={self.type} count={self.count}"
        )


@dataclass(frozen=True)
class Shortfall:
    """Questions still needed. A fixed `normal` or `hard` request counts its lack as harder."""

    easy: int
    harder: int

    @property
    def total(self) -> int:
        return self.easy + self.harder


@dataclass(slots=True)
class Pool:
    """The valid questions of one subject that match a request's language and type."""

    easy: int = 0
    normal: int = 0
    hard: int = 0

    def add(self, difficulty: str, count: int = 1) -> None:
        if difficulty == "easy":
            self.easy += count
        elif difficulty == "normal":
            self.normal += count
        elif difficulty == "hard":
            self.hard += count

    @property
    def harder(self) -> int:
        return self.normal + self.hard

    @property
    def size(self) -> int:
        return self.easy + self.harder

    def capacity(self, request: Request) -> int:
        if request.difficulty != PROGRESSIVE:
            return {"easy": self.easy, "normal": self.normal, "hard": self.hard}[request.difficulty]
        return 2 * min(self.easy, self.harder) + (1 if self.easy > self.harder else 0)

    def shortfall(self, request: Request) -> Shortfall:
        if request.difficulty == PROGRESSIVE:
            needs_harder = request.count // 2
            needs_easy = request.count - needs_harder
            return Shortfall(max(0, needs_easy - self.easy), max(0, needs_harder - self.harder))
        lacking = max(0, request.count - self.capacity(request))
        return Shortfall(lacking, 0) if request.difficulty == "easy" else Shortfall(0, lacking)
