"""Sync with a folder or another site."""

from qwsync.core.report import Rule

SYNC_CONFLICT = Rule(
    "sync_conflict",
    "error",
    what="A file and the site changed one field to different values, or one of them deleted what "
    "the other changed.",
    why="Taking either side would lose work, so that file is left as it is.",
    fix="Make the two agree, or run `qwsync pull` with `--prefer site` or `--prefer files`. To "
    "settle conflicts one by one, plan the folder and fill in its review sheet.",
)
SYNC_FILE_UNREADABLE = Rule(
    "sync_file_unreadable",
    "error",
    what="A file of a pulled folder can't be read, or holds git's conflict markers.",
    why="Its question is neither pulled nor planned. Unless its id can be made out, no missing "
    "file counts as deleted either.",
    fix="Mend the file where the finding says, or restore it from git.",
)
ID_REPEATED = Rule(
    "id_repeated",
    "warning",
    what="Two files of a pulled folder have the same id.",
    why="A copy never overwrites its original, so it is planned as a new question. It is an error "
    "when either could be the original, and then neither is planned.",
    fix="Delete the copy, or its line `id:`.",
)
SITE_AHEAD = Rule(
    "site_ahead",
    "warning",
    what="The site has changes that the folder, or the source site, lacks.",
    why="The plan keeps them, so the two will still differ once it is applied.",
    fix="Run `qwsync pull` for a folder, or `qwsync plan --from` the other way for a site.",
)
SITES_DIFFER = Rule(
    "sites_differ",
    "error",
    what="Two benches differ in their questions, their subjects or what is playable.",
    why="A change was made on one side only.",
    fix="Run `qwsync plan --from A --bench B -o plan.json` to bring A's changes to B.",
)
