"""`[subjects]` in qwsync.toml."""

from collections.abc import Mapping

from qwsync.core.assumptions import Settings


class SubjectSettings(Settings):
    aliases: Mapping[str, str] = {}  # a pack's name for a subject: the site's slug
