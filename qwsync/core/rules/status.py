"""Changes since an earlier run."""

from qwsync.core.report import Rule

PLAYABLE_LOST = Rule(
    "playable_lost",
    "error",
    what="A subject that could fill the quiz in the earlier run no longer can.",
    why="The quiz builder now hides it, so players have lost a quiz.",
    fix="Publish its questions again, or add new ones. If the loss is meant, make a new baseline; "
    "`status` reports it only once.",
)
METRIC_LOST = Rule(
    "metric_lost",
    "error",
    what="A figure that the earlier run measured was not measured in this one.",
    why="Whatever it would have shown is now unseen, which must not pass for good news.",
    fix="Use the source, paths and flags of the earlier run, or mend what the reason names. "
    "If the change is meant, make a new baseline; `status` reports it only once.",
)
DONE_BUT_FOUND = Rule(
    "done_but_found",
    "warning",
    what="A recommendation is marked done in decisions.toml, but its finding is still there.",
    why="The fix did not reach the site, or the fault came back.",
    fix="Finish the job, or set its status to open, blocked(<what>) or retracted.",
)
RECOMMENDATION_UNKNOWN = Rule(
    "recommendation_unknown",
    "warning",
    what="An entry under [recommendations] in decisions.toml fits no recommendation.",
    why="A mistyped id would otherwise leave its status without effect, unnoticed.",
    fix="Take the id from now.md. A recommendation of your own needs a text, and an id that "
    "qwsync has not given out.",
)
RECOMMENDATION_UNSTABLE = Rule(
    "recommendation_unstable",
    "warning",
    what="decisions.toml names a recommendation by its id, but no status folder remembers the ids.",
    why="The id then only numbers this audit's list, and will pass to another recommendation.",
    fix="Name it by its key, as the finding shows, or run `qwsync status`, which keeps the ids.",
)
