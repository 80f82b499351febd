"""Queries, edits and saved quizzes."""

from qwsync.core.report import Rule

NO_MATCH = Rule(
    "no_match",
    "warning",
    what="No question matches the query.",
    why="The command had nothing to work on.",
    fix="Try the query with qwsync find. The trash matches only with status:trash.",
)
