"""`[corpora]` in qwsync.toml."""

from qwsync.core.assumptions import Settings


class CorporaSettings(Settings):
    exclude: tuple[str, ...] = ()
