"""The audit of a bench. The validator's rules and duplicates have their own modules."""

from qwsync.core.report import Rule

_SAVE_AGAIN = "Save the question again, so that the plugin rewrites its index rows."
_REBUILD = "Rebuild the plugin's index, which drops rows that no published question owns."

PUBLISHED_NOT_INDEXED = Rule(
    "published_not_indexed",
    "error",
    what="A published question has no index row.",
    why="Quizzes draw from the index, so no player ever sees it.",
    fix=_SAVE_AGAIN,
)
INDEXED_NOT_PUBLISHED = Rule(
    "indexed_not_published",
    "error",
    what="An index row belongs to a question that is unpublished or gone.",
    why="The site counts it toward capacity, and may offer a quiz that it can't fill.",
    fix=_REBUILD,
)
ORPHAN_SUBJECT_ROWS = Rule(
    "subject_rows_orphan_question",
    "error",
    what="A subject row belongs to a question that has no index row.",
    why="The plugin's two tables disagree, so one of its writes was lost.",
    fix=_REBUILD,
)
FIELD_MISMATCH = Rule(
    "field_mismatch",
    "error",
    what="The index has another language, type or difficulty than the question.",
    why="Quizzes choose by the index, so the question turns up in the wrong ones.",
    fix=_SAVE_AGAIN,
)
SUBJECT_MISMATCH = Rule(
    "subject_mismatch",
    "error",
    what="The subject rows differ from the question's subject terms.",
    why="Changing terms without saving the post leaves the question in its old subjects.",
    fix=_SAVE_AGAIN,
)
DRIFT_RULES = (
    PUBLISHED_NOT_INDEXED,
    INDEXED_NOT_PUBLISHED,
    ORPHAN_SUBJECT_ROWS,
    FIELD_MISMATCH,
    SUBJECT_MISMATCH,
)

PLUGIN_TABLE_MISSING = Rule(
    "plugin_table_missing",
    "warning",
    what="One or both of the plugin's tables are not in the source.",
    why="Drift can't be checked, and pools are what the terms imply, not what the site serves.",
    fix="Include both qwizz_ tables in the dump or the grant, or activate the plugin.",
)
RECOUNT_DIFFERS = Rule(
    "recount_differs",
    "error",
    what="A second way of counting published questions gives another number.",
    why="A plugin may filter WordPress's queries, or the site changed while it was being read.",
    fix="Run the audit again, and compare it with one from a fresh dump.",
)
MISSING_META = Rule(
    "missing_meta",
    "error",
    what="A question has no qw_choices or no qw_type at all.",
    why="An import was probably cut off between writing the post and writing its meta.",
    fix="Import the question again, or trash it.",
)
EMPTY_EXPLANATION = Rule(
    "empty_explanation",
    "warning",
    what="A question has no explanation.",
    why="It is valid, but a player who gets it wrong learns nothing.",
    fix="Write a sentence that says why the answer is right.",
)
VALIDATOR_DISAGREEMENT = Rule(
    "validator_disagreement",
    "error",
    what="The plugin's own validator and qwsync's copy of its rules judge a question differently.",
    why="qwsync's conformance figures are then not the plugin's.",
    fix="Compare the question with the assumptions that qwsync doctor lists, and correct the "
    "one at fault under [plugin] in qwsync.toml.",
)
CAPACITY_DISAGREEMENT = Rule(
    "capacity_disagreement",
    "error",
    what="The plugin's own selector and qwsync work out different capacities.",
    why="qwsync's list of playable subjects is then not the site's.",
    fix="Check nested_pools, disabled_subjects and the columns under [plugin] in qwsync.toml.",
)
THIN_POOL = Rule(
    "thin_pool",
    "warning",
    what="A subject has questions, but too few to fill the quiz.",
    why="The quiz builder hides it. A progressive quiz needs half its questions easy and half "
    "normal or hard, so a large pool of one kind is not enough.",
    fix="Add the questions named in the shortfall, starting with the subjects that lack fewest.",
)
NO_QUIZ_POSSIBLE = Rule(
    "no_quiz_possible",
    "warning",
    what="All questions of the language together can't fill the quiz.",
    why="Even the card for any subject is hidden.",
    fix="Add questions in that language, or check --lang and plugin.default_lang.",
)
FILE_LACKS_FIELD = Rule(
    "file_lacks_field",
    "warning",
    what="No record of a file has a difficulty, or none names or plainly shows a language.",
    why="The site needs both, so an import would reject the records. The audit checks them for "
    "everything else, in the language of --lang.",
    fix="Add the field, or pass --assume-lang or --assume-difficulty.",
)
