"""`[flaws]` in qwsync.toml."""

from qwsync.core.assumptions import Settings


class FlawSettings(Settings):
    off: tuple[str, ...] = ()  # rule ids
