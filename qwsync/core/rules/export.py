"""Exports and review sheets."""

from qwsync.core.report import Rule

EXPORT_LEFT_OUT = Rule(
    "export_left_out",
    "warning",
    what="A question or a step of a plan is not in the exported file.",
    why="It is in the trash, or the format has no way to write it.",
    fix="Mend the question, or export as jsonl, which holds the most. For the steps of a plan "
    "that WXR can't carry, use `qwsync apply`.",
)
EXPORT_CHANGED = Rule(
    "export_changed",
    "warning",
    what="Reading the exported file gives a question that differs from the original, or none.",
    why="The question is broken, or has something that the format can't hold.",
    fix="Mend the question on the site or in an exported table, or choose another format.",
)
EXPORT_FIELD_LOST = Rule(
    "export_field_lost",
    "warning",
    what="The format has no place for a field that some questions have.",
    why="Whoever imports the file does not get that field.",
    fix="Export as xlsx, csv or jsonl to keep every field.",
)
EXPORT_UNCHECKED = Rule(
    "export_unchecked",
    "warning",
    what="The file was written, but qwsync can't read it back.",
    why="Nothing shows that it holds the questions as they are, and it can't be planned.",
    fix="Choose another format, or split a file that is over the limits of reading.",
)
EARLIER_FILE_KEPT = Rule(
    "earlier_file_kept",
    "warning",
    what="The output file was not as qwsync had written it, so a copy of it was kept.",
    why="It may hold an editor's work, such as verdicts or changed rows, that is nowhere else.",
    fix="Delete the copy if nobody needs it.",
)
VERDICT_UNUSED = Rule(
    "verdict_unused",
    "warning",
    what="A review sheet has a verdict on a row that no verdict can settle.",
    why="A rejected record stays rejected, so the verdict was not stored.",
    fix="Mend the record in its own file, or the question on the site, and plan again.",
)
COLUMN_IGNORED = Rule(
    "column_ignored",
    "warning",
    what="A table that qwsync exported has gained a column that looks like a field, or has lost "
    "its column qwsync_post.",
    why="Only qwsync's own headings count, so what is typed elsewhere changes nothing on the site.",
    fix="If the column holds edits, move them into the exported column of that field.",
)
