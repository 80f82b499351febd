"""Reading question files."""

from qwsync.core.report import Rule

FILE_UNREADABLE = Rule(
    "file_unreadable",
    "error",
    what="A file is damaged, past a limit or could not be opened.",
    why="Whatever questions it holds are missing from every figure.",
    fix="Repair the file or save it again. If it is no question file, add it to corpora.exclude.",
)
NO_QUESTIONS = Rule(
    "file_without_questions",
    "error",
    what="A file that was named on the command line holds no questions that qwsync can find.",
    why="A file that is passed over quietly would look like a file with nothing wrong.",
    fix="Give it a header row such as Question, A, B, C, Answer, or name its columns under "
    "[corpora.mapping] in qwsync.toml.",
)
RECORD_UNREADABLE = Rule(
    "record_unreadable",
    "error",
    what="A record could not be read: its key is missing, names no choice or contradicts another, "
    "or its row or line is broken.",
    why="qwsync never guesses a key, so the record is no question until it is mended.",
    fix="Correct the rows or lines that the finding names.",
)
RECORD_UNSUPPORTED = Rule(
    "record_unsupported",
    "warning",
    what="A record is a kind of question that the site cannot ask, such as an essay, one with "
    "several right answers or one with an image.",
    why="It is counted, but it can't be imported.",
    fix="Rewrite it as text with one right choice, or leave it.",
)
KEY_AMBIGUOUS = Rule(
    "key_ambiguous",
    "error",
    what="A file's keys can be read in two ways that give different answers, such as counting "
    "from 0 and from 1.",
    why="A wrong guess would mark wrong answers as right, so the file gives no questions.",
    fix='Add the line that the finding prints to qwsync.toml, with key_reading "label", "text", '
    '"from_0" or "from_1".',
)
COLUMNS_AMBIGUOUS = Rule(
    "columns_ambiguous",
    "error",
    what="A table's headings are unknown or absent, and what its columns hold fits more than one "
    "choice of stem, choices and key.",
    why="A wrong guess would shift the choices or the key, so the table gives no questions.",
    fix="Check the mapping that the finding prints, and add it to qwsync.toml.",
)
ONE_LANGUAGE_READ = Rule(
    "multilang_one_read",
    "warning",
    what="A Moodle file gives its texts in several languages, and one of them was read.",
    why="A question on the site has one language, so the other versions are in no figure.",
    fix="Read the file once for each language, with --assume-lang.",
)
KEY_MIXED = Rule(
    "key_mixed",
    "warning",
    what="Some keys are written differently from the rest of their file, such as a letter among "
    "answers in words.",
    why="Each could be read in only one way, but it may be a slip.",
    fix="Check those answers with `qwsync read`, and write all keys of the file alike.",
)
NOT_UNICODE = Rule(
    "file_not_unicode",
    "warning",
    what="A text file is not in Unicode, so its encoding had to be inferred.",
    why="If it was saved in another code page, its accented letters are read wrongly.",
    fix='Check the text with `qwsync read`, and save the file as UTF-8 ("CSV UTF-8" in Excel).',
)
BACKSLASH_REPAIRED = Rule(
    "json_backslash_repaired",
    "warning",
    what="A JSON string has a backslash that JSON forbids, as in \\lim. It was read as typed.",
    why="Other programs refuse the whole file. qwsync repairs it in memory only.",
    fix="Double each backslash in that string: \\\\lim.",
)
BACKSLASH_SUSPECT = Rule(
    "json_backslash_suspect",
    "warning",
    what="A quoted string has LaTeX with one backslash, such as \\frac. It was read as LaTeX.",
    why="Other programs read \\f, \\t, \\b, \\n and \\r as control characters.",
    fix="Double the backslash: \\\\frac.",
)
XML_REPAIRED = Rule(
    "xml_repaired",
    "warning",
    what="An XML file has characters that XML forbids, output before its declaration, or "
    "serialized lengths that changed line ends broke. It was repaired in memory.",
    why="Other programs, such as WordPress's importer, may refuse the file or lose choices.",
    fix="Check the text with `qwsync read`. Remove the characters at the source and export again.",
)
WXR_TRASHED = Rule(
    "wxr_trashed_questions",
    "warning",
    what="A WordPress export that is read as a question file holds questions from the trash. "
    "They count as empty records.",
    why="An import into another site would otherwise bring them back.",
    fix="If you want one of them, restore it and export again.",
)
STEM_JOINED = Rule(
    "aiken_stem_joined",
    "warning",
    what="In a typed test, the text above a question's choices has a blank line in it.",
    why="It may be a passage, or an instruction that has become part of the stem.",
    fix="Delete the text unless it belongs to the question.",
)
