"""Refuse a flag whose number is out of range."""

import math

from qwsync.core.errors import QwsyncError


def require_within(flag: str, value: float | None, least: int, most: float = math.inf) -> None:
    if value is not None and not least <= value <= most:
        allowed = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise QwsyncError(f"{flag} must be {allowed}, not {value}.")
