"""`[judges.NAME]` in qwsync.toml."""

from typing import Literal

from qwsync.core.assumptions import Settings


class JudgeSettings(Settings):
    provider: Literal["anthropic", "openai"]
    model: str
