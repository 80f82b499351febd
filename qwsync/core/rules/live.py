"""Reaching a live site."""

from qwsync.core.report import Rule

NO_SNAPSHOT = Rule(
    "table_not_transactional",
    "warning",
    what="A table that qwsync reads uses an engine without transactions, such as MyISAM.",
    why="It can't be read at one moment with the others, so an edit made during an audit can "
    "show as drift that does not exist.",
    fix="Audit while nobody edits, or back up and run ALTER TABLE name ENGINE=InnoDB.",
)
GRANT_MISSING = Rule(
    "grant_missing",
    "error",
    what="The database user may not read a table that an audit needs.",
    why="A table that can't be read is not an empty one, so the audit stops.",
    fix="As an administrator of the database, run the GRANT that the finding gives.",
)
GRANT_EXCESSIVE = Rule(
    "grant_excessive",
    "warning",
    what="The database user has more rights than SELECT.",
    why="qwsync only reads, but whoever gets hold of its password could change the site.",
    fix="Make a user that can only SELECT, and audit with that.",
)
COLUMN_UNKNOWN = Rule(
    "plugin_column_unknown",
    "error",
    what="qwsync can't tell which column of one of the plugin's tables holds a value it needs.",
    why="A guess would give wrong pools and drift, so the audit stops.",
    fix="Name the column under [plugin.columns] in qwsync.toml.",
)
CODE_UNREACHABLE = Rule(
    "plugin_code_unreachable",
    "warning",
    what="WP-CLI could not get an answer from the plugin's validator or selector.",
    why="qwsync's copy of the rules is then not checked against the plugin's own.",
    fix="Activate the plugin, or set plugin.namespace in qwsync.toml.",
)
NARROW_CHARSET = Rule(
    "table_charset_narrow",
    "warning",
    what="A table that holds questions has a character set other than utf8mb4.",
    why="It can be read, but WordPress may lose emoji and some scripts when it stores them there.",
    fix="Back up, then convert the tables to utf8mb4. Check first whether they hold raw UTF-8.",
)
ASSUMPTION_DOUBTFUL = Rule(
    "assumption_doubtful",
    "warning",
    what="The bench's data speaks against something that qwsync assumes of the plugin.",
    why="Figures that rest on a wrong assumption are wrong.",
    fix="Check it on the site, and change the setting that the finding names.",
)
