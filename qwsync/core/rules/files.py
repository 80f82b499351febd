"""Dumps and WXR exports. These are faults of the file, not of the site."""

from qwsync.core.report import Rule

DUMP_UNFINISHED = Rule(
    "dump_unfinished",
    "warning",
    what="A SQL dump ends without the closing line that its program writes last.",
    why="A dump that stopped between two statements looks whole. What rests on the plugin's "
    "tables is not evaluated if the dump ends in one of them.",
    fix="Dump again without --compact, and check the program's exit status.",
)
DUMP_CHARSET = Rule(
    "dump_charset",
    "warning",
    what="A SQL dump was made in a character set that holds less than the site's tables do.",
    why="The server wrote ? for each character that did not fit, such as an emoji, so a "
    "stem or an explanation may differ from the site's.",
    fix="Dump again with --default-character-set=utf8mb4. Don't restore a site from this dump.",
)
# Such a dump is refused, but a snapshot that was taken from one still holds this finding.
DUMP_EDITS_IGNORED = Rule(
    "dump_edits_ignored",
    "warning",
    what="A SQL file updates, deletes or drops rows after it has inserted them.",
    why="qwsync reads a dump's rows and executes nothing, so the figures leave those edits out.",
    fix="Load the file into a database, and audit that or a fresh dump of it.",
)
FILE_NOT_UTF8 = Rule(
    "file_not_utf8",
    "warning",
    what="A dump or an export that should be UTF-8 holds other bytes.",
    why="It was probably saved again by an editor. Such text is read as latin1, which may be "
    "wrong, and characters may have been lost.",
    fix="Use the file as it was exported, or export it again.",
)
WXR_DROPPED = Rule(
    "wxr_dropped",
    "warning",
    what="A WXR export has items or terms that can't be used, or the same post twice.",
    why="They are left out, so the figures can differ from the site's.",
    fix="Export again into an empty folder, or audit a SQL dump.",
)
# Such an export is refused, but a snapshot that was taken from one still holds this finding.
WXR_PART_MISSING = Rule(
    "wxr_part_missing",
    "warning",
    what="A WXR export in numbered files is read without some of them.",
    why="The questions in the other files are missing from every figure.",
    fix="Put all the export's files in one folder, and give that folder as the bench.",
)
