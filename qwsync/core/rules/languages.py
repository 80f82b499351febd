"""Languages and translations."""

from qwsync.core.report import Rule

_NO_TRANSLATIONS = (
    "If they are different questions, give the verdict `keep both`: in `qwsync decide` or, for a "
    "file, in decisions.toml under the finding's key."
)

WRONG_LANGUAGE = Rule(
    "wrong_language",
    "error",
    what="A question's text is plainly in another language than its label.",
    why="Players are asked it in a language that they did not choose.",
    fix="`qwsync fix` plans the right label. In a file, correct the label or --assume-lang. If "
    "the label is right, say so in `qwsync decide`.",
)
LANGUAGE_SPELLING = Rule(
    "language_spelling",
    "warning",
    what="A language label is another spelling of one in use, such as `ger` or `DE` beside `de`.",
    why="A quiz asks for one spelling, so questions under another can go unasked.",
    fix="`qwsync fix` plans the bank's usual spelling.",
)
TRANSLATION_KEY_DIFFERS = Rule(
    "translation_key_differs",
    "warning",
    what="Translations of one question mark different answers.",
    why="In one language, a player who knows the answer loses the point.",
    fix="Correct the wrong key in wp-admin, or in a sheet from `qwsync export`. "
    f"{_NO_TRANSLATIONS}",
)
TRANSLATION_DIFFERS = Rule(
    "translation_differs",
    "warning",
    what="Translations differ in difficulty, in subjects or in the numbers in their stems.",
    why="One was mistyped, or was changed without the others.",
    fix=f"Make them agree with `qwsync edit`. {_NO_TRANSLATIONS}",
)
TRANSLATION_OUTDATED = Rule(
    "translation_outdated",
    "warning",
    what="The original's text changed after qwsync imported this translation.",
    why="The translation may still hold what was corrected in the original.",
    fix="Reword the translation, in wp-admin or with `qwsync edit --replace`. If it is still "
    "right, give the verdict `same` in `qwsync decide`.",
)
