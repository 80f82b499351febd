"""What qwsync leaves on a site, so that the site itself records what was applied."""

import re
from typing import NamedTuple, Self

WRITTEN_META = "_qwsync_written"  # holds a WrittenMark
# The id of the plan whose rollback trashed a post. An editor's trashing leaves none.
ROLLED_BACK_META = "_qwsync_rolled_back"
# WordPress's own. If it is newer than that mark, an editor has restored and trashed the post.
TRASH_TIME_META = "_wp_trash_meta_time"
# Followed by a plan's id: what that plan replaced on a post, exactly as it was stored.
UNDO_META = "_qwsync_undo_"
# Starts the names of the options that hold the applied plans. See plan/stored.py.
HISTORY_OPTIONS = "qwsync_"

_GUID = re.compile(r"urn:qwsync:([0-9a-f]+):([0-9a-f]+)")
_PUBLISHED = ":published"


class WrittenMark(NamedTuple):
    """Closes the creation of a post. Version 1 also renewed it with each update from a pack."""

    digest: str  # of its fields at that time
    was_published: bool = False  # if it is a draft now, someone withdrew it

    @property
    def text(self) -> str:
        return self.digest + _PUBLISHED if self.was_published else self.digest

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(text.removesuffix(_PUBLISHED), text.endswith(_PUBLISHED))


class ImportMark(NamedTuple):
    """Stands in the `guid` of a created post, which is written in one step with the post."""

    key: str  # of the record: the same in every plan
    plan_id: str

    @property
    def guid(self) -> str:
        return f"urn:qwsync:{self.key}:{self.plan_id}"


def import_mark(guid: str) -> ImportMark | None:
    found = _GUID.fullmatch(guid)
    return ImportMark(found[1], found[2]) if found else None
