"""Duplicates and conflicts."""

from qwsync.core.report import Rule

_SETTLE = "give the verdict `keep both` in `qwsync decide`."

DUPLICATE = Rule(
    "duplicate",
    "error",
    what="Questions have the same stem and the same answer.",
    why="One quiz can ask it twice, and the pool looks larger than it is.",
    fix="Publish one and move the others to draft, as `qwsync fix` plans. Don't delete them: "
    "saved quizzes may name them. In a file, delete the repeated record.",
)
CONFLICT = Rule(
    "conflict",
    "error",
    what="Two questions have the same stem, and one's answer is a wrong choice of the other.",
    why="One of the keys is probably wrong, so a player who knows the answer loses the point.",
    fix=f"Correct the wrong key. If both are right, {_SETTLE}",
)
NEAR = Rule(
    "near",
    "warning",
    what="Two questions seem to ask the same fact in other words, and have the same answer.",
    why="In one quiz, the first gives the second away.",
    fix="Publish the better one, and move the other to draft or delete it from its file. "
    f"If they ask different things, {_SETTLE}",
)
SAME_FINGERPRINT = Rule(
    "same_fingerprint",
    "warning",
    what="Stems share a fingerprint, but the questions are neither duplicates nor in conflict.",
    why="The dup.* figures count them, since a fingerprint ignores symbols, answers and language.",
    fix=f"Correct the answer or the language. If they ask different things, {_SETTLE}",
)
