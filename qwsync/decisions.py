"""decisions.toml: what the operator has settled, so that it is not asked again."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from qwsync.config import load_toml
from qwsync.core.assumptions import Settings

FORMAT_VERSION = 1
FILE_NAME = "decisions.toml"

# `keep both` and `same` settle a pair; `import` and `skip` settle one record that a plan holds;
# `file` and `skip` settle a suggested subject.
VerdictWord = Literal["keep both", "same", "import", "file", "skip"]
_STATUS = re.compile(r"open|done|retracted|blocked\(.+\)")


class Verdict(Settings):
    verdict: VerdictWord
    about: tuple[str, ...] = ()  # the stems, for whoever reads the file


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
    format_version: int = FORMAT_VERSION
    verdicts: Mapping[str, Verdict] = {}  # by a key made from content, never from a row or an ID
    recommendations: Mapping[str, RecommendationNote] = {}  # by id, such as QC-03

    def verdict(self, key: str) -> VerdictWord | None:
        return self.verdicts[key].verdict if key in self.verdicts else None


def verdict_key(*content: str) -> str:
    return hashlib.sha256("\0".join(content).encode(errors="surrogatepass")).hexdigest()[:16]


def load_decisions(folder: Path) -> Decisions:
    """The file beside the config, which need not exist."""
    path = folder / FILE_NAME
    return load_toml(path, Decisions, FORMAT_VERSION) if path.exists() else Decisions()
