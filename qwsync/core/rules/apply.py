"""Applying and rolling back."""

from qwsync.core.report import Rule

READ_BACK_FAILED = Rule(
    "read_back_failed",
    "error",
    what="Read again after the writing, a question or its index rows are not as planned.",
    why="Quizzes draw on the index, so they may miss the question or show it wrongly.",
    fix="If the plugin does not index on save, set reindex_command for the bench in qwsync.toml. "
    "Then run the same command again, or roll the plan back.",
)
WRITE_FAILED = Rule(
    "write_failed",
    "error",
    what="The site refused a question, or did not store it as given, so its write was undone.",
    why="A question with lost or altered text must not be published.",
    fix="Remove the cause, usually another plugin's filter or a table that is not utf8mb4, and "
    "run the same command again.",
)
LEFT_ALONE = Rule(
    "left_alone",
    "error",
    what="Someone else changed a question or a subject of the plan, and their change was kept.",
    why="qwsync never overwrites or rolls back an editor's work, so that change is not done.",
    fix="Settle it in WordPress. If a later plan changed the same field, roll that back first.",
)
SUBJECT_KEPT = Rule(
    "subject_kept",
    "warning",
    what="A rollback did not delete a subject that its plan created.",
    why="Someone has used or edited the subject since.",
    fix="If it is not wanted, delete it in WordPress.",
)
REINDEX_FAILED = Rule(
    "reindex_failed",
    "error",
    what="The bench's reindex_command failed, or stayed silent for longer than timeout.",
    why="The plugin's index may be incomplete.",
    fix="Run the command by hand on the site's host, and correct it or raise timeout.",
)
PLAN_NOT_APPLIED = Rule(
    "plan_not_applied",
    "warning",
    what="A rollback found no sign that its plan was ever applied to this site.",
    why="There was nothing to undo. What you meant to undo may still be on the site.",
    fix="See which plans the site has had with `qwsync log`, and roll back by id.",
)
JOURNAL_UNUSABLE = Rule(
    "journal_unusable",
    "warning",
    what="The journal beside the plan could not be read or written.",
    why="Only the list of runs is lost: the site itself records what was written.",
    fix="Keep the plan in a folder that you can write to.",
)
