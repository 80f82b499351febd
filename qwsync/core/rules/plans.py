"""What a plan leaves out, or can't vouch for."""

from qwsync.core.report import Rule

RECORD_REJECTED = Rule(
    "record_rejected",
    "error",
    what="A record breaks a validator rule, names no single subject of the site, or holds a "
    "character that the site's tables can't store.",
    why="It is left out of the plan. The other records can be applied without it.",
    fix="Mend the record, add the alias that the plan prints, or pass --create-subjects, "
    "--assume-lang or --assume-difficulty. Then plan again.",
)
RECORD_HELD = Rule(
    "record_held",
    "warning",
    what="A record is near another question or contradicts it, was edited on both sides, or has "
    "markup that could run.",
    why="Only a person can say whether it belongs on the site, so it is left out until one does.",
    fix="Run `qwsync export plan.json -o review.xlsx`, fill in the verdicts, run "
    "`qwsync decide review.xlsx` and plan again.",
)
CHARSET_UNKNOWN = Rule(
    "plan_charset_unknown",
    "warning",
    what="This source does not tell the tables' character sets, so the plan could not check that "
    "they can store its text.",
    why="Older tables lose emoji and some scripts.",
    fix="Plan against the live site, a snapshot, or a dump with its CREATE TABLE statements.",
)
ANSWERS_CONFLICT = Rule(
    "conflict_left",
    "error",
    what="Published questions have one stem but contradicting keys.",
    why="One of the keys is probably wrong, and a repair can't know which.",
    fix="Correct the wrong key on the site, or unpublish that question.",
)
EARLIER_PLAN_KEPT = Rule(
    "earlier_plan_kept",
    "warning",
    what="The output file held a plan that may have been applied, so a copy of it was kept.",
    why="A rollback needs the very plan that was applied.",
    fix="Give each plan a name of its own. Delete the copy once you won't roll it back.",
)
