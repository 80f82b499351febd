"""decisions.toml: what the operator has settled, so that it is not asked again."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import field_validator, model_validator

from qwsync.config import load_toml
from qwsync.core.assumptions import Settings

FORMAT_VERSION = 2
FILE_NAME = "decisions.toml"

# `keep both`, `same` and `replace` settle a pair; `import` and `skip` settle one record that a plan
# holds; `file` and `skip` settle a suggested subject; `fine` dismisses a flag.
VerdictWord = Literal["keep both", "same", "replace", "import", "file", "skip", "fine"]
_STATUS = re.compile(r"open|done|retracted|blocked\(.+\)")


class Verdict(Settings):
    verdict: VerdictWord
    about: tuple[str, ...] = ()  # the stems, for whoever reads the file
    # For `replace`: the side that wins. A pair's key is the same in either order, so without this
    # an old pack would put the worse wording back.
    wording: str | None = None

    @model_validator(mode="after")
    def _names_the_winner(self) -> Self:
        if self.verdict == "replace" and not self.wording:
            raise ValueError("replace needs the `wording` that qwsync decide stores with it")
        return self

    @property
    def format_version(self) -> int:
        """The first that has this verdict."""
        return 2 if self.verdict in ("replace", "file", "fine") else 1


class RecommendationNote(Settings):
    """The status of one of qwsync's recommendations or, with a text, one of the operator's."""

    status: str = "open"
    text: str | None = None

    @field_validator("status")
    @classmethod
    def _is_known(cls, status: str) -> str:
        if not _STATUS.fullmatch(status):
            raise ValueError("must be open, done, retracted or blocked(<what>)")
        return status


class Decisions(Settings):
    format_version: int = 1
    verdicts: Mapping[str, Verdict] = {}  # by a key made from content, never from a row or an ID
    recommendations: Mapping[str, RecommendationNote] = {}  # by id, such as QC-03

    def verdict(self, key: str) -> VerdictWord | None:
        """`replace` reads as `same`: it says that too, and `prefers` tells the rest."""
        word = self.verdicts[key].verdict if key in self.verdicts else None
        return "same" if word == "replace" else word

    def prefers(self, key: str, wording: str) -> bool:
        one = self.verdicts.get(key)
        return one is not None and (one.verdict, one.wording) == ("replace", wording)

    @property
    def joins_any_pair(self) -> bool:
        return any(self.verdict(key) == "same" for key in self.verdicts)


def verdict_key(*content: str) -> str:
    return hashlib.sha256("\0".join(content).encode(errors="surrogatepass")).hexdigest()[:16]


def load_decisions(folder: Path) -> Decisions:
    """The file beside the config, which need not exist."""
    path = folder / FILE_NAME
    return load_toml(path, Decisions, FORMAT_VERSION) if path.exists() else Decisions()
