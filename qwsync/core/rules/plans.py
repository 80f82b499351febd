"""Plans. These say what a plan leaves out, or can't vouch for."""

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
    what="A record waits for a verdict.",
    why="It is near another question or contradicts it, changes a field that the site changed too, "
    "may not be the question of its post, was deleted on the site, or has markup that could run. "
    "Only a person can say whether it belongs on the site.",
    fix="Give the plan file to qwsync decide, and then plan again.",
)
SUGGESTION_HELD = Rule(
    "suggestion_held",
    "warning",
    what="A suggested subject has no verdict yet.",
    why="About one suggestion in ten is wrong, so none is planned until a person accepts it.",
    fix="Run `qwsync decide plan.json`, and suggest again. Or pass --accept-all.",
)
TABLE_FROM_ANOTHER_SITE = Rule(
    "table_from_another_site",
    "warning",
    what="A table was exported from another address than this site's.",
    why="Its post IDs mean nothing here, so its rows are planned as new questions and edit none. "
    "It is an error when a row differs from the question that the site has.",
    fix="Plan the table against its own site. If this is that site under a new address, add the "
    "lines that the finding gives to qwsync.toml.",
)
SPREADSHEET_DAMAGE = Rule(
    "spreadsheet_damage",
    "warning",
    what="Cells of an exported table have lost characters, or were turned into numbers or dates.",
    why="A spreadsheet program did this, not an editor, so the site's text is kept.",
    fix="Edit the xlsx export, or save CSV as UTF-8. If you do mean such a change, make it in a "
    "jsonl export.",
)
FINDING_GROWS = Rule(
    "finding_grows",
    "warning",
    what="After the plan is applied, the audit reports something new, or more of something.",
    why="The plan would make the site worse in that respect.",
    fix="Run `qwsync explain` on the audit's rule, mend the files, and plan again.",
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
    fix="Correct the wrong key on the site.",
)
EARLIER_PLAN_KEPT = Rule(
    "earlier_plan_kept",
    "warning",
    what="The output file held a plan that may have been applied, so a copy of it was kept.",
    why="A rollback needs the very plan that was applied.",
    fix="Give each plan a name of its own. Delete the copy once you won't roll it back.",
)
