"""`[flaws]` in qwsync.toml."""

from pydantic import field_validator

from qwsync.core.assumptions import Settings
from qwsync.core.rules.flaws import FLAW_RULES


class FlawSettings(Settings):
    off: tuple[str, ...] = ()  # rule ids

    @field_validator("off")
    @classmethod
    def _names_rules(cls, off: tuple[str, ...]) -> tuple[str, ...]:
        known = [rule.id for rule in FLAW_RULES]
        for number, rule_id in enumerate(off, start=1):
            if rule_id not in known:
                raise ValueError(f"entry {number} is none of the flaw rules: {', '.join(known)}")
        return off
